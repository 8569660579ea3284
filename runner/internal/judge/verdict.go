package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

const raceEvidence = "the race detector reported it, which no later pass could undo"

// tally counts a test's attempts after the first, by kind.
type tally struct {
	runs, failures, passes map[result.Kind]int
}

func count(attempts []result.Attempt) tally {
	t := tally{map[result.Kind]int{}, map[result.Kind]int{}, map[result.Kind]int{}}
	for _, a := range attempts {
		t.runs[a.Kind]++
		switch a.Outcome {
		case result.OutcomeFail:
			t.failures[a.Kind]++
		case result.OutcomePass:
			t.passes[a.Kind]++
		}
	}
	return t
}

// rule gives the verdict of a test or subtest that failed by itself.
func (j *Judge) rule(u *unit, f *Finding, details []*trial.Detail, stopped string) {
	name, n := f.Test.Test, count(f.Attempts)
	passedReplay, passedAlone := n.passes[result.KindReplay] > 0, n.passes[result.KindAlone] > 0
	switch {
	case slices.ContainsFunc(details, func(d *trial.Detail) bool { return d.Race }):
		f.Verdict, f.Cause, f.Evidence = result.Broken, result.CauseRace, raceEvidence
	case u.omits(name):
		j.ruleOmitted(f, n)
	case u.pass != nil && u.verdict == result.Failed:
		f.Verdict, f.Evidence = result.Failed, wroteEvidence(u.wrote)
	case u.pass != nil:
		f.Verdict, f.Evidence = result.Flaky, j.flakyEvidence(u, n)
		if !details[0].Suite {
			f.ListAs = u.pass.nearest(name)
		} else {
			f.Evidence += "; a whole Ginkgo suite is never listed by itself"
		}
	case name != u.name && passedReplay && !failedIn(u.best, name):
		f.Verdict, f.Evidence = result.Flaky, "passed in a replay, though its top-level test did not"
	case u.verdict == result.Broken:
		f.Verdict, f.Evidence = result.Broken, brokenEvidence(n)
		if passedAlone && n.failures[result.KindReplay] > 0 && !details[0].Late {
			f.Cause = result.CauseOrder
		}
	case u.phase != settled || len(u.tries) == 1:
		f.Verdict, f.Evidence = result.Failed, j.unjudged(stopped)
		if u.excused && details[0].Hung {
			f.Evidence = "not rerun: it used up the timeout"
		}
	default:
		f.Verdict, f.Evidence = result.Failed, "it never passed: reruns skipped it, or gave no result"
	}
}

func failedIn(t *try, name string) bool { return t.cases[name].Outcome == result.OutcomeFail }

// ruleOmitted is for an excused subtest that its parent went on without.
func (j *Judge) ruleOmitted(f *Finding, n tally) {
	switch {
	case n.passes[result.KindAlone]+n.passes[result.KindReplay] > 0:
		f.Verdict, f.Evidence = result.Flaky, "passed in a rerun"
	case len(f.Attempts) > 1:
		f.Verdict, f.Evidence = result.Broken, brokenEvidence(n)
	default:
		f.Verdict, f.Evidence = result.Failed, "not rerun"
	}
}

// neverPassed makes a top-level test answer for itself where no subtest's
// verdict accounts for it.
func (j *Judge) neverPassed(u *unit, f *Finding, stopped string) {
	f.Inherited, f.Cause, f.Verdict = false, "", cmp.Or(u.verdict, result.Failed)
	f.Message = "it was not seen to pass, with its failed subtests or without them"
	f.Symptoms, f.Evidence = []string{f.Message}, brokenEvidence(count(f.Attempts))
	if f.Verdict != result.Broken {
		f.Verdict, f.Evidence = result.Failed, j.unjudged(stopped)
	}
}

func (j *Judge) flakyEvidence(u *unit, n tally) string {
	seed := fmt.Sprintf("seed %d", j.rules.Seed)
	if len(u.seeds) > 0 {
		seed = strings.Join(u.seeds, " ")
	}
	switch {
	case u.repeats.failure != nil:
		return fmt.Sprintf("new or changed on this branch, and failed %d of %d extra runs", n.failures[result.KindRepeat], n.runs[result.KindRepeat])
	case u.pass.kind == result.KindAlone && u.excused:
		return "passed alone with " + seed
	case u.checked && !u.gated && u.pass.kind == result.KindReplay:
		return "passed first, failed in another test's replay, and passed in its own with " + seed
	case u.pass.kind == result.KindAlone:
		return "passed alone with " + seed + "; not replayed, so it may depend on its neighbours"
	case u.pass.original:
		return "passed in a replay in the original environment, with " + seed
	case u.passedAlone:
		return "passed alone, and in a replay with " + seed
	}
	return "passed in a replay with " + seed
}

func brokenEvidence(n tally) string {
	var parts []string
	if n.failures[result.KindFirst] > 0 {
		parts = append(parts, "in the first pass")
	}
	if n.failures[result.KindAlone] > 0 {
		parts = append(parts, fmt.Sprintf("%d of %d times alone", n.failures[result.KindAlone], n.runs[result.KindAlone]))
	}
	if n.failures[result.KindReplay] > 0 {
		parts = append(parts, fmt.Sprintf("in %d of %d replays", n.failures[result.KindReplay], n.runs[result.KindReplay]))
	}
	if last := len(parts) - 1; last > 0 {
		parts[last] = "and " + parts[last]
	}
	text := "failed " + strings.Join(parts, ", ")
	if n.passes[result.KindAlone] > 0 {
		text = "passed alone, but " + text
	}
	return text
}

// unjudged says why there was no further trial.
func (j *Judge) unjudged(stopped string) string {
	switch {
	case stopped != "":
		return "not rerun further: " + stopped
	case j.rules.Retries == 0:
		return "not rerun: --retries=0"
	case j.main.refused():
		return "the test binary refused its flags"
	case j.rules.FailFast && j.Blocked():
		return "-failfast stopped at a failure that blocks"
	}
	return "no rerun got that far"
}

func wroteEvidence(paths []string) string {
	const shown = 5
	files := strings.Join(paths[:min(len(paths), shown)], ", ")
	if len(paths) > shown {
		files += fmt.Sprintf(" and %d more files", len(paths)-shown)
	}
	return "it passed only after its failed attempt wrote " + files + "; commit or remove what it wrote"
}

// UnfinishedRepeats returns the changed tests that are still owed extra runs.
func (j *Judge) UnfinishedRepeats() (names []string) {
	for _, u := range j.units {
		if u.phase == wantsRepeats {
			names = append(names, u.name)
		}
	}
	return names
}

// Failed returns the top-level tests that have failed in any process.
func (j *Judge) Failed() []string {
	var names []string
	for _, u := range j.units {
		if slices.ContainsFunc(u.tries, (*try).failed) {
			names = append(names, u.name)
		}
	}
	return names
}
