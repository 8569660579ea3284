package judge

import (
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// A changed test is repeated alone, which is cheap. One that keeps failing
// there may need its neighbours or the user's home, so it moves on a stage.
const (
	stageAlone = iota
	stageNeighbours
	stageOriginal

	failuresPerStage = 3
)

// repeats counts a changed test's extra runs in its present stage.
type repeats struct {
	begun          bool
	stage          int
	passes, misses int
	failure, pass  *try
}

// nextRepeat gives each run another seed, as the pull requests to come will.
func (j *Judge) nextRepeat() (trial.Trial, bool) {
	t, wanted := j.repeatSelection()
	if !wanted {
		return t, false
	}
	j.extra.started++
	t.RunSeed = j.rules.Seed + int64(j.extra.started)
	if j.rules.ChangedTimeout > 0 {
		t.Flags = map[string]string{"timeout": j.rules.ChangedTimeout.String()}
	}
	return t, true
}

func (j *Judge) repeatSelection() (trial.Trial, bool) {
	for _, name := range j.rules.Changed {
		if cases := j.firstCases[name]; j.byName[name] == nil && cases != nil && cases[0].Outcome == result.OutcomePass {
			u := j.unit(name)
			u.phase, u.verdict = settled, result.Pass
		}
		if u := j.byName[name]; u != nil && u.verdict == result.Pass && !u.repeats.begun {
			u.phase, u.repeats.begun = wantsRepeats, true
		}
	}
	if !j.pick(func(u *unit) bool { return u.phase == wantsRepeats }) {
		return trial.Trial{}, false
	}
	if j.targets[0].repeats.stage == stageAlone {
		return j.alone(result.KindRepeat), true
	}
	t := j.replay()
	t.Kind, t.Original = result.KindRepeat, j.targets[0].repeats.stage == stageOriginal
	if t.Only == nil {
		t.Only = j.rules.Selected // not a replay that TestMain's verdict rests on
	}
	return t, true
}

func (u *unit) observeRepeat(t *try) {
	r := &u.repeats
	switch {
	case t.outcome == result.OutcomePass:
		r.passes, r.pass = r.passes+1, t
	case t.failed() && r.failure == nil:
		r.failure = t
		fallthrough
	default:
		r.misses++
	}
	switch {
	case r.failure != nil && (r.pass != nil || r.stage == stageOriginal):
		// In the last stage the first pass is the pass under the same conditions.
		u.phase, u.verdict, u.pass = settled, result.Flaky, r.pass
		u.ref, u.refs, u.seeds = r.failure, append(u.refs, r.failure), r.failure.seeds
		if u.pass == nil {
			u.pass = t
		}
	case r.passes >= u.rules.ChangedRuns || r.misses >= failuresPerStage && r.stage == stageOriginal:
		u.phase = settled
	case r.misses >= failuresPerStage:
		*r = repeats{begun: true, stage: r.stage + 1}
	}
}
