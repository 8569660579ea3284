package judge

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

var isBenchmark = goargs.IsBenchmark

// Next returns the trial to run, cheap ones first, or false if none is needed.
func (j *Judge) Next() (trial.Trial, bool) {
	if j.probe.held != nil {
		return j.probeTrial(), true
	}
	j.targets = nil
	if j.main.refused() || j.Blocked() && (j.rules.Retries == 0 || j.rules.FailFast && !j.judging()) {
		return trial.Trial{}, false
	}
	switch {
	case j.pick(func(u *unit) bool { return u.phase == wantsAlone || u.phase == wantsCheck }):
		return j.alone(result.KindAlone), true
	case j.pick(func(u *unit) bool { return u.wantsNeighbours() && !isBenchmark(u.name) }),
		j.pick((*unit).wantsNeighbours):
		return j.replay(), true
	case j.mainPending():
		return j.cleanReplay(), true
	}
	if t, wanted := j.gatedReplay(); wanted {
		return t, true
	}
	return j.nextRepeat()
}

// judging reports whether a failure still waits for its verdict.
func (j *Judge) judging() bool {
	return slices.ContainsFunc(j.units, (*unit).unjudged)
}

// unjudged reports whether it has a failure that would block if left as it is.
func (u *unit) unjudged() bool {
	return (u.phase == wantsAlone || u.phase == wantsReplay) && !u.excused
}

func (u *unit) wantsNeighbours() bool { return u.phase == wantsResult || u.phase == wantsReplay }

// pick sets the targets: those wanted units that can share a process with the first.
func (j *Judge) pick(wanted func(*unit) bool) bool {
	var seeds []string
	for _, u := range j.units {
		if !wanted(u) || !seedsAgree(seeds, u.seeds) {
			continue
		}
		if len(j.targets) > 0 && u.needs() != j.targets[0].needs() {
			continue
		}
		j.targets, seeds = append(j.targets, u), mergeSeeds(seeds, u.seeds)
	}
	return len(j.targets) > 0
}

func (j *Judge) targetNames() map[string]bool {
	names := map[string]bool{}
	for _, u := range j.targets {
		names[u.name] = true
	}
	return names
}

// needs is what all targets of one process must have in common.
type needs struct {
	benchmark, original, brief bool
	stage                      int
}

func (u *unit) needs() needs {
	return needs{
		benchmark: isBenchmark(u.name), // they run only if no test fails
		original:  u.wantsNeighbours() && u.wantsOriginal() || u.phase == wantsCheck && u.ref.original,
		brief:     (u.phase == wantsAlone && u.alone > 0 || u.phase == wantsCheck) && u.ref.hung(),
		stage:     u.repeats.stage,
	}
}

// forTargets starts a trial with what the targets need.
func (j *Judge) forTargets(kind result.Kind) trial.Trial {
	wanted := j.targets[0].needs()
	t := trial.Trial{Kind: kind, Original: wanted.original, Brief: wanted.brief, Seeds: j.first.Seeds}
	for _, u := range j.targets {
		t.Seeds = mergeSeeds(t.Seeds, u.seeds)
	}
	return t
}

func (j *Judge) alone(kind result.Kind) trial.Trial {
	for {
		t := j.forTargets(kind)
		for _, u := range j.targets {
			t.Only, t.Omit = append(t.Only, u.name), append(t.Omit, u.omit...)
		}
		if len(j.targets) == 1 || j.rules.Fits(t) {
			return t
		}
		j.targets = j.targets[:len(j.targets)/2]
	}
}

func (j *Judge) replay() trial.Trial {
	t := j.forTargets(result.KindReplay)
	// Without retries it only finishes the first pass, and gets no second chance.
	t.Original = t.Original || j.needsOriginal || j.rules.Retries == 0
	t.Omit = j.omissions((*unit).leftOut)
	if t.Only = j.neighbours(); !j.rules.Fits(t) {
		t.Only = nil
	}
	return t
}

// omissions lists the units to leave out, but no target, and all omitted subtests.
func (j *Judge) omissions(leftOut func(*unit) bool) []string {
	isTarget := j.targetNames()
	var omit []string
	for _, u := range j.units {
		if leftOut(u) && !isTarget[u.name] {
			omit = append(omit, u.name)
		} else {
			omit = append(omit, u.omit...)
		}
	}
	return omit
}

// neighbours returns the tests that make the targets' conditions, or nil for all.
func (j *Judge) neighbours() []string {
	if slices.ContainsFunc(j.rules.Selected, isBenchmark) {
		wanted := isBenchmark(j.targets[0].name)
		return slices.DeleteFunc(slices.Clone(j.rules.Selected), func(name string) bool { return isBenchmark(name) != wanted })
	}
	if j.rules.Repeats || j.mainPending() || len(j.first.Wrote) > 0 {
		return nil
	}
	waiting := map[string]bool{}
	for _, u := range j.targets {
		cases := j.firstCases[u.name]
		if cases == nil || cases[0].Outcome == result.OutcomeNone || cases[0].Parallel || len(u.refs) > 0 && u.refs[0].late() {
			return nil
		}
		waiting[u.name] = true
	}
	// What ran after the last of them cannot have been why it failed.
	var earlier []string
	for _, c := range j.first.Cases {
		if !testname.IsTop(c.Name) {
			continue
		}
		if len(waiting) == 0 {
			return earlier
		}
		earlier = append(earlier, c.Name)
		delete(waiting, c.Name)
	}
	return nil
}

// mainPending reports whether the package still has to end cleanly. A check
// that has not failed is not worth a replay once the package is red anyway.
func (j *Judge) mainPending() bool {
	return j.main.pending(&j.rules) && (j.main.failing() || !j.Blocked())
}

func (j *Judge) cleanReplay() trial.Trial {
	t := trial.Trial{Kind: result.KindReplay, Seeds: j.first.Seeds, Omit: j.omissions((*unit).spoilsCleanExit)}
	t.Original = j.needsOriginal || j.main.wantsOriginal(&j.rules)
	return t
}
