package judge

import (
	"fmt"
	"slices"

	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// extraRuns follows the ends of the processes in which changed tests passed. A
// leak of theirs shows only there. One that every such run has is not counted:
// a check at exit may well need the whole package to have run.
type extraRuns struct {
	started int
	// like is the trial that the attempts are of, but for its seed.
	like     trial.Trial
	attempts []result.Attempt
	failure  *trial.Detail
	failedIn trial.Trial
	clean    bool
}

func (e *extraRuns) flaked() bool { return e.failure != nil && e.clean }

func (e *extraRuns) observe(t trial.Trial, p *trial.Process) {
	if !slices.Equal(t.Only, e.like.Only) || t.Original != e.like.Original {
		if e.flaked() {
			return
		}
		*e = extraRuns{started: e.started, like: t}
	}
	attempt := result.Attempt{Kind: t.Kind, Outcome: result.OutcomePass, Elapsed: p.Elapsed.Seconds()}
	switch {
	case p.Clean:
		e.clean = true
	case p.Outside != nil && len(p.Cases) > 0: // a failed set-up is not theirs
		e.failure, e.failedIn = p.Outside, t
		attempt.Outcome, attempt.Output = result.OutcomeFail, p.Outside.Output
	default:
		return
	}
	e.attempts = append(e.attempts, attempt)
}

// rule makes f, which is TestMain's, a flake that blocks.
func (e *extraRuns) rule(f *Finding) {
	n := count(e.attempts)
	f.describe([]*trial.Detail{e.failure})
	f.Verdict, f.Changed, f.Attempts, f.Repeat = result.Flaky, true, slices.Concat(f.Attempts, e.attempts), e.failedIn
	f.Evidence = fmt.Sprintf("failed outside every test, in %d of %d extra runs of this branch's tests", n.failures[result.KindRepeat], len(e.attempts))
}
