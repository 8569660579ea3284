package judge

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// probe is the experiment for a process that died with no word of whose fault
// it was: the suspects run one at a time. If none dies again, the failure stays
// TestMain's, and no bystander is blamed.
type probe struct {
	held      *trial.Process
	trial     trial.Trial
	suspects  []string // those not yet tried
	fruitless bool
}

func (j *Judge) beginProbe(t trial.Trial, p *trial.Process) bool {
	listed := func(name string) bool { return j.rules.Excuses(name, nil) }
	if len(p.Suspects) == 0 || j.probe.fruitless || j.rules.Retries == 0 && !slices.ContainsFunc(p.Suspects, listed) {
		return false
	}
	j.probe.held, j.probe.trial, j.probe.suspects = p, t, p.Suspects
	return true
}

func (j *Judge) probeTrial() trial.Trial {
	held := j.probe.trial
	t := trial.Trial{Kind: result.KindAlone, Only: j.probe.suspects[:1], Omit: held.Omit, Seeds: held.Seeds}
	if j.probe.held.Outside.Hung { // a timeout names its own, so one is enough
		t.Only, t.Brief = j.probe.suspects, true
	}
	return t
}

// observeProbe reports whether the probing is over. If the probe found the
// culprit, the process that was held now names it.
func (j *Judge) observeProbe(t trial.Trial, probed *trial.Process) bool {
	p := j.probe.held
	for _, leaf := range trial.Leaves(probed.Cases) {
		if top := testname.Top(leaf.Name); leaf.Detail.Fatal && slices.Contains(t.Only, top) {
			others := slices.DeleteFunc(p.Cases, func(c trial.Case) bool { return testname.Within(c.Name, top) })
			p.Cases, p.Outside, p.Suspects = append(others, byTop(probed.Cases)[top]...), nil, nil
			return true
		}
	}
	j.probe.suspects = j.probe.suspects[len(t.Only):]
	return len(j.probe.suspects) == 0
}

// endProbe takes in the process that was held.
func (j *Judge) endProbe() {
	p := j.probe.held
	j.probe.held, j.probe.fruitless = nil, p.Outside != nil
	j.take(j.probe.trial, p)
}
