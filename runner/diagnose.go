package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/diagnose"
	"github.com/gotestq/gotestq/runner/internal/lab"
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/result"
)

// DiagnoseOptions say which test Diagnose studies.
type DiagnoseOptions struct {
	// Package is a pattern for one package, and Test a name as go test reports it.
	Package, Test string
	// Root is the folder that positions are relative to.
	Root string
	// Budget is the time for experiments. It starts once the tests are built.
	Budget time.Duration
	// Recorded, if not nil, gives the conditions of the test's latest failure.
	Recorded func(result.TestID) result.Conditions
	// Skip are tests that must not run as its neighbours.
	Skip []result.TestID
	// Progress, if not nil, is told what is being tried.
	Progress func(line string)
}

// Diagnose finds the cause of a test's failures by experiment. If ctx ends it,
// it returns its best so far along with the error.
func Diagnose(ctx context.Context, args Args, opts DiagnoseOptions) (*result.Diagnosis, error) {
	w := args.workspace(opts.Root, lab.NewSeed())
	defer w.Scratch.Remove()
	// The recorded -tags may be what gives the package its tests, so it is opened twice.
	s, err := w.Open(ctx, opts.Package)
	if err != nil {
		return nil, err
	}
	id := result.TestID{Package: s.Package.ImportPath, Test: opts.Test}
	var recorded result.Conditions
	if opts.Recorded != nil {
		recorded = opts.Recorded(id)
	}
	q := diagnose.Question{Symptoms: recorded.Symptoms, CPU: runtime.GOMAXPROCS(0), Zone: ownZone(), Budget: opts.Budget, Seed: w.Seed}
	w.Line, q.Known = takeRepeats(takeFailure(withRecorded(w.Line, recorded.Flags), recorded))
	if s, err = openSubject(ctx, w, opts.Package); err != nil {
		return nil, err
	}

	// A cause takes a dozen runs at least, so a slower test could not be diagnosed.
	const least = 5 * time.Second
	patience := lab.Patience{Alone: max(least, opts.Budget/10), Among: max(least, opts.Budget/3), Least: least}
	st := &study{
		lab: lab.New(s, patience), test: opts.Test, progress: opts.Progress,
		omit: apartFrom(namesIn(id.Package, opts.Skip), []string{opts.Test}),
	}
	st.progress.tell("building %s", id.Package)
	if err := buildSubject(ctx, st.lab, st.test, st.complete(experiment.Setup{Race: q.Known.Race})); err != nil {
		return nil, err
	}
	var stop context.CancelFunc
	st.ctx, stop = context.WithTimeout(ctx, opts.Budget)
	defer stop()
	answer := diagnose.Find(st, q)
	if answer.Stopped != nil && st.ctx.Err() == nil {
		return nil, answer.Stopped
	}
	if st.absent && len(answer.Evidence) == 0 {
		return nil, absentError(ctx, st.lab, st.test, st.base())
	}
	d := st.diagnosis(id, answer)
	d.Notes = append(d.Notes, st.notes(answer, ctx.Err() == nil)...)
	return d, ctx.Err()
}

// takeRepeats moves -count and -cpu from a line into a setup. Left in force,
// they would put a second run into every control.
func takeRepeats(line goargs.Line, known experiment.Setup) (goargs.Line, experiment.Setup) {
	const mostTimes = 10
	if repeats := line.Repeats(); repeats > 1 {
		known.Times = min(repeats, mostTimes)
	}
	cpus := line.Value("cpu")
	known.CPU, _ = strconv.Atoi(strings.TrimSpace(cpus[strings.LastIndexByte(cpus, ',')+1:]))
	return neutral(neutral(line, "count", "1"), "cpu", ""), known
}

// ownZone names the machine's time zone, or is empty if that is not known.
func ownZone() string {
	if zone := os.Getenv("TZ"); zone != "" {
		return zone
	}
	target, _ := os.Readlink("/etc/localtime")
	if _, zone, found := strings.Cut(target, "zoneinfo/"); found {
		return strings.TrimPrefix(zone, "Etc/")
	}
	return ""
}

// study is the diagnose.Lab for one real test.
type study struct {
	ctx      context.Context
	lab      *lab.Lab
	test     string
	progress teller

	omit, crashers         []string
	runs, failures, passes int
	firstPassed            bool
	// blank says why the latest run without a result had none.
	blank  string
	absent bool
	files  *[2][]string
}

// complete adds to a setup what the search need not know of.
func (st *study) complete(setup experiment.Setup) experiment.Setup {
	// Seeds are not tried in the other race mode, so that build can come from the cache.
	setup.PinRand = setup.Race == st.lab.Line.On("race")
	if setup.Everyone {
		setup.Omit = slices.Concat(st.omit, st.crashers)
	}
	return setup
}

