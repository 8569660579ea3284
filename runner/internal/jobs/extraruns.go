package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/internal/safetext"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/change"
	"github.com/gotestq/gotestq/runner/internal/judge"
	"github.com/gotestq/gotestq/runner/internal/testsource"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// extraRuns gives more runs, under --since, to the tests that a change only reaches: it can
// make a test flaky without touching it. There may be thousands of those and the time is
// fixed, so the likeliest and the cheapest go first.
type extraRuns struct {
	change *change.Change
	rules  Reruns
	budget *budget
	rec    *recorder
	queue  *extraQueue

	mu sync.Mutex
	// leftOut has the first batch of each package that the time did not suffice for.
	leftOut []batch
}

// batch is some tests of one package that have their extra runs together.
type batch struct {
	rank
	tests []string
	// takes is the time of one run of them, as far as the first pass tells.
	takes time.Duration
}

// slowTest is the time from which a test's extra runs wait for those of quicker ones.
const slowTest = 100 * time.Millisecond

var errExtraTime = errors.New("the time for extra runs is over")

// reaches reports whether a package's tests are built from a changed file, or may read one.
func (x *extraRuns) reaches(path string) bool {
	if x.rules.Retries == 0 {
		return false
	}
	_, reached := x.change.Distance(path)
	return reached
}

// run gives a package's unchanged tests their extra runs.
func (x *extraRuns) run(r *rerunner, verdicts *judge.Judge, rules judge.Rules, first *trial.Process) error {
	if x.rules.Retries == 0 || !x.change.Since() || r.hadExtraRuns {
		return nil
	}
	seat := &seat{queue: x.queue, beforeWaiting: r.dropBinaries} // others need their place
	defer seat.leave()
	isCutShort := false
	// In another order, a test that runs changed code may leave something behind for any other.
	var beside []string
	if rules.Reshuffles {
		beside = slices.Clone(rules.Changed)
	}
	for _, b := range x.batches(r, first, rules.Reshuffles) {
		verdicts.AddExtraRuns(b.tests, beside)
		if rules.Reshuffles && b.class == likelyQuick {
			beside = append(beside, b.tests...)
		}
		err := x.runBatch(r, verdicts, b, seat)
		if errors.Is(err, errExtraTime) {
			verdicts.EndExtraRuns()
			if !isCutShort {
				x.leaveOut(b)
			}
			isCutShort = true
			continue
		}
		if err != nil {
			x.stopped(b, err)
			return err
		}
	}
	return nil
}

// batches divides the tests that passed, in the order of their turns.
func (x *extraRuns) batches(r *rerunner, first *trial.Process, reshuffles bool) []batch {
	source := r.suite().Source
	distance, reached := x.change.Distance(r.path)
	likely := map[string]bool{}
	for _, test := range x.likely(source, r) {
		likely[test] = true
	}

	mayBePolluted := reshuffles && len(r.edits.Whole)+len(r.edits.InPart)+len(r.edits.Helpers) > 0
	var batches [classes]batch
	for _, c := range first.Cases {
		if !testname.IsTop(c.Name) || c.Outcome != result.OutcomePass || goflags.IsBenchmark(c.Name) {
			continue
		}
		takes := time.Duration(c.Elapsed * float64(time.Second))
		class := classOf(likely[c.Name], takes >= slowTest)
		isWanted := reached || likely[c.Name] || mayBePolluted && class == otherQuick
		if !isWanted {
			continue // in one order, a changed test file says nothing of its other tests
		}
		b := &batches[class]
		b.rank = rank{class: class, distance: distance, path: r.path}
		b.tests = append(b.tests, c.Name)
		if c.Parallel {
			b.takes = max(b.takes, takes)
		} else {
			b.takes += takes
		}
	}
	return slices.DeleteFunc(batches[:], func(b batch) bool { return len(b.tests) == 0 })
}

// likely returns the tests that can run the changed code.
func (x *extraRuns) likely(source *testsource.Package, r *rerunner) []string {
	altered, known := x.change.Altered(r.path)
	if !known {
		return source.Tests
	}
	return source.MayRun(slices.Concat(altered, r.edits.Helpers))
}

func (x *extraRuns) runBatch(r *rerunner, verdicts *judge.Judge, b batch, seat *seat) error {
	step := reruns{rerunner: r, budget: x.budget, rec: x.rec}
	for next, wanted := verdicts.Next(); wanted; next, wanted = verdicts.Next() {
		if next.Kind != result.KindRepeat { // what an extra run has found is judged like any failure
			if err := step.trial(x.budget.reruns, verdicts, next); err != nil {
				return err
			}
			continue
		}
		left := seat.take(b.rank)
		if err := context.Cause(x.budget.reruns); err != nil {
			return err
		}
		if left <= b.takes {
			return errExtraTime
		}
		began := time.Now()
		ran := len(r.processes)
		ctx, stop := context.WithDeadlineCause(x.budget.reruns, began.Add(left), errExtraTime)
		err := step.trial(ctx, verdicts, next)
		stop()
		if err != nil {
			return err
		}
		if len(r.processes) > ran {
			b.takes = time.Duration(r.processes[ran].Elapsed * float64(time.Second))
		}
	}
	return nil
}

func (x *extraRuns) leaveOut(b batch) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.leftOut = append(x.leftOut, b)
}

func (x *extraRuns) stopped(b batch, why error) {
	if errors.Is(why, errBudget) {
		x.leaveOut(b)
	} else if x.budget.reruns.Err() == nil {
		x.rec.note("%s could not be given extra runs: %.500v", b.path, why)
	}
}

// noteLeftOut says what the time did not suffice for, the likeliest first. Tests that cannot
// run the changed code only fill what time is left, so nobody is told to raise it for those.
func (x *extraRuns) noteLeftOut() {
	const mostShown = 10
	slices.SortFunc(x.leftOut, func(a, b batch) int { return a.compare(b.rank) })
	var paths []string
	for _, b := range x.leftOut {
		isWanted := b.class <= likelySlow || x.rules.Budget > 0
		if isWanted && !slices.Contains(paths, b.path) {
			paths = append(paths, b.path)
		}
	}
	if len(paths) == 0 {
		return
	}
	list := strings.Join(paths[:min(mostShown, len(paths))], ", ")
	if more := len(paths) - mostShown; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	packages := safetext.Count(len(paths), "package")
	allowed := x.budget.forExtraRuns()
	if x.rules.Budget > 0 {
		x.rec.note("--since: a fifth of the --budget, %v, left out extra runs of %s that the change reaches: %s",
			allowed.clock, packages, list)
		return
	}
	x.rec.note("--since: %v did not suffice for all extra runs of %s that the change reaches: %s; "+
		"with --budget they get a fifth of that", min(allowed.clock, allowed.work), packages, list)
}
