package footprint

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is the state of a package's folder at one time.
type Folder struct {
	dir     string
	entries map[string]fs.FileInfo
}

// Changes are the paths, sorted, in which two states of a folder differ. A
// folder that came or went stands for all that is in it.
type Changes struct{ New, Changed, Gone []string }

// Look takes the state of the package in dir. It leaves out the packages below.
func Look(dir string) Folder {
	f := Folder{dir, map[string]fs.FileInfo{}}
	f.add(dir, true)
	return f
}

// foreign folders can be huge, and other programs write to them all the time.
var foreign = []string{".git", ".hg", ".jj", ".idea", "node_modules", "vendor"}

func (f Folder) add(dir string, mayHoldPackages bool) {
	entries, _ := os.ReadDir(dir) // what cannot be read, the tests cannot have changed
	isSource := func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".go") }
	if dir != f.dir && mayHoldPackages && slices.ContainsFunc(entries, isSource) {
		return
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || slices.Contains(foreign, entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if f.entries[path] = info; entry.IsDir() {
			f.add(path, mayHoldPackages && entry.Name() != "testdata")
		}
	}
}

// Changes says what has happened to the folder since f was taken.
func (f Folder) Changes() Changes {
	now := Look(f.dir)
	c := Changes{New: now.without(f), Gone: f.without(now)}
	for _, path := range slices.Sorted(maps.Keys(now.entries)) {
		if old, is := f.entries[path], now.entries[path]; old != nil && rewritten(old, is) && !isOwnOutput(is) {
			c.Changed = append(c.Changed, path)
		}
	}
	return c
}

func (f Folder) without(other Folder) (paths []string) {
	for _, path := range slices.Sorted(maps.Keys(f.entries)) {
		parent := filepath.Dir(path)
		if other.entries[path] == nil && (parent == f.dir || other.entries[parent] != nil) {
			paths = append(paths, path)
		}
	}
	return paths
}

func rewritten(old, is fs.FileInfo) bool {
	return !is.IsDir() && (old.Size() != is.Size() || !old.ModTime().Equal(is.ModTime()))
}

// isOwnOutput recognises the log of "gotestq stress . > log".
func isOwnOutput(info fs.FileInfo) bool {
	return slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		own, err := stream.Stat()
		return err == nil && os.SameFile(own, info)
	})
}
