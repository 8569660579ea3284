package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gotestq/gotestq/runner/internal/lab"
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/stats"
	"github.com/gotestq/gotestq/runner/internal/machine/fresh"
	"github.com/gotestq/gotestq/runner/result"
)

// StressOptions say what Stress runs, and how often.
type StressOptions struct {
	// Package is a pattern for one package. Test is empty for all of its tests.
	// It runs alone, or among the tests that -run selects if that is given.
	Package, Test string
	// Root is the folder that positions are relative to.
	Root string
	// No run starts after Runs or Budget is reached. Zero is no limit.
	Runs   int
	Budget time.Duration
	// Load keeps the processors busy. Shared gives all runs one home and temp
	// folder. PinRand seeds math/rand from each run's seed.
	Load, Shared, PinRand bool
	// Seed is every run's seed, or 0 to give each its own.
	Seed int64
	// DelayAt is the FILE:LINE of a statement that is reached late by Delay.
	DelayAt string
	Delay   time.Duration
	// Progress, if not nil, is told how far things are, one call at a time.
	Progress func(line string)
	// Warn, if not nil, is told at the end what has changed in a package's folder.
	Warn func(text string)
}

// Stress measures a failure rate, with one process for each run and -p of them
// at once. With -failfast it ends at the first failure. If ctx ends it, it
// returns what it has along with the error.
func Stress(ctx context.Context, args Args, opts StressOptions) (*result.Stress, error) {
	w := args.workspace(opts.Root, cmp.Or(opts.Seed, lab.NewSeed()))
	defer w.Scratch.Remove()
	s, err := openSubject(ctx, w, opts.Package)
	if err != nil {
		return nil, err
	}
	patience := time.Minute
	if opts.Budget > 0 {
		patience = max(10*time.Second, opts.Budget)
	}
	st := &stressing{
		StressOptions: opts, lab: lab.New(s, lab.Patience{Alone: patience, Among: patience, Least: min(patience, 20*time.Second)}),
		reshuffle: args.line.Value("shuffle") == "on" && opts.Seed == 0,
		tally:     result.Stress{TestID: result.TestID{Package: s.Package.ImportPath, Test: opts.Test}, Groups: []result.StressGroup{}},
	}
	if err := st.prepare(ctx); err != nil {
		return nil, err
	}
	if opts.Shared {
		if st.lab.Folders, err = fresh.New(); err != nil {
			return nil, err
		}
		defer st.lab.Folders.Remove()
	}
	err = st.run(ctx)
	teller(opts.Warn).tellTraces(st.lab)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return st.summary(), err
}

// stressing is the state of one call of Stress.
type stressing struct {
	StressOptions
	lab       *lab.Lab
	setup     experiment.Setup
	reshuffle bool
	copies    int
	began     time.Time

	mu      sync.Mutex
	started int
	tally   result.Stress
	// firsts has the first run of each of the tally's groups.
	firsts []sighting
}

type sighting struct {
	experiment.Observation
	setup experiment.Setup
}

func (st *stressing) prepare(ctx context.Context) error {
	line := st.lab.Line
	st.copies = line.Parallelism(runtime.GOMAXPROCS(0))
	st.setup = experiment.Setup{
		Everyone: st.Test == "" || line.Value("run") != "",
		Seed:     st.Seed, PinRand: st.PinRand, Race: line.On("race"), Load: st.Load,
	}
	if st.Delay > 0 {
		site, err := st.site()
		if err != nil {
			return err
		}
		st.setup.Delay, st.lab.AlsoPause = experiment.Delay{Site: site, Pause: st.Delay}, site
	}
	teller(st.Progress).tell("building %s", st.tally.Package)
	if err := buildSubject(ctx, st.lab, st.Test, st.setup); err != nil {
		return err
	}
	if st.Delay > 0 && !st.lab.CanPause(ctx, st.setup) {
		return &UsageError{Message: fmt.Sprintf(
			"--delay: no statement of these tests, or of your code under test, starts at %s; name a line in a function's body", st.DelayAt)}
	}
	return nil
}

// site finds the file of DelayAt, which a diagnosis names from the root and a
// person from the working folder or the package's.
func (st *stressing) site() (string, error) {
	file, line := experiment.SplitSite(st.DelayAt)
	for _, path := range []string{filepath.Join(st.Root, file), st.lab.Abs(file), filepath.Join(st.lab.Package.Dir, file)} {
		if _, err := os.Stat(path); err == nil {
			return fmt.Sprintf("%s:%d", st.lab.FileName(path), line), nil
		}
	}
	return "", &UsageError{Message: fmt.Sprintf("--delay: there is no file %s here, in the package or under %s", file, st.Root)}
}

