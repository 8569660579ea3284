// Package footprint finds the paths that a process makes under some folders,
// including those that it deletes again.
package footprint

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Paths is a set of paths. The value is true for a folder.
type Paths map[string]bool

// Footprint is what a process did.
type Footprint struct {
	// Made has all that it created, and Left what of that it did not delete.
	Made, Left Paths
}

// Watch calls run and reports what it created under the roots.
//
// A new folder can only be watched once its creation has been reported, so what
// comes and goes in it before then is missed. A caller that needs it all runs
// the process again with the folders of Made in place. Where the system refuses
// to watch, Made is the same as Left.
func Watch(roots []string, run func() error) (Footprint, error) {
	before := List(roots...)
	made, stop := Paths{}, func() {}
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		stop = record(watcher, before, roots[0], made)
	}
	err := run()
	stop()
	left := List(roots...)
	maps.Copy(made, left)
	for path := range before {
		delete(made, path)
		delete(left, path)
	}
	return Footprint{made, left}, err
}

// record adds to made until the function that it returns is called.
func record(watcher *fsnotify.Watcher, existing Paths, root string, made Paths) (stop func()) {
	watch := func(paths Paths) {
		for path, isDir := range paths {
			if isDir {
				_ = watcher.Add(path) // it may be gone already
			}
		}
	}
	watch(existing)
	// Events come in order, so this file's tells that all earlier ones are in.
	endMark, done := filepath.Join(root, ".gotestq-end"), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case event, open := <-watcher.Events:
				if !open || event.Name == endMark {
					return
				}
				if event.Has(fsnotify.Create) {
					found := List(event.Name)
					watch(found)
					made[event.Name] = false
					maps.Copy(made, found)
					maps.Copy(made, List(event.Name)) // what came before the watch
				}
			case _, open := <-watcher.Errors: // lost events only leave the answer shorter
				if !open {
					return
				}
			}
		}
	}()
	return func() {
		_ = os.WriteFile(endMark, nil, 0o600)
		select {
		case <-done:
		case <-time.After(time.Second):
		}
		_ = watcher.Close()
		<-done
		_ = os.Remove(endMark)
	}
}

// List returns the roots and all that is under them. It follows no links.
func List(roots ...string) Paths {
	found := Paths{}
	for _, root := range roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil {
				found[path] = entry.IsDir()
			}
			return nil
		})
	}
	return found
}

// Leaves returns, sorted, the paths that have no other below them.
func (p Paths) Leaves() []string {
	inner := map[string]bool{}
	for path := range p {
		inner[path[:max(0, strings.LastIndexAny(path, `/`+string(filepath.Separator)))]] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p)), func(path string) bool { return inner[path] })
}
