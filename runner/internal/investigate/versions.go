package investigate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/fault"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/internal/verify"
	"github.com/gotestq/gotestq/runner/result"
)

// versions is the verify.Executor for one real test.
type versions struct {
	ctx  context.Context
	run  *proofRun
	test string
	// sameData is false if the old test would not find its own files beside today's code.
	sameData bool
	// oldTest is nil until it is needed.
	oldTest *executor
}

func (r *proofRun) versionsOf(ctx context.Context, test string) *versions {
	return &versions{ctx: ctx, run: r, test: test}
}

func (v *versions) close() {
	if v.oldTest != nil {
		v.oldTest.suite.Close()
	}
}

func (v *versions) executorFor(version verify.Version, t trial.Trial) (*executor, error) {
	r := v.run
	switch {
	case version == verify.OldCode:
		return r.old, nil
	case !t.Build().Faults:
		return r.cand.group.executor, nil
	}
	copied, _ := r.executorFor(v.ctx, compare.SubjectInCopy)
	if copied == nil || version == verify.ThisTest {
		return copied, r.noCopy
	}
	if !v.sameData {
		return nil, trial.Unavailable("the files that it reads have changed")
	}
	if v.oldTest == nil {
		suite, err := copied.suite.With(v.ctx, r.difference.oldTests(copied.suite))
		if err != nil {
			return nil, err
		}
		v.oldTest = &executor{suite: suite, hangs: copied.hangs}
	}
	return v.oldTest, nil
}

// unavailable marks an error that is about the code, and not the machine.
func (v *versions) unavailable(err error) error {
	if v.ctx.Err() != nil {
		return v.ctx.Err()
	}
	if isObstacle(err) || errors.Is(err, testbin.ErrNoCopy) || errors.Is(err, testbin.ErrNoTests) {
		return trial.Unavailable(firstError(err))
	}
	return err
}

func (v *versions) report(doing string) {
	v.run.cand.group.Progress(fmt.Sprintf("%s: it passes; now %s", v.run.cand.suspect.TestID, doing))
}

func (v *versions) Faults(version verify.Version) ([]fault.Fault, error) {
	v.report("building with planted faults")
	e, err := v.executorFor(version, trial.Trial{Fault: trial.Fault{When: trial.Never}})
	if err != nil {
		return nil, v.unavailable(err)
	}
	faults, err := e.suite.Faults(v.ctx, trial.Trial{})
	return faults, v.unavailable(err)
}

// sites returns the lines that can be late and have a mark: first those that a diagnosis has named.
func (v *versions) sites(mark trial.Mark) ([]string, error) {
	v.report("building with pauses")
	cand := v.run.cand
	e := cand.group.executor
	t := e.complete(cand.group.trialOf(v.run.proof.Passing(), false, cand.suspect.Test), cand.suspect.Test)
	sites, err := e.suite.ReachedSites(v.ctx, t, mark)
	var named, others []string
	for _, site := range sites {
		if slices.Contains(v.run.diagnosedSites, site) {
			named = append(named, site)
		} else {
			others = append(others, site)
		}
	}
	return append(named, others...), v.unavailable(err)
}

func (v *versions) Run(version verify.Version, t trial.Trial) (verify.Run, error) {
	test := v.test
	if t.Build().Faults {
		v.report("with planted faults")
	} else {
		v.report(t.String())
	}
	e, err := v.executorFor(version, t)
	if err != nil {
		return verify.Run{}, v.unavailable(err)
	}
	limit := t.Timeout
	t = e.complete(v.run.cand.group.trialOf(t, false, test), test)
	t.Timeout = cmp.Or(limit, t.Timeout)
	watch := &stopwatch{test: testname.Top(test), reported: map[string]time.Time{}}
	p, marks, err := e.suite.RunMarked(v.ctx, t, testbin.Output{Emit: watch.hear})
	if err != nil {
		return verify.Run{}, v.unavailable(err)
	}
	o := e.observe(p, test, t)
	return verify.Run{Observation: o, Marks: marks, Took: watch.took(o)}, nil
}

// stopwatch times a test by its events. That leaves out the start of the process, which a
// busy machine stretches most, and after a failure the test's clean-up.
type stopwatch struct {
	test           string
	started, ended time.Time
	// reported has the time of the first message from each FILE:LINE.
	reported map[string]time.Time
}

var messagePlace = regexp.MustCompile(`([^\s/]+\.go:\d+): `)

func (w *stopwatch) hear(e *result.Event) {
	if !testname.Within(e.Test, w.test) {
		return
	}
	if e.Test == w.test && (w.started.IsZero() || e.Action == "cont") {
		w.started = e.Time
	}
	w.ended = e.Time
	if place := messagePlace.FindStringSubmatch(e.Output); place != nil && w.reported[place[1]].IsZero() {
		w.reported[place[1]] = e.Time
	}
}

func (w *stopwatch) took(o trial.Observation) time.Duration {
	if at, has := w.reported[fmt.Sprintf("%s:%d", path.Base(o.At.File), o.At.Line)]; has {
		return at.Sub(w.started)
	}
	return w.ended.Sub(w.started)
}
