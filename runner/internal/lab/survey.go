package lab

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/footprint"
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/machine/fresh"
	"github.com/gotestq/gotestq/runner/internal/machine/overlay"
)

// Sites lists the lines that a test reaches under a setup and that can be
// delayed. Those in test files come first.
func (l *Lab) Sites(ctx context.Context, test string, setup experiment.Setup) ([]string, error) {
	folder, err := l.Scratch.Folder()
	if err != nil {
		return nil, err
	}
	trace := filepath.Join(folder, "sites")
	setup.Delay = experiment.Delay{Pause: time.Nanosecond} // at no site
	// A flaky test does not take the same path every time.
	for range 2 {
		if _, err := l.start(ctx, []string{test}, setup, nil, overlay.TraceEnv(trace)); err != nil {
			return nil, err
		}
	}
	text, _ := os.ReadFile(trace) // there is none if no site was reached
	reached := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		reached[strings.TrimSuffix(line, "\n")] = true
	}
	return slices.DeleteFunc(slices.Clone(l.binary(ctx, setup).sites), func(site string) bool { return !reached[site] }), nil
}

// Files lists the paths that a test makes in its home and temp folders, and
// those that it leaves there. Two separate surveys must agree on a path, since
// one with a random name is shared with nobody.
func (l *Lab) Files(ctx context.Context, test string, setup experiment.Setup) (made, left []string, err error) {
	var surveys [2]footprint.Footprint
	for i := range surveys {
		if surveys[i], err = l.survey(ctx, test, setup, nil); err != nil {
			return nil, nil, err
		}
		// With the folders in place, nothing in them can escape the watch.
		again, err := l.survey(ctx, test, setup, surveys[i].Made)
		if err != nil {
			return nil, nil, err
		}
		maps.Copy(surveys[i].Made, again.Made)
	}
	left = common(surveys[0].Left, surveys[1].Left)
	if len(left) == 0 { // a test can also trip over files whatever their names
		left = surveys[0].Left.Leaves()
	}
	return common(surveys[0].Made, surveys[1].Made), left, nil
}

func common(a, b footprint.Paths) []string {
	both := maps.Clone(a)
	maps.DeleteFunc(both, func(path string, _ bool) bool {
		_, inB := b[path]
		return !inB
	})
	return both.Leaves()
}

// survey watches one run, in which the folders among known exist from the
// start. Paths go in and out under the names that people know them by.
func (l *Lab) survey(ctx context.Context, test string, setup experiment.Setup, known footprint.Paths) (footprint.Footprint, error) {
	f, err := fresh.New()
	if err != nil {
		return footprint.Footprint{}, err
	}
	defer f.Remove()
	roots := []string{f.Home, f.Temp, f.Cache, f.Config}
	names := []string{"~", "$TMPDIR", "~/.cache", "~/.config"}
	for path, isDir := range known {
		if isDir {
			_ = os.MkdirAll(filepath.FromSlash(rebase(path, names, roots)), 0o755) // if not, it is as in the first run
		}
	}
	found, err := footprint.Watch(roots, func() error {
		_, err := l.start(ctx, []string{test}, setup, f, nil)
		return err
	})
	rename := func(paths footprint.Paths) footprint.Paths {
		renamed := footprint.Paths{}
		for path, isDir := range paths {
			renamed[rebase(path, roots, names)] = isDir
		}
		return renamed
	}
	return footprint.Footprint{Made: rename(found.Made), Left: rename(found.Left)}, err
}

// rebase moves a path from the first of from that holds it to the matching
// one of to. The result has slashes.
func rebase(path string, from, to []string) string {
	for i, root := range from {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(path), filepath.ToSlash(root)+"/"); ok {
			return filepath.ToSlash(to[i]) + "/" + rest
		}
	}
	return path
}
