package worktree

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
)

// dataName matches the directories and files in which tests keep expected output.
var dataName = regexp.MustCompile(`(?i)^[._]*(?:test[-_]?data|(?:test[-_]?)?(?:snap(?:shot)?|golden|fixture|cassette)s?)_*$|\.(?:golden|snap|approved\.\w+)$`)

// Snapshot has the time of change of each of a package's data files, by its
// path from the package's directory.
type Snapshot map[string]time.Time

// Look takes a snapshot of the package in dir.
func Look(dir string) Snapshot {
	s := Snapshot{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if dataName.MatchString(entry.Name()) {
			s.walk(os.DirFS(dir), entry.Name())
		}
	}
	return s
}

// walk follows a link at its root, as where packages share their test data.
func (s Snapshot) walk(files fs.FS, root string) {
	_ = fs.WalkDir(files, root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case path == "testdata/rapid": // its files replay a failure, and cannot turn it into a pass
			return fs.SkipDir
		case err == nil && !entry.IsDir():
			if info, err := entry.Info(); err == nil {
				s[path] = info.ModTime()
			}
		}
		return nil
	})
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
	ignored, _ := git.Repo{Dir: dir}.Feed(ctx, strings.Join(paths, "\x00")+"\x00", "check-ignore", "-z", "--stdin")
	for _, path := range git.Names(ignored) {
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