func (st *study) Run(setup experiment.Setup) (experiment.Observation, error) {
	st.progress.tell("%d runs, %d failed; building for: %s", st.runs, st.failures, setup)
	if err := st.lab.Build(st.ctx, st.complete(setup)); err != nil {
		return experiment.Observation{}, lab.Unavailable("Switching -race", err)
	}
	st.progress.tell("%d runs, %d failed; trying: %s", st.runs, st.failures, setup)
	o, err := st.lab.Run(st.ctx, st.test, st.complete(setup))
	st.runs++
	switch {
	case err != nil:
		return o, err
	case o.Outcome == result.OutcomeFail:
		st.failures++
	case o.Crasher != "" && setup.Everyone && !slices.Contains(st.crashers, o.Crasher):
		st.crashers = append(st.crashers, o.Crasher)
		return st.Run(setup)
	case o.Absent:
		st.absent = true
	case o.Outcome == result.OutcomePass:
		st.passes++
		st.firstPassed = st.firstPassed || st.runs == 1
	default:
		st.blank = o.Headline
	}
	return o, nil
}

func (st *study) base() experiment.Setup {
	return st.complete(experiment.Setup{Race: st.lab.Line.On("race")})
}

func (st *study) Sites() ([]string, error) {
	st.progress.tell("%d runs, %d failed; building with pauses", st.runs, st.failures)
	sites, err := st.lab.Sites(st.ctx, st.test, st.base())
	return sites, lab.Unavailable("Pauses", err)
}

func (st *study) Files() (made, left []string, err error) {
	if st.files == nil {
		if made, left, err = st.lab.Files(st.ctx, st.test, st.base()); err != nil {
			return nil, nil, err
		}
		st.files = &[2][]string{made, left}
	}
	return st.files[0], st.files[1], nil
}

func (st *study) diagnosis(id result.TestID, a diagnose.Answer) *result.Diagnosis {
	d := &result.Diagnosis{
		TestID: id, Cause: a.Cause, Culprits: append([]string{}, a.Culprits...), Summary: a.Summary, Message: a.Failure.Headline,
		Where: st.where(a), Evidence: a.Evidence, Notes: a.Notes,
	}
	if a.Count.Failures == 0 {
		return d
	}
	failing := st.complete(a.Failing)
	// A factor that the user supplied belongs in the command too.
	ownCPU, _ := strconv.Atoi(os.Getenv("GOMAXPROCS"))
	failing.Zone, failing.CPU = cmp.Or(failing.Zone, os.Getenv("TZ")), cmp.Or(failing.CPU, ownCPU)
	runs := runsToRepeat(a.Count)
	// A few failures in a row do not make what rests on scheduling certain.
	if slices.Contains([]result.Cause{result.CauseConcurrent, result.CauseCPU, result.CauseRace, result.CauseTiming, result.CauseUnknown}, a.Cause) {
		runs = max(runs, 20)
	}
	d.Repro = st.lab.Repro(st.test, failing, runs, a.Failure.Timeout)
	d.Conditions = result.Conditions{
		Flags: st.lab.Line.Conditions(), Symptoms: a.Failure.Symptoms,
		Seed: failing.Seed, Seeds: failing.Seeds, Pause: failing.Delay.Pause.Seconds(),
	}
	return d
}

// where returns the place to look first.
func (st *study) where(a diagnose.Answer) result.Position {
	if len(a.Culprits) > 0 {
		switch a.Cause {
		case result.CauseOrder, result.CauseNeeds:
			return st.lab.Source.Declared(testname.Top(a.Culprits[0]))
		case result.CauseRace, result.CauseTiming:
			file, line := experiment.SplitSite(a.Culprits[0])
			return result.Position{File: file, Line: line}
		}
	}
	if a.Failure.At.File != "" {
		return a.Failure.At
	}
	return st.lab.Source.Declared(testname.Top(st.test))
}

func (st *study) notes(a diagnose.Answer, uninterrupted bool) (notes []string) {
	if len(st.crashers) > 0 {
		notes = append(notes, "Left out, because they end the process: "+strings.Join(st.crashers, ", ")+".")
	}
	if len(a.Evidence) == 0 && st.blank != "" {
		notes = append(notes, "Its last run had no result: "+st.blank)
	}
	if _, given := st.lab.Line.Lookup("timeout"); a.Failure.Timeout > 0 && !given {
		notes = append(notes, fmt.Sprintf("A run was taken to hang after %s. If the test is only slow, raise --budget or give a -timeout.", a.Failure.Timeout))
	}
	traces := st.lab.Traces()
	if traces != "" {
		notes = append(notes, traces)
	}
	switch unknown := a.Cause == result.CauseUnknown; {
	case unknown && traces != "" && st.onlyFirstPassed():
		notes = append(notes, "Only the first run passed, so that change is the likely cause.")
	case unknown && a.Stopped != nil && uninterrupted:
		notes = append(notes, "The time ran out; a larger --budget may find more.")
	}
	return notes
}

func (st *study) onlyFirstPassed() bool { return st.firstPassed && st.passes == 1 && st.failures > 1 }
