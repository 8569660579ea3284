package investigate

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
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/result"
)

// DiagnoseOptions are runner's, which documents them.
type DiagnoseOptions struct {
	Package, Test, Root string
	Budget              time.Duration
	Recorded            func(result.TestID) result.Conditions
	Skip                []result.TestID
	Progress            func(string)
}

// Diagnose finds the cause of a test's failures.
func Diagnose(ctx context.Context, w *suite.Workspace, opts DiagnoseOptions) (*result.Diagnosis, error) {
	id, recorded, err := lookUp(ctx, w, opts.Package, opts.Test, opts.Recorded)
	if err != nil {
		return nil, err
	}
	q := diagnose.Question{Symptoms: recorded.Symptoms, CPU: runtime.GOMAXPROCS(0), Zone: ownZone(), Budget: opts.Budget, Seed: w.Seed}
	if w.Line, err = withRecorded(w.Line, recorded.Flags); err != nil {
		return nil, err
	}
	w.Line, q.Known = takeRepeats(takeFailure(w.Line, recorded))
	s, err := openSubject(ctx, w, opts.Package)
	if err != nil {
		return nil, err
	}

	// A cause takes a dozen runs at least, so a slower test could not be diagnosed.
	const least = 5 * time.Second
	timeouts := HangTimeouts{Alone: max(least, opts.Budget/10), Among: max(least, opts.Budget/3), Least: least}
	r := &diagnosisRun{
		executor: newExecutor(s, timeouts), test: opts.Test, progress: opts.Progress,
		omit: toOmit(id.Package, opts.Skip, nil, opts.Test),
	}
	opts.Progress("building " + id.Package)
	if err := buildSubject(ctx, r.executor, r.test, r.complete(experiment.Setup{Race: q.Known.Race})); err != nil {
		return nil, err
	}
	var stop context.CancelFunc
	r.ctx, stop = context.WithTimeout(ctx, opts.Budget)
	defer stop()
	answer := diagnose.Find(r, q)
	if answer.Stopped != nil && r.ctx.Err() == nil {
		return nil, answer.Stopped
	}
	if r.absent && len(answer.Evidence) == 0 {
		return nil, absentError(ctx, r.executor, r.test, r.base())
	}
	d := r.diagnosis(id, answer)
	d.Notes = append(d.Notes, r.notes(answer, ctx.Err() == nil)...)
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

// diagnosisRun is the diagnose.Executor for one real test.
type diagnosisRun struct {
	ctx      context.Context
	executor *executor
	test     string
	progress func(string)

	omit, crashers         []string
	runs, failures, passes int
	firstPassed            bool
	// blank says why the latest run without a result had none.
	blank            string
	absent, surveyed bool
	made, left       []string
}

// complete adds to a setup what the search need not know of.
func (r *diagnosisRun) complete(setup experiment.Setup) experiment.Setup {
	// Seeds are not tried in the other race mode, so that build can come from the cache.
	setup.PinRand = setup.Race == r.executor.suite.Line.On("race")
	if setup.Everyone {
		setup.Omit = slices.Concat(r.omit, r.crashers)
	}
	return setup
}

func (r *diagnosisRun) Run(setup experiment.Setup) (experiment.Observation, error) {
	r.report("building for: " + setup.String())
	if err := r.executor.build(r.ctx, r.complete(setup)); err != nil {
		return experiment.Observation{}, unavailable("Switching -race", err)
	}
	r.report("trying: " + setup.String())
	o, err := r.executor.run(r.ctx, r.test, r.complete(setup))
	r.runs++
	switch {
	case err != nil:
		return o, err
	case o.Outcome == result.OutcomeFail:
		r.failures++
	case o.Crasher != "" && setup.Everyone && !slices.Contains(r.crashers, o.Crasher):
		r.crashers = append(r.crashers, o.Crasher)
		return r.Run(setup)
	case o.Absent:
		r.absent = true
	case o.Outcome == result.OutcomePass:
		r.passes++
		r.firstPassed = r.firstPassed || r.runs == 1
	default:
		r.blank = o.Headline
	}
	return o, nil
}

func (r *diagnosisRun) report(doing string) {
	r.progress(fmt.Sprintf("%d runs, %d failed; %s", r.runs, r.failures, doing))
}

func (r *diagnosisRun) base() experiment.Setup {
	return r.complete(experiment.Setup{Race: r.executor.suite.Line.On("race")})
}

func (r *diagnosisRun) Sites() ([]string, error) {
	r.report("building with pauses")
	sites, err := r.executor.sites(r.ctx, r.test, r.base())
	return sites, unavailable("Pauses", err)
}

func (r *diagnosisRun) Files() (made, left []string, err error) {
	if !r.surveyed {
		r.made, r.left, err = r.executor.files(r.ctx, r.test, r.base())
		r.surveyed = err == nil
	}
	return r.made, r.left, err
}

func (r *diagnosisRun) diagnosis(id result.TestID, a diagnose.Answer) *result.Diagnosis {
	d := &result.Diagnosis{
		TestID: id, Cause: a.Cause, Culprits: append([]string{}, a.Culprits...), Summary: a.Summary, Message: a.Failure.Headline,
		Where: r.where(a), Evidence: a.Evidence, Notes: a.Notes,
	}
	if a.Count.Failures == 0 {
		return d
	}
	failing := r.complete(a.Failing)
	// A factor that the user supplied belongs in the command too.
	ownCPU, _ := strconv.Atoi(os.Getenv("GOMAXPROCS"))
	failing.Zone, failing.CPU = cmp.Or(failing.Zone, os.Getenv("TZ")), cmp.Or(failing.CPU, ownCPU)
	runs := runsToRepeat(a.Count)
	// A few failures in a row do not make what rests on scheduling certain.
	if slices.Contains([]result.Cause{result.CauseConcurrent, result.CauseCPU, result.CauseRace, result.CauseTiming, result.CauseUnknown}, a.Cause) {
		runs = max(runs, 20)
	}
	d.Repro = r.executor.repro(r.test, failing, runs, a.Failure)
	d.Conditions = result.Conditions{
		Flags: r.executor.suite.Line.Conditions(), Symptoms: a.Failure.Symptoms,
		Seed: failing.Seed, Seeds: failing.Seeds, OwnDirs: failing.OwnDirs, Pause: failing.Delay.Pause.Seconds(),
	}
	return d
}

// where returns the place to look first.
func (r *diagnosisRun) where(a diagnose.Answer) result.Position {
	switch named := len(a.Culprits) > 0; {
	case named && (a.Cause == result.CauseOrder || a.Cause == result.CauseNeeds):
		return r.executor.suite.Source.Declared(testname.Top(a.Culprits[0]))
	case named && (a.Cause == result.CauseRace || a.Cause == result.CauseTiming):
		file, line := experiment.SplitSite(a.Culprits[0])
		return result.Position{File: file, Line: line}
	case a.Failure.At.File != "":
		return a.Failure.At
	}
	return r.executor.suite.Source.Declared(testname.Top(r.test))
}

func (r *diagnosisRun) notes(a diagnose.Answer, uninterrupted bool) (notes []string) {
	if len(r.crashers) > 0 {
		notes = append(notes, "Left out, because they end the process: "+strings.Join(r.crashers, ", ")+".")
	}
	if len(a.Evidence) == 0 && r.blank != "" {
		notes = append(notes, "Its last run had no result: "+r.blank)
	}
	if _, given := r.executor.suite.Line.Lookup("timeout"); a.Failure.Timeout > 0 && !given {
		notes = append(notes, fmt.Sprintf("A run was taken to hang after %s. If the test is only slow, raise --budget or give a -timeout.", a.Failure.Timeout))
	}
	changes := r.executor.dirChanges()
	if changes != "" {
		notes = append(notes, changes)
	}
	switch unknown := a.Cause == result.CauseUnknown; {
	case unknown && changes != "" && r.firstPassed && r.passes == 1 && r.failures > 1:
		notes = append(notes, "Only the first run passed, so that change is the likely cause.")
	case unknown && a.Stopped != nil && uninterrupted:
		notes = append(notes, "The time ran out; a larger --budget may find more.")
	}
	return notes
}
