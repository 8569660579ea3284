package judge

import (
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// observeAside takes a failure in a trial that was for other tests.
func (u *unit) observeAside(t *try, first []trial.Case) {
	if t.original {
		u.spoils++
	} else {
		u.freshSpoils++
	}
	if t.fatal() {
		u.kills++
	}
	switch {
	case t.raced() && (u.best == nil || !u.best.raced() || !t.repeats(u.best)):
		u.pass = nil
		u.begin(t)
	case u.verdict != result.Pass || u.phase != settled || u.checked || !t.failed() || t.seeded || u.rules.Retries == 0:
	case u.gated || t.late() || first != nil && t.cases[u.name].Repeats > first[0].Repeats:
		// The first pass did not get to the part that fails, so its result is void.
		u.verdict, u.checked = "", true
		u.begin(t)
	default:
		u.phase, u.round, u.checked = wantsCheck, round{ref: t}, true
	}
}

// observeCheck takes the run alone of a test that passed first and then failed
// in a replay. If it can pass, that failure is judged like any other. If not, it
// needs the user's environment or cannot run twice, and the failure was ours.
func (u *unit) observeCheck(t *try) {
	if t.outcome != result.OutcomePass {
		u.phase, u.needsRealEnv = settled, !t.original
		return
	}
	u.verdict, u.wrote = "", nil
	u.begin(u.ref)
	if u.phase == wantsAlone {
		u.observeAlone(t)
	}
}
