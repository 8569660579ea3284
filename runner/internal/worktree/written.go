package worktree

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/trial"
)

// dataName matches the folders and files in which tests keep expected output.
var dataName = regexp.MustCompile(`(?i)^[._]*(?:test[-_]?data|(?:test[-_]?)?(?:snap(?:shot)?|golden|fixture|cassette)s?)_*$|\.(?:golden|snap|approved\.\w+)$`)

// Snapshot has the time of change of each of a package's data files, by its
// path from the package's folder.
type Snapshot map[string]time.Time

// Look takes a snapshot of the package in dir.
func Look(dir string) Snapshot {
	s := Snapshot{}
	root := dir + string(filepath.Separator) // so that a link to the package is followed
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		rel := filepath.ToSlash(strings.TrimPrefix(path, root))
		top, _, _ := strings.Cut(rel, "/")
		// rapid's files replay a failure and cannot turn it into a pass.
		wanted := rel == "" || dataName.MatchString(top) && rel != "testdata/rapid"
		switch {
		case err != nil:
		case entry.IsDir() && !wanted:
			return fs.SkipDir
		case !entry.IsDir() && wanted:
			if info, err := entry.Info(); err == nil {
				s[rel] = info.ModTime()
			}
		}
		return nil
	})
	return s
}

// Before guesses what the snapshot was at an earlier time, which spares a run
// that passes from looking at all. A file from the future was not written here.
func (s Snapshot) Before(then time.Time) Snapshot {
	const coarse = 20 * time.Millisecond // file times lag behind the clock
	earlier := maps.Clone(s)
	maps.DeleteFunc(earlier, func(_ string, changed time.Time) bool {
		return changed.After(then.Add(-coarse)) && time.Until(changed) < time.Second
	})
	return earlier
}

// WrittenSince returns the files that are new or changed since an earlier
// snapshot, and that git, if there is one, does not ignore.
func (s Snapshot) WrittenSince(ctx context.Context, earlier Snapshot, dir string) []trial.File {
	written := maps.Clone(s)
	maps.DeleteFunc(written, func(path string, changed time.Time) bool { return changed.Equal(earlier[path]) })
	if len(written) == 0 {
		return nil
	}
	paths := slices.Sorted(maps.Keys(written))
	ignored, _ := git(ctx, dir, strings.Join(paths, "\x00")+"\x00", "check-ignore", "-z", "--stdin")
	for _, path := range names(ignored) {
		delete(written, path)
	}
	var files []trial.File
	for _, path := range paths {
		if changed, ok := written[path]; ok {
			files = append(files, trial.File{Path: path, Changed: changed})
		}
	}
	return files
}
