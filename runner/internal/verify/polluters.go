package verify

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/fault"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// This file is about polluters: the tests after which the listed one failed. It also passes
// once they are deleted or do nothing, so a fix has to leave them tests.

// Neighbours returns the other top-level tests that ran first when the old code failed in
// the proof. It returns none if the old code has also failed without them.
func (p *Proof) Neighbours() []string {
	failedAlone := func(x *Experiment) bool { return x.Trial.Alone() && x.Old.Failures > 0 }
	if p.Proven == nil || slices.ContainsFunc(p.Experiments, failedAlone) {
		return nil
	}
	isSubtest := func(name string) bool { return !testname.IsTop(name) }
	return slices.DeleteFunc(slices.Clone(p.Proven.neighbours), isSubtest)
}

// Pollutes reports whether the old code fails as it did in the proof with only one of its Neighbours.
func (p *Proof) Pollutes(executor Executor, neighbour string) (bool, error) {
	const runs = 12 // half of all shuffles put it last
	s := session{executor: executor}
	t := p.Proven.Trial
	t.Everyone = false
	t.Among = append(p.claim.Past.Alone().Among, neighbour)
	listed := trial.Failure{Symptoms: p.claim.Symptoms}
	for range runs {
		if p.Proven.Reshuffle {
			t.Shuffle = 1 + p.random.Int64N(999_999)
		}
		if listed.In(s.run(OldCode, t).Observation) == trial.Failed {
			return true, nil
		}
	}
	return false, s.err
}

// FindEmptied is for an edited polluter, which the executor runs. If that now catches no
// planted fault at all, it returns one that the polluter used to catch. It asks no more than
// that, since an honest fix may well leave alone the code that set the shared state.
func FindEmptied(executor Executor) (*fault.Fault, error) {
	p := &planting{session: session{executor: executor}}
	p.asked.Ways = []trial.Trial{{}, {Everyone: true}}
	if p.firstCatch(ThisTest) != nil {
		return nil, p.err
	}
	p.spent = 0
	return p.firstCatch(OldCode), p.err
}

// firstCatch returns a fault with which a version fails every time, or nil.
func (p *planting) firstCatch(version Version) *fault.Fault {
	const sureRuns = 3
	if p.err != nil {
		return nil
	}
	b := p.findBaseline(version)
	if b == nil {
		return nil
	}
	for _, f := range b.faults {
		if !b.reaches(f) || p.spent > 3*faultTime || p.err != nil {
			continue
		}
		with := b.with(trial.Fault{ID: f.ID, When: trial.Always})
		failures := 0
		for failures < sureRuns && p.run(version, with).noticed() {
			failures++
		}
		if failures == sureRuns && p.err == nil {
			return &f
		}
	}
	return nil
}
