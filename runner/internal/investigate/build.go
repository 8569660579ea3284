package investigate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/machine/overlay"
	"github.com/gotestq/gotestq/runner/internal/suite"
)

// build is the part of a setup that needs a binary of its own.
type build struct{ race, pinRand, pauses bool }

type built struct {
	binary *suite.Binary
	sites  []string
	err    error
}

// build makes the binary for a setup, if there is none yet. If the package does
// not build, the error is a *gotool.Refusal with the compiler's words.
func (e *executor) build(ctx context.Context, setup experiment.Setup) error {
	return e.binary(ctx, setup).err
}

func (e *executor) binary(ctx context.Context, setup experiment.Setup) built {
	key := build{setup.Race, setup.PinRand, setup.Delay.Pause > 0}
	e.mu.Lock()
	defer e.mu.Unlock()
	b, done := e.builds[key]
	if done {
		return b
	}
	s := e.suiteFor(setup, 0)
	// A go command that the end of the budget stops cannot clean up after itself.
	work, err := s.Scratch.Dir()
	if err != nil {
		return built{err: err}
	}
	s.Go.Extra = slices.Concat(s.Go.Extra, []string{"GOTMPDIR=" + work})
	if b.sites, b.err = e.layOver(ctx, s, key); b.err == nil {
		b.binary, b.err = s.Link(ctx, s.Package.ImportPath)
	}
	if e.suite.Binary == nil { // all builds take the same seeds, so the first answers for them
		e.suite.Binary = b.binary
	}
	if ctx.Err() == nil {
		e.builds[key] = b
	}
	return b
}

// layOver changes s so that it builds with the overlay that key asks for.
func (e *executor) layOver(ctx context.Context, s *suite.Suite, key build) (sites []string, err error) {
	if !key.pinRand && !key.pauses {
		return nil, nil
	}
	dir, err := s.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	set, err := overlay.New(dir, s.Line.Value("overlay"), s.Go.Dir)
	if err != nil {
		return nil, err
	}
	if key.pauses {
		sources, err := e.sources(ctx, s)
		if err != nil {
			return nil, err
		}
		if sites, err = set.AddPauses(sources, e.alsoPause); err != nil {
			return nil, err
		}
	}
	if key.pinRand {
		if err := s.PinRand(set, []gotool.Package{s.Package}); err != nil {
			return nil, err
		}
	}
	file, err := set.Write()
	s.Line = s.Line.With("overlay", file)
	return sites, err
}

// sources lists the package's files, and those of the packages in the user's
// own modules that its tests import.
func (e *executor) sources(ctx context.Context, s *suite.Suite) ([]overlay.Source, error) {
	args := slices.Concat([]string{"list", "-e", "-deps", "-test", "-json=Dir,GoFiles,Module"}, s.Line.Pick(goargs.Listing), s.Target())
	out, err := s.Go.Output(ctx, args...)
	if err != nil {
		return nil, err
	}
	var sources []overlay.Source
	seen := map[string]bool{s.Package.Dir: true}
	add := func(dir string, names []string) {
		for _, name := range names {
			path := filepath.Join(dir, name)
			sources = append(sources, overlay.Source{Path: path, Name: e.fileName(path)})
		}
	}
	add(s.Package.Dir, slices.Concat(s.Package.TestFiles(), s.Package.GoFiles))
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p gotool.Package
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module != nil && p.Module.Main && !seen[p.Dir] {
			seen[p.Dir] = true
			add(p.Dir, p.GoFiles)
		}
	}
	return sources, nil
}

// fileName names a file as a result.Position does.
func (e *executor) fileName(path string) string {
	if rel, err := filepath.Rel(e.suite.Root, path); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return filepath.ToSlash(path)
}

// withoutCover turns coverage off, also where GOFLAGS turns it on. The cover
// tool would not see an overlay.
func withoutCover(line goargs.Line) goargs.Line {
	names := []string{"cover", "covermode", "coverpkg", "coverprofile"}
	if line = line.Without(names...); !line.Covers() {
		return line
	}
	line.Defaults = slices.DeleteFunc(slices.Clone(line.Defaults), func(f goargs.Flag) bool { return slices.Contains(names, f.Name) })
	return line.With("cover", "false")
}

// unavailable turns go's refusal of a special build into the reason why what
// needs that build cannot be tried. Other errors stay as they are.
func unavailable(what string, err error) error {
	refusal, ok := errors.AsType[*gotool.Refusal](err)
	if !ok {
		return err
	}
	lines := strings.Split(refusal.Error(), "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "#") })
	return experiment.Unavailable(what + " could not be tried: " + lines[max(0, i)])
}

// sites lists the lines that a test reaches under a setup and that can be
// delayed. Those in test files come first.
func (e *executor) sites(ctx context.Context, test string, setup experiment.Setup) ([]string, error) {
	dir, err := e.suite.Scratch.Dir()
	if err != nil {
		return nil, err
	}
	trace := filepath.Join(dir, "sites")
	setup.Delay = experiment.Delay{Pause: time.Nanosecond} // at no site
	// A flaky test does not take the same path every time.
	for range 2 {
		if _, err := e.start(ctx, []string{test}, setup, nil, overlay.TraceEnv(trace)); err != nil {
			return nil, err
		}
	}
	text, _ := os.ReadFile(trace) // there is none if no site was reached
	reached := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		reached[strings.TrimSuffix(line, "\n")] = true
	}
	return slices.DeleteFunc(slices.Clone(e.binary(ctx, setup).sites), func(site string) bool { return !reached[site] }), nil
}
