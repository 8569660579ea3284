// Package lab sets up experiments on one package's tests. It turns each
// experiment.Setup into trials, and what those show into observations.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/footprint"
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/internal/machine/fresh"
	"github.com/gotestq/gotestq/runner/internal/machine/overlay"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/result"
)

// Lab is a package whose tests can be run under any setup, from any number of
// goroutines. The test "" stands for the package as a whole.
type Lab struct {
	*suite.Suite
	// Folders, if set, are the home and temp folders of every run.
	Folders *fresh.Folders
	// AlsoPause is a site that gets a pause though nothing marks it as one.
	AlsoPause string

	timer  timer
	load   load
	folder footprint.Folder

	mu       sync.Mutex
	builds   map[build]built
	attempts int
}

// New prepares a lab. A -timeout of the user's overrides its patience.
func New(s *suite.Suite, patience Patience) *Lab {
	return &Lab{
		Suite: s, builds: map[build]built{}, folder: footprint.Look(s.Package.Dir),
		timer: timer{Patience: patience, slowest: map[kind]time.Duration{}},
	}
}

// NewSeed returns a seed that is short enough to type, and never 0.
func NewSeed() int64 { return 1 + rand.Int64N(999_999_999) }

// Run runs one test once.
func (l *Lab) Run(ctx context.Context, test string, setup experiment.Setup) (experiment.Observation, error) {
	all, err := l.RunAll(ctx, []string{test}, setup)
	return all[0], err
}

// RunAll runs several tests in one process, and has an observation for each.
func (l *Lab) RunAll(ctx context.Context, tests []string, setup experiment.Setup) ([]experiment.Observation, error) {
	observations := make([]experiment.Observation, len(tests))
	if err := l.Build(ctx, setup); err != nil {
		return observations, err
	}
	started := time.Now()
	ended, err := l.carryOut(ctx, tests, setup)
	for i, test := range tests {
		if err == nil {
			observations[i] = l.observe(test, setup, ended)
		}
		observations[i].Elapsed = time.Since(started)
	}
	return observations, err
}

// process is a finished process with what it was given.
type process struct {
	*trial.Process
	seed    int64
	timeout time.Duration
}

// carryOut returns the processes that count: all repeats, or one of the copies.
func (l *Lab) carryOut(ctx context.Context, tests []string, setup experiment.Setup) ([]process, error) {
	folders := l.Folders
	if setup.Sharing == experiment.Folders {
		var err error
		if folders, err = fresh.New(); err != nil {
			return nil, err
		}
		defer folders.Remove()
	}
	if setup.Load {
		defer l.load.start()()
	}
	count := max(1, setup.Times, setup.Copies)
	if setup.Sharing == experiment.Process {
		count = 1
	}
	ended, errs := make([]process, count), make([]error, count)
	var copies sync.WaitGroup
	for i := range count {
		run := func() { ended[i], errs[i] = l.start(ctx, tests, setup, folders, nil) }
		if setup.Copies > 1 {
			copies.Go(run)
		} else {
			run()
		}
	}
	copies.Wait()
	if setup.Copies > 1 {
		// The first to start would usually be the one that wins a lock.
		ended = []process{ended[rand.IntN(count)]}
	}
	return ended, errors.Join(errs...)
}

// start runs one process to its end.
func (l *Lab) start(ctx context.Context, tests []string, setup experiment.Setup, folders *fresh.Folders, env []string) (process, error) {
	b := l.binary(ctx, setup)
	if b.err != nil {
		return process{}, b.err
	}
	// Each process has its own seed, or copies would pick the same "random" names.
	seed := cmp.Or(setup.Seed, NewSeed())
	s, t := l.suiteFor(setup, seed), trialFor(tests, setup)
	s.Binary = b.binary
	t.Env = append(t.Env, env...)
	if setup.PinRand {
		t.Env = append(t.Env, overlay.RandEnv(seed, os.Getenv("GODEBUG"))...)
	}
	if setup.Delay.Pause > 0 {
		t.Env = append(t.Env, overlay.PauseEnv(setup.Delay.Site, setup.Delay.Pause)...)
	}
	if setup.Race {
		t.Env = append(t.Env, "GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE")) // or each pass takes a second
	}
	timeout := l.Line.Timeout()
	if _, given := l.Line.Lookup("timeout"); !given {
		timeout = l.timer.limit(tests, setup)
		t.Flags["timeout"] = timeout.String()
	}
	p, err := s.Run(ctx, t, suite.Setup{Attempt: l.nextAttempt(), Folders: folders})
	if err == nil && p.Finished {
		l.timer.note(tests, setup, p.Elapsed)
	}
	return process{p, seed, timeout}, err
}

func (l *Lab) nextAttempt() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.attempts++
	return l.attempts
}

// suiteFor returns a copy of the suite that can be changed freely.
func (l *Lab) suiteFor(setup experiment.Setup, seed int64) *suite.Suite {
	s, workspace, tool := *l.Suite, *l.Workspace, *l.Go
	s.Workspace, workspace.Go, workspace.Seed = &workspace, &tool, seed
	s.Line = withoutCover(s.Line)
	if setup.Race != s.Line.On("race") {
		s.Line = s.Line.With("race", strconv.FormatBool(setup.Race))
	}
	return &s
}

// trialFor holds the part of a setup that plain go test can express.
func trialFor(tests []string, setup experiment.Setup) trial.Trial {
	t := trial.Trial{Kind: result.KindRepeat, Omit: setup.Omit, Seeds: setup.Seeds, Flags: map[string]string{}}
	names := slices.DeleteFunc(slices.Concat(tests, setup.Among), func(name string) bool { return name == result.TestMain })
	switch {
	case setup.Everyone:
	case slices.ContainsFunc(names, func(name string) bool { return !testname.IsTop(name) }):
		t.Flags["run"] = exactly(names)
	default:
		t.Only = append([]string{}, names...)
	}
	if setup.Shuffle != 0 {
		t.Flags["shuffle"] = strconv.FormatInt(setup.Shuffle, 10)
	}
	if setup.Sharing == experiment.Process {
		t.Flags["count"] = strconv.Itoa(setup.Times)
	}
	if setup.CPU != 0 {
		// Unlike -cpu, the variable is in force while packages are initialised.
		t.Env = append(t.Env, fmt.Sprint("GOMAXPROCS=", setup.CPU))
	}
	if setup.Zone != "" {
		t.Env = append(t.Env, "TZ="+setup.Zone)
	}
	return t
}

// exactly returns a -run pattern for these tests and subtests, and no others.
func exactly(names []string) string {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	}
	return strings.Join(patterns, "|")
}
