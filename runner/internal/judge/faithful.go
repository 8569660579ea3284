package judge

import (
	"slices"
	"sync"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// difference is what, beside chance, could explain why a later attempt did not
// fail as an earlier one did.
type difference int

const (
	byChance difference = iota
	// partMissing: a subtest that had failed skipped, or did not start.
	partMissing
	// endedEarly: the failure came from a goroutine after the test's end, and this
	// process died before that could happen.
	endedEarly
	// freshEnvironment: other tests did not do what they did in the first pass,
	// and one of them may be the polluter, or the leak.
	freshEnvironment
	// noNeighbours: the victim of another test always passes alone.
	noNeighbours
	// writtenFiles: the failure left files, such as its own golden file.
	writtenFiles
)

// faithful reports whether nothing but chance can explain a difference between a
// test's failures and a later attempt, and else what could.
func faithful(e *evidence, later *attempt) (bool, difference) {
	passed := later.outcome == result.OutcomePass
	whole, renamed := e.passesWhatFailed(later)
	switch {
	case passed && whole && e.failure.late() && !later.in.Finished:
		return false, endedEarly
	case later.in.isFreshReplay() && (later.in.newSkip || later.in.newFailure || renamed):
		return false, freshEnvironment
	case passed && !whole:
		return false, partMissing
	case later.in.trial.Kind == result.KindAlone && !e.trustsPassAlone():
		return false, noNeighbours
	case len(e.writtenBefore(later)) > 0 && slices.ContainsFunc(e.failures, func(f *attempt) bool { return !e.subtestsExcused(f) }):
		return false, writtenFiles
	}
	return true, byChance
}

// trustsPassAlone is true for a listed test, which is rerun only to tell flaky
// from stuck, and where the user has asked for it.
func (e *evidence) trustsPassAlone() bool {
	return e.excused || e.rules.NoReplay && !e.failure.late() && len(e.written()) == 0
}

// passesWhatFailed reports whether a pass is a pass of what failed: each failed
// subtest passed, or was renamed, so that one with a new name took its place. In
// a fresh environment the new one may stand in for one that needs the real home.
func (e *evidence) passesWhatFailed(pass *attempt) (whole, renamed bool) {
	if pass.outcome != result.OutcomePass {
		return false, false
	}
	for _, failure := range e.failures {
		parents := sync.OnceValue(func() map[string]bool { return parentsOfNewNames(failure, pass) })
		for _, leaf := range failure.leaves {
			c, ran := pass.cases[leaf.Name]
			if c.Outcome == result.OutcomePass || e.omits(leaf.Name) {
				continue
			}
			if ran || !parents()[pass.nearest(leaf.Name)] {
				return false, renamed
			}
			renamed = true
		}
	}
	return true, renamed
}

func parentsOfNewNames(before, after *attempt) map[string]bool {
	old := map[string]bool{}
	for _, c := range before.added {
		old[c.Name] = true
	}
	parents := map[string]bool{}
	for _, c := range after.added {
		if c.Outcome == result.OutcomePass && !old[c.Name] {
			for name := testname.Parent(c.Name); name != ""; name = testname.Parent(name) {
				parents[name] = true
			}
		}
	}
	return parents
}

// clockSlack allows for a file's time and an event's coming from two clocks.
const clockSlack = 50 * time.Millisecond

// written returns the files that the test's failed attempts may have left.
func (e *evidence) written() (paths []string) {
	for _, a := range e.attempts {
		for _, file := range a.in.Wrote {
			// What came later is another test's, unless TestMain saves snapshots at exit.
			own := a.any(func(d *trial.Detail) bool {
				return e.rules.ChecksAtExit || !file.Changed.After(d.Ended.Add(clockSlack))
			})
			if own && a.need.purpose != forOthers && !slices.Contains(paths, file.Path) {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

func (e *evidence) writtenBefore(pass *attempt) []string { return notRewritten(e.written(), pass.in) }

func notRewritten(paths []string, pass *process) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(pass.Wrote, func(f trial.File) bool { return f.Path == path })
	})
}
