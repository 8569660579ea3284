package judge

import (
	"slices"

	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// withGated adds the tests that skipped after a target had started. They may
// have skipped because it failed, and a skip costs nothing to repeat.
func (j *Judge) withGated(t trial.Trial) trial.Trial {
	if t.Only == nil || len(j.skippedFirst) == 0 {
		return t
	}
	included := map[string]bool{}
	for _, name := range t.Only {
		included[name] = true
	}
	isTarget := j.targetNames()
	wider, after := t, false
	wider.Only = slices.Clone(t.Only)
	for _, c := range j.first.Cases {
		after = after || isTarget[c.Name]
		skipped := c.Outcome == result.OutcomeSkip && trial.Parent(c.Name) == "" && !isBenchmark(c.Name)
		if skipped && (after || c.Parallel) && !included[c.Name] && j.byName[c.Name] == nil {
			wider.Only = append(wider.Only, c.Name)
		}
	}
	if j.rules.Fits(wider) {
		return wider
	}
	return t
}
