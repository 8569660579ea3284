package verify

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// This file is for a test that failed only after others, its polluters. It also passes if those
// merely run later, so a fix has to hold when they come first.

// IsAboutOrder reports whether there is a proof, and the old code has failed only among other tests.
func (p *Proof) IsAboutOrder() bool {
	failedAlone := func(x *Experiment) bool { return x.Trial.Alone() && x.Old.Failures > 0 }
	return p.Proven != nil && len(p.Proven.neighbours) > 0 && !slices.ContainsFunc(p.Experiments, failedAlone)
}

// shufflesToSee is how many it takes to meet the proof's failure. Half put its polluter last.
func (p *Proof) shufflesToSee() int { return stats.RunsToSee(p.Proven.rate()/2, 0.001) }

// checkOrders holds this code to other orders than the one that gave the proof.
func (p *Proof) checkOrders() {
	if !p.IsAboutOrder() {
		return
	}
	runs := p.shufflesToSee()
	for _, x := range p.Experiments {
		if x.Trial.Everyone && x.Reshuffle {
			x.checked = true
			x.checkRuns = runs
		}
	}

	var tops []string
	for _, name := range p.Proven.neighbours {
		tops = append(tops, testname.Top(name))
	}
	among := trial.Trial{Race: p.Proven.Trial.Race, Among: union(tops, nil)}
	shuffled := &Experiment{Trial: among, Reshuffle: true, checked: true, checkRuns: runs, mayFailSoundTest: true}

	// No shuffle moves a subtest, or puts a parallel test first. A second round does, in effect.
	twice := func(t trial.Trial) *Experiment {
		t.Times = 2
		t.Sharing = trial.ShareProcess
		return &Experiment{Trial: t, checked: true, checkRuns: runs / 2, mayFailSoundTest: true}
	}
	twiceAlone := twice(trial.Trial{Race: among.Race})
	twiceAlone.isControl = true
	twiceAmong := twice(among)
	twiceAmong.control = twiceAlone
	p.Experiments = append(p.Experiments, shuffled, twiceAlone, twiceAmong)
}

// halveSecondRound follows a second round that failed in another way. Some neighbour cannot run
// twice, which must not spare the others.
func (p *Proof) halveSecondRound(x *Experiment) {
	among := x.Trial.Among
	if x.control == nil || len(among) < 2 {
		return
	}
	for _, half := range [][]string{among[:len(among)/2], among[len(among)/2:]} {
		fewer := &Experiment{Trial: x.Trial, checked: true, checkRuns: x.checkRuns, mayFailSoundTest: true, control: x.control}
		fewer.Trial.Among = half
		p.Experiments = append(p.Experiments, fewer)
	}
}