func (st *stressing) run(ctx context.Context) error {
	st.began = time.Now()
	workers, ctx := errgroup.WithContext(ctx)
	for range st.copies {
		workers.Go(func() error {
			for st.claimRun() {
				setup := st.setup
				if st.reshuffle {
					setup.Shuffle = lab.NewSeed()
				}
				o, err := st.lab.Run(ctx, st.Test, setup)
				if err == nil {
					err = st.count(ctx, sighting{o, setup})
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// claimRun reports whether another run is to start. Those under way are never
// cut off, since the ones that hang would go uncounted.
func (st *stressing) claimRun() bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.started++
	enough := st.Runs > 0 && st.started > st.Runs
	late := st.Budget > 0 && st.started > 1 && time.Since(st.began) >= st.Budget
	return !enough && !late && (st.tally.Failures == 0 || !st.lab.Line.On("failfast"))
}

func (st *stressing) count(ctx context.Context, s sighting) error {
	st.mu.Lock()
	defer st.mu.Unlock()
	t := &st.tally
	switch s.Outcome {
	case result.OutcomePass:
		t.Runs++
	case result.OutcomeFail:
		t.Runs, t.Failures = t.Runs+1, t.Failures+1
	default:
		// Some subtests only come up now and then.
		if t.Unmeasured++; s.Absent && t.Runs == 0 && t.Unmeasured >= min(5, cmp.Or(st.Runs, 5)) {
			return absentError(ctx, st.lab, st.Test, st.setup)
		}
		s.Symptoms = []string{result.Symptom(s.Headline)}
	}
	if s.Outcome != result.OutcomePass {
		st.group(s)
	}
	of := ""
	if st.Runs > 0 {
		of = fmt.Sprint(" of ", st.Runs)
	}
	teller(st.Progress).tell("%d%s runs, %d failed", t.Runs+t.Unmeasured, of, t.Failures)
	return nil
}

// maxGroups bounds the logs that are kept when every message is different.
const maxGroups = 20

func (st *stressing) group(s sighting) {
	groups := st.tally.Groups
	i := slices.IndexFunc(groups, func(g result.StressGroup) bool { return g.Outcome == s.Outcome && slices.Equal(g.Symptoms, s.Symptoms) })
	switch {
	case i >= 0:
		groups[i].Count++
	case len(groups) < maxGroups || s.Outcome == result.OutcomeNone && len(groups) < 2*maxGroups:
		st.firsts = append(st.firsts, s)
		st.tally.Groups = append(groups, result.StressGroup{
			Outcome: s.Outcome, Count: 1, Message: s.Headline, Symptoms: s.Symptoms, Output: s.Output, Seed: s.Seed, Timeout: s.Timeout.Seconds(),
		})
	}
}

func (st *stressing) summary() *result.Stress {
	t := st.tally
	t.Elapsed, t.Copies = time.Since(st.began).Seconds(), st.copies
	t.Low, t.High = stats.Count{Runs: t.Runs, Failures: t.Failures}.Interval()
	for i, first := range st.firsts {
		if first.Outcome != result.OutcomeFail {
			continue
		}
		setup := first.setup
		setup.Seeds = first.Seeds
		if st.PinRand || st.lab.TakesSeed() {
			setup.Seed = first.Seed
		}
		if st.Shared {
			setup.Sharing = experiment.Folders
		}
		runs := runsToRepeat(stats.Count{Runs: t.Runs, Failures: t.Groups[i].Count})
		if st.copies > 1 && (runs > 1 || st.Shared) {
			setup.Copies, runs = st.copies, (runs+st.copies-1)/st.copies
		}
		t.Groups[i].Repro = st.lab.Repro(st.Test, setup, runs, first.Timeout)
	}
	slices.SortStableFunc(t.Groups, func(a, b result.StressGroup) int { return b.Count - a.Count })
	return &t
}

// runsToRepeat is how many runs all but surely show a failure with that record.
func runsToRepeat(record stats.Count) int {
	if record.Passes() == 0 {
		return 1
	}
	low, _ := record.Interval()
	return (min(10_000, stats.RunsToSee(max(low, 1e-4), 0.001)) + 9) / 10 * 10
}
