package judge

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// A test is gated if it skipped, in whole or in part, for want of what a flake
// sets up. It has not had its turn until it has run behind a pass of that flake.

// gatedReplay returns a replay that reaches the tests which may be gated.
func (j *Judge) gatedReplay() (trial.Trial, bool) {
	if j.rules.NoReplay || j.gatedReplays >= j.rules.Retries || len(j.skippedFirst) == 0 || j.Blocked() {
		return trial.Trial{}, false
	}
	var order []string
	for _, c := range j.first.Cases {
		if testname.IsTop(c.Name) && !isBenchmark(c.Name) {
			order = append(order, c.Name)
		}
	}
	t := trial.Trial{Kind: result.KindReplay, Original: j.needsOriginal, Seeds: j.first.Seeds, Omit: j.omissions((*unit).leftOut)}
	for _, u := range j.units {
		if last := j.lastGated(u, order); last >= len(t.Only) {
			t.Only, t.Seeds = order[:last+1], mergeSeeds(t.Seeds, u.seeds)
		}
	}
	j.gatedReplays++
	if t.Only == nil {
		j.gatedReplays = j.rules.Retries // and need not be looked for again
	}
	return t, t.Only != nil && j.rules.Fits(t)
}

// lastGated returns the place of the last test that still waits for u, or -1.
func (j *Judge) lastGated(u *unit, order []string) int {
	if u.pass == nil {
		return -1
	}
	skipped := func(c trial.Case) bool { return c.Outcome == result.OutcomeSkip }
	for i, name := range slices.Backward(order) {
		if name == u.name {
			break
		}
		if j.byName[name] != nil || !slices.ContainsFunc(j.firstCases[name], skipped) || !j.rules.Feeds(u.name, name) {
			continue
		}
		if in := u.passedIn; in == nil || in.Only != nil && !slices.Contains(in.Only, name) {
			return i
		}
	}
	return -1
}

// noteGates remembers which flakes passed in a replay, and reports whether none
// failed there.
func (j *Judge) noteGates(t trial.Trial, cases map[string][]trial.Case) (open bool) {
	open = true
	for _, u := range j.units {
		switch own := cases[u.name]; {
		case t.Kind != result.KindReplay || len(own) == 0:
		case own[0].Outcome == result.OutcomePass:
			u.passedIn = &t
		case own[0].Outcome == result.OutcomeFail && u.pass != nil:
			open = false
		}
	}
	return open
}

// wasGated reports whether what failed in a try had skipped in the first pass.
func (j *Judge) wasGated(t *try) bool {
	return slices.ContainsFunc(t.leaves, func(leaf *trial.Case) bool {
		name := leaf.Name
		for name != "" && !j.skippedFirst[name] {
			name = testname.Parent(name)
		}
		return name != ""
	})
}
