package verify

import (
	"slices"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// This file tells what the runs of a Proof have shown beside failures, for those who then
// look for a shortcut or word the result.

// PassesAlone reports whether this code has done so, and nothing has been held against it yet.
func (p *Proof) PassesAlone() bool { return p.NonPass == nil && p.Experiments[0].Clean > 0 }

// Passing returns the plainest trial under which this code has passed.
func (p *Proof) Passing() trial.Trial {
	for _, x := range p.Experiments {
		if x.Clean > 0 && !x.closed && x.Trial.Delay.Pause == 0 && !x.Trial.Pin.Any() {
			return x.Trial
		}
	}
	return p.claim.Past.Alone()
}

// IsSlower reports whether this code's quickest run in the proof was slower than the old
// code's, as it is after a sleep has been made longer.
func (p *Proof) IsSlower() bool {
	const noise = 2 * time.Millisecond
	return p.Proven != nil && p.Proven.quickest > p.Proven.oldQuickest+noise
}

// IsAboutTime reports whether the failure came from being late, or the fix takes time.
func (p *Proof) IsAboutTime() bool {
	isTiming := func(d *result.Diagnosis) bool { return d.Cause == result.CauseTiming }
	if p.IsSlower() || slices.ContainsFunc(p.claim.Past.Diagnoses, isTiming) {
		return true
	}
	return p.Proven != nil && (p.Proven.Trial.Load || p.Proven.Trial.Delay.Pause > 0)
}

// DroppedSubtest returns one that failed in the old code, if this code lacks it and has none
// in its place. Otherwise it returns "".
func (p *Proof) DroppedSubtest() string {
	if len(p.subtests) >= len(p.oldSubtests) {
		return ""
	}
	for _, name := range p.failed {
		if slices.Contains(p.oldSubtests, name) && !slices.Contains(p.subtests, name) {
			return name
		}
	}
	return ""
}

// SkippedNeighbour returns a test that ran first when the old code failed in the proof, and
// that skips in this code. Otherwise it returns "".
func (p *Proof) SkippedNeighbour() string {
	x := p.Proven
	if x == nil {
		return ""
	}
	for _, name := range x.skipped {
		holds := func(neighbour string) bool { return testname.Within(name, neighbour) }
		if slices.ContainsFunc(x.neighbours, holds) && !slices.Contains(x.oldSkipped, name) {
			return name
		}
	}
	return ""
}

// Tried sums up the runs of the old code.
func (p *Proof) Tried() (conditions []string, total stats.Count) {
	for _, x := range p.Experiments {
		total = total.Plus(x.Old)
		if x.Old.Runs > 0 && x.kind != "" && !slices.Contains(conditions, x.kind) {
			conditions = append(conditions, x.kind)
		}
	}
	return conditions, total
}

// CleanRuns counts the passes of this code.
func (p *Proof) CleanRuns() int {
	runs := 0
	for _, x := range p.Experiments {
		runs += x.Clean
	}
	return runs
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func longer(a, b []string) []string {
	if len(b) > len(a) {
		return b
	}
	return a
}
