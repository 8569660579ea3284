package runner

import (
	"cmp"
	"context"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/gotestq/gotestq/runner/internal/change"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/jobs"
	"github.com/gotestq/gotestq/runner/internal/proc"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Options say how Run judges. The zero value reruns nothing, and Retries is all
// that it takes to change that.
type Options struct {
	// Root is the directory that positions are relative to. If empty, it is go's.
	Root string
	// Quarantine is the path of the quarantine file, whose changes are not the tree's.
	Quarantine string
	// OldQuarantine, if set, is told what that file held at Since, if it has changed.
	OldQuarantine func(text string)
	// Seed is GOTESTQ_SEED, and that of -shuffle=on.
	Seed int64
	// Retries is the most reruns alone, and the most replays, for one failure.
	Retries int
	// SpareRetries is how many more of each it may get while they are cheap: while they take
	// a second in all, or a tenth of the package's first pass if that is more.
	SpareRetries int
	// NoReplay trusts a pass alone.
	NoReplay bool
	// MaxFailures is how many unlisted top-level tests may fail and still be rerun.
	// If 0, it is 50. If negative, none may.
	MaxFailures int
	// Budget is the time for all reruns. If 0, it is ten minutes, or twice the
	// first pass if that is more.
	Budget time.Duration

	// Excuses, if set, reports whether a failure with these symptoms is known.
	// Without symptoms it asks whether the test is listed at all. It is called
	// from several goroutines.
	Excuses func(id result.TestID, symptoms []string) bool
	// ExcusesAll, if set, reports whether every failure of a test is known, whatever
	// its symptoms. That saves the reruns which look for a failure hidden behind one.
	ExcusesAll func(id result.TestID) bool
	// StuckOnDefault, if set, reports whether a test failed every attempt with such
	// symptoms in the default branch's latest runs, those of this run's origin aside. It
	// stands in for a copy of the base that cannot be trusted.
	StuckOnDefault func(id result.TestID, symptoms []string, origin result.Origin) bool
	// Skip lists tests that must not run.
	Skip []result.TestID

	// Shard, from 1, of Shards, picks one part of the packages, if Shards is not 0.
	Shard, Shards int
	// Timings are the packages' seconds, the same for all shards, to balance them.
	Timings map[string]float64
	// Remembered are this machine's own, which only decide what starts first.
	Remembered map[string]float64
	// Split has go's patterns for the packages whose tests may run in several
	// processes, and in several shards if there are Timings. "..." is all.
	Split []string
	// Earlier are runs, the latest last, that tell how long each test takes and which
	// ones skip. A package that they lack is not split. With Timings, all shards
	// must get the same.
	Earlier []*result.Run
	// Only, if not nil, narrows a run without shards to these packages, by import
	// path, and each to the tests that it has here, if any, and those that they need.
	Only map[string][]string
	// TestTimeout, if not 0, is how long a top-level test may run before it counts as hung.
	TestTimeout time.Duration

	// Since is a git ref. Tests added or changed since then get extra runs, and so
	// do those that changed code reaches, for as long again as the first pass's tests took
	// or ten seconds, or else for a fifth of a Budget that is set.
	Since string
	// Base is a git ref, whose merge base with HEAD failures are compared with, or
	// "none". If empty it is Since, or else is found from the CI job or the clone.
	Base string
	// TrustCache takes go's cached passes whatever has changed. Otherwise, with Since or
	// BaseOfEvent, a package runs anew if go's cache could miss the change.
	TrustCache bool
	// Diagnoses, if set, gives those of a changed test. The seed or time of each is
	// among its first extra runs. It is called from several goroutines.
	Diagnoses func(result.TestID) []*result.Diagnosis
	// Isolate gives each package a fresh environment in the first pass too.
	Isolate bool
	// PinRand seeds math/rand and math/rand/v2 from Seed.
	PinRand bool
	// Pin makes math/rand, map order and select follow Seed, for each test by itself.
	Pin bool

	// Event, Progress and Settled, if set, are called one at a time as the run
	// goes. A package's last event is not sent: Settled, once for each package,
	// stands for it.
	Event    func(*result.Event)
	Progress func(result.Progress)
	Settled  func(*result.Package)
	// Stderr, if set, gets go's own messages.
	Stderr io.Writer
}

// BaseOfEvent is, as Options.Since or Options.Base, the commit before the change as the CI
// system's event tells it: the target of a pull request, or the tip before a push.
const BaseOfEvent = checkout.OfEvent

const defaultMaxFailures = 50

// config hands each step of a run its part of the options, with the defaults filled in.
func (o Options) config() jobs.Config {
	return jobs.Config{
		Selection: jobs.Selection{
			Skip:       o.Skip,
			Only:       o.Only,
			Shard:      o.Shard,
			Shards:     o.Shards,
			Split:      o.Split,
			Timings:    o.Timings,
			Remembered: o.Remembered,
			Earlier:    o.Earlier,
			TrustCache: o.TrustCache,
		},
		Reruns: jobs.Reruns{
			Retries:      o.Retries,
			SpareRetries: o.spareRetries(),
			NoReplay:     o.NoReplay,
			MaxFailures:  max(0, cmp.Or(o.MaxFailures, defaultMaxFailures)),
			Budget:       o.Budget,
			Isolate:      o.Isolate,
			Conditions:   trial.Trial{Cover: true, PinRand: o.PinRand, Pin: trial.Pin{Draws: o.Pin}},
		},
		Entries: jobs.Entries{
			Excuses:        orNever(o.Excuses),
			ExcusesAll:     orZero(o.ExcusesAll),
			StuckOnDefault: o.StuckOnDefault,
			Diagnoses:      orZero(o.Diagnoses),
		},
		Change: change.Options{Base: o.Base, Since: o.Since, Quarantine: o.Quarantine, OldQuarantine: o.OldQuarantine},
		Listener: jobs.Listener{
			Event:    orSilent(o.Event),
			Progress: orSilent(o.Progress),
			Settled:  orSilent(o.Settled),
			Stderr:   cmp.Or(o.Stderr, io.Discard),
		},
	}
}

func (o Options) spareRetries() int {
	if o.Retries == 0 {
		return 0
	}
	return max(0, o.SpareRetries)
}

func orSilent[T any](tell func(T)) func(T) {
	if tell == nil {
		return func(T) {}
	}
	return tell
}

func orZero[T any](ask func(result.TestID) T) func(result.TestID) T {
	if ask == nil {
		return func(result.TestID) (zero T) { return zero }
	}
	return ask
}

func orNever(ask func(result.TestID, []string) bool) func(result.TestID, []string) bool {
	if ask == nil {
		return func(result.TestID, []string) bool { return false }
	}
	return ask
}

// Run runs go test, reruns what fails, and returns the verdicts. If ctx ends,
// so does every process that it started, and the run is returned as incomplete.
// An error with a run means that the run is not all that was asked for.
func Run(ctx context.Context, args Args, opts Options) (*result.Run, error) {
	if args.line.Value("shuffle") == "on" {
		args.line = args.line.With("shuffle", strconv.FormatInt(opts.Seed, 10))
	}
	defer proc.Guard()()
	w := args.workspace(opts.Root, opts.Seed)
	defer w.Close()
	w.Retries = opts.Retries + opts.spareRetries()
	w.TestTimeout = opts.TestTimeout
	judged, err := jobs.Run(ctx, w, opts.config())
	return judged, exported(err)
}

// PassThrough runs go test as typed, on this process's own input and output, if
// the arguments ask for something that leaves nothing to judge: -c, -list, -n or
// -fuzz. It reports whether it did, and go's exit status.
func PassThrough(ctx context.Context, args Args) (ran bool, status int, err error) {
	if !args.line.RunsNoSuite() {
		return false, 0, nil
	}
	cmd := args.tool.Command(append([]string{"test"}, args.line.Typed...)...)
	cmd.Dir = ""
	cmd.Env = nil // any -C is among the arguments
	exit, err := proc.Run(ctx, cmd, proc.Options{Stdout: os.Stdout, Stderr: os.Stderr})
	if err != nil {
		return true, 0, err
	}
	return true, exit.Status(), nil
}
