package judge

import (
	"slices"

	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// probe is the experiment for a process that died with no word of whose fault
// it was: the suspects run one at a time. If none dies again, the failure stays
// TestMain's, and no bystander is blamed.
type probe struct {
	held      *trial.Process
	trial     trial.Trial
	fruitless bool
}

func (j *Judge) beginProbe(t trial.Trial, p *trial.Process) bool {
	if len(p.Suspects) == 0 || j.probe.fruitless || j.rules.Retries == 0 {
		return false
	}
	j.probe.held, j.probe.trial = p, t
	return true
}

func (j *Judge) probeTrial() trial.Trial {
	held := j.probe.trial
	t := trial.Trial{Kind: result.KindAlone, Only: j.probe.held.Suspects, Omit: held.Omit, Seeds: held.Seeds, Brief: j.probe.held.Outside.Hung}
	if len(t.Only) > 1 {
		t.Flags = map[string]string{"parallel": "1"}
	}
	return t
}

// endProbe returns the process that was held, with the culprit named if the
// probe, which may be nil, found one.
func (j *Judge) endProbe(probed *trial.Process) (trial.Trial, *trial.Process) {
	p := j.probe.held
	j.probe.held, j.probe.fruitless = nil, true
	if probed == nil {
		return j.probe.trial, p
	}
	for _, leaf := range trial.Leaves(probed.Cases) {
		if top := trial.Top(leaf.Name); leaf.Detail.Fatal && slices.Contains(p.Suspects, top) {
			others := slices.DeleteFunc(p.Cases, func(c trial.Case) bool { return trial.Within(c.Name, top) })
			p.Cases, p.Outside = append(others, byTop(probed.Cases)[top]...), nil
			j.probe.fruitless = false
			break
		}
	}
	return j.probe.trial, p
}
