package runner

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/machine/fresh"
	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/machine/overlay"
	"github.com/gotestq/gotestq/runner/internal/machine/worktree"
	"github.com/gotestq/gotestq/runner/internal/plan"
	"github.com/gotestq/gotestq/runner/result"
)

// filesPackage is what go calls a package that is given as files.
const filesPackage = "command-line-arguments"

// listing is the packages that this run is to test, in go's order.
type listing struct {
	paths  []string
	byPath map[string]gotool.Package
	// filesPath is the import path of the folder of a package given as files.
	filesPath string
}

// find returns a package, with at least its path if go list did not give it.
func (l listing) find(path string) gotool.Package {
	p := l.byPath[path]
	p.ImportPath = path
	return p
}

// listedAs returns the name by which the quarantine knows a package.
func (l listing) listedAs(path string) string {
	if path == filesPackage && l.filesPath != "" {
		return l.filesPath
	}
	return path
}

func (s *session) list(run context.Context) (listing, error) {
	// It outlives a signal a little, for the report to name what did not run.
	ctx, cancel := context.WithCancel(context.WithoutCancel(run))
	defer cancel()
	defer context.AfterFunc(run, func() { time.AfterFunc(2*time.Second, cancel) })()
	packages, err := s.List(ctx, s.typed.Packages)
	all := listing{byPath: map[string]gotool.Package{}}
	for _, p := range packages {
		all.paths, all.byPath[p.ImportPath] = append(all.paths, p.ImportPath), p
	}
	if files, ok := all.byPath[filesPackage]; ok {
		if folder, _ := s.List(ctx, []string{files.Dir}); len(folder) == 1 && folder[0].Module != nil {
			all.filesPath = folder[0].ImportPath
		}
	}
	if err == nil && s.opts.Shards > 0 {
		all.paths = s.shard(all)
	}
	return all, err
}

// shard returns this shard's packages, and records the plan.
func (s *session) shard(all listing) []string {
	var packages []plan.Package
	for _, path := range all.paths {
		packages = append(packages, plan.Package{Path: path, HasTests: len(all.byPath[path].TestFiles()) > 0})
	}
	shardOf := plan.Split(packages, s.opts.Shards, s.opts.Timings)
	selection := []string{s.run.Platform}
	for _, name := range []string{"run", "skip", "bench", "tags", "short", "race", "count", "cpu"} {
		selection = append(selection, s.typed.Value(name))
	}
	s.run.Shard = &result.Shard{
		Index: s.opts.Shard, Total: s.opts.Shards, Plan: plan.Digest(shardOf, s.opts.Shards, selection),
		All: slices.Sorted(maps.Keys(shardOf)),
	}
	return slices.DeleteFunc(all.paths, func(path string) bool { return shardOf[path] != s.opts.Shard })
}

// prepare returns the go test commands of the first pass. A group without
// packages stands for the user's own patterns.
func (s *session) prepare(ctx context.Context) ([]plan.Group, error) {
	if stray := s.Line.Stray; len(stray) > 0 && strings.HasPrefix(stray[0], ".") {
		s.note("%s was not tested: go test hands it to the test binary, since a flag parts it from the other packages", stray[0])
	}
	if s.opts.Since != "" {
		var err error
		if s.branch, err = worktree.Since(ctx, s.Go.Dir, s.opts.Since); err != nil && ctx.Err() == nil {
			return nil, &UsageError{Message: fmt.Sprintf("--since=%s: %v", s.opts.Since, err)}
		}
	}
	timings := s.timings()
	if len(s.opts.Skip) == 0 && s.opts.Shards == 0 && !s.opts.PinRand && s.branch == nil && timings == nil {
		return []plan.Group{{}}, nil
	}
	all, err := s.listing()
	if err == nil && s.opts.PinRand {
		err = s.pinRand(all)
	}
	if err != nil {
		return nil, err
	}
	s.findSkips(all)
	slow := plan.SlowestFirst(all.paths, timings)
	others := slices.DeleteFunc(slices.Clone(all.paths), func(path string) bool { return timings[path] >= plan.Slow })
	groups := s.groups(all, append(slow, others...))
	switch {
	case s.opts.Shards > 0 && len(all.byPath) > 0:
	case len(groups) == 0:
		return []plan.Group{{}}, nil // for go to say that nothing matched
	case len(groups) == 1:
		// go runs a package once, however often it is named, so the selection
		// stays the user's own to the letter.
		groups[0].Packages = slices.Concat(slow, s.typed.Packages)
	}
	return groups, nil
}

// timings returns the packages' times, if an order could save any.
func (s *session) timings() map[string]float64 {
	timings := s.opts.Timings
	if timings == nil {
		timings = s.opts.Remembered
	}
	patterns := s.typed.Packages
	several := len(patterns) > 1 || len(patterns) == 1 && (strings.Contains(patterns[0], "...") || !strings.ContainsAny(patterns[0], "./"))
	if !several || len(timings) == 0 || s.Line.NamesFiles() || s.parallelism() == 1 || slices.Max(slices.Collect(maps.Values(timings))) < plan.Slow {
		return nil
	}
	return timings
}

func (s *session) parallelism() int { return s.Line.Parallelism(runtime.GOMAXPROCS(0)) }

func (s *session) findSkips(all listing) {
	filter := s.Line.Filter()
	s.skips = map[string][]string{}
	for _, id := range s.opts.Skip {
		if id.Package == all.filesPath {
			id.Package = filesPackage
		}
		if id.Test != result.TestMain && filter.Selects(id.Test) && !slices.Contains(s.skips[id.Package], id.Test) {
			s.skips[id.Package] = append(s.skips[id.Package], id.Test)
		}
	}
}

func (s *session) groups(all listing, paths []string) []plan.Group {
	declared := map[string]map[string]bool{}
	return plan.Groups(paths, s.skips, func(path, test string) bool {
		if declared[path] == nil {
			declared[path] = s.namesakes(all.byPath[path])
		}
		return declared[path][testname.Top(test)]
	})
}

// namesakes returns the skipped tests' names that a package's test files
// mention. A search for text is much quicker than parsing every package.
func (s *session) namesakes(p gotool.Package) map[string]bool {
	found := map[string]bool{}
	for _, name := range p.TestFiles() {
		text, err := os.ReadFile(filepath.Join(p.Dir, name))
		for _, id := range s.opts.Skip {
			top := testname.Top(id.Test)
			found[top] = found[top] || err != nil || s.typed.Value("overlay") != "" || bytes.Contains(text, []byte(top))
		}
	}
	return found
}

func (s *session) pinRand(all listing) error {
	scratch, err := s.Scratch.Folder()
	if err != nil {
		return err
	}
	set, err := overlay.New(scratch, s.Line.Value("overlay"), s.Go.Dir)
	if err != nil {
		return &UsageError{Message: err.Error()}
	}
	if err := s.PinRand(set, slices.Collect(maps.Values(all.byPath))); err != nil {
		return err
	}
	file, err := set.Write()
	s.Line, s.Env = s.Line.With("overlay", file), overlay.RandEnv(s.Seed, os.Getenv("GODEBUG"))
	return err
}

// isolator returns the -exec that gives each package fresh folders.
func (s *session) isolator() (string, error) {
	words, err := fresh.Launcher()
	words = append(words, s.Launcher()...)
	for i, word := range words {
		mark := "'"
		if strings.Contains(word, mark) {
			mark = `"`
		}
		words[i] = mark + word + mark
	}
	return strings.Join(words, " "), err
}
