package judge

import (
	"cmp"
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// failures returns the failed tries that the unit's verdict is about.
func (u *unit) failures() []*try {
	failures := slices.Concat(u.refs, u.omitted)
	if u.pass == nil {
		if u.best != nil && u.best.failed() && !slices.Contains(failures, u.best) {
			failures = append(failures, u.best)
		}
		return failures
	}
	// What failed only in a fresh environment, and passed only in the real one, is
	// no flake.
	return slices.DeleteFunc(failures, func(t *try) bool {
		return u.pass.original && !t.original && !u.passedAlone && !u.omitsAny(t)
	})
}

func (u *unit) omitsAny(t *try) bool {
	return slices.ContainsFunc(t.leaves, func(c *trial.Case) bool { return u.omits(c.Name) })
}

func (j *Judge) findings(u *unit, stopped string) []Finding {
	if u.phase == wantsCheck { // time ran out with its failure unexplained
		u.verdict = ""
		u.begin(u.ref)
	}
	if u.verdict == result.Pass || len(u.refs) == 0 {
		return []Finding{j.unfailed(u, stopped)}
	}
	names, own := j.failedNames(u)
	findings := make([]Finding, len(names))
	repeat := j.repeatTrial(u)
	below := map[string]*Finding{} // the worst finding under each name
	explained := u.pass != nil
	for i, name := range slices.Backward(names) { // subtests before their parents
		f := &findings[i]
		f.Test.Test, f.Attempts, f.Repeat, f.Seeds = name, u.attempts(name), repeat, u.seeds
		if f.describe(u.unexcusedFirst(name, own[name])); own[name] != nil {
			j.rule(u, f, own[name], stopped)
			explained = explained || f.Verdict != result.Flaky && (u.excused || !u.rules.Excuses(name, f.Symptoms))
		} else {
			f.inherit(below[name])
		}
		if name == u.name && !explained && f.Inherited {
			j.neverPassed(u, f, stopped)
		}
		for parent := testname.Parent(name); parent != ""; parent = testname.Parent(parent) {
			if worst := below[parent]; worst == nil || worst.Verdict == result.Flaky {
				below[parent] = f
			}
		}
	}
	return findings
}

// failedNames returns what failed, parents first, and each name's own failures.
func (j *Judge) failedNames(u *unit) ([]string, map[string][]*trial.Detail) {
	own, failed := map[string][]*trial.Detail{}, map[string]bool{u.name: true}
	names := []string{u.name}
	passedFirst := map[string]bool{}
	for _, c := range j.firstCases[u.name] {
		if c.Outcome == result.OutcomePass && u.watched[c.Name] {
			passedFirst[c.Name] = true
		}
	}
	for _, t := range u.failures() {
		for _, leaf := range t.leaves {
			// A subtest that fails only in a later, fresh try is beside the point.
			aside := !slices.Contains(u.refs, t) && !t.original && passedFirst[leaf.Name]
			if aside && !u.excused && !u.omits(leaf.Name) {
				continue
			}
			own[leaf.Name] = append(own[leaf.Name], leaf.Detail)
			from := len(names)
			for name := leaf.Name; !failed[name]; name = testname.Parent(name) {
				if _, ran := t.cases[name]; ran {
					names = append(names, name)
				}
				failed[name] = true
			}
			slices.Reverse(names[from:])
		}
	}
	return names, own
}

func (f *Finding) inherit(worst *Finding) {
	f.Inherited, f.Verdict = true, result.Failed
	if worst != nil {
		f.Verdict, f.Cause = worst.Verdict, worst.Cause
	}
}

func (f *Finding) describe(details []*trial.Detail) {
	if len(details) > 0 {
		f.Message, f.FailedAt, f.Symptoms = details[0].Headline, details[0].At, symptomsOf(details)
	}
}

func symptomsOf(details []*trial.Detail) []string {
	var symptoms []string
	for _, d := range details {
		for _, symptom := range d.Symptoms {
			if !slices.Contains(symptoms, symptom) {
				symptoms = append(symptoms, symptom)
			}
		}
	}
	return symptoms
}

func (u *unit) attempts(name string) []result.Attempt {
	attempts := []result.Attempt{}
	for _, t := range u.tries {
		c, ran := t.cases[name]
		if !ran {
			continue
		}
		attempt := result.Attempt{Kind: t.kind, Outcome: c.Outcome, Elapsed: c.Elapsed}
		if c.Detail != nil {
			attempt.Output = c.Detail.Output
		}
		attempts = append(attempts, attempt)
	}
	return attempts
}

// unfailed is the result of a unit with no failure that counts.
func (j *Judge) unfailed(u *unit, stopped string) Finding {
	f := Finding{Test: result.Test{TestID: result.TestID{Test: u.name}, Verdict: cmp.Or(u.verdict, result.Unrun)}}
	f.Attempts = u.attempts(u.name)
	first := j.firstCases[u.name]
	if first != nil && (len(u.tries) == 0 || u.tries[0].kind != result.KindFirst) {
		f.Attempts = slices.Insert(f.Attempts, 0, result.Attempt{Kind: result.KindFirst, Outcome: first[0].Outcome, Elapsed: first[0].Elapsed})
	}
	switch {
	case f.Verdict == result.Unrun:
		f.Verdict, f.Evidence = result.Unrun, "cut off before it gave a result; "+j.unjudged(stopped)
		f.Repeat = trial.Trial{Only: []string{u.name}}
	case u.gated:
		if first[0].Outcome == result.OutcomeSkip { // and not only a subtest of it
			f.Verdict = result.Skip
		}
	case u.checked && u.pass == nil:
		f.Evidence = "it passed in the first pass; it fails when run again, even alone, which is not counted"
	case u.best != nil && u.best.outcome == result.OutcomeSkip, u.best == nil && first != nil && first[0].Outcome == result.OutcomeSkip:
		f.Verdict = result.Skip
	}
	return f
}

// repeatTrial has the neighbours only where the test was seen to depend on them.
func (j *Judge) repeatTrial(u *unit) trial.Trial {
	t := trial.Trial{Seeds: mergeSeeds(j.first.Seeds, u.seeds), Only: []string{u.name}}
	if f := u.repeats.failure; f != nil && u.verdict == result.Flaky {
		t.Only, t.RunSeed = f.only, f.runSeed
		return t
	}
	needsThem := u.pass == nil && u.passedAlone || u.pass != nil && !u.passedAlone && len(u.strange) > 0 || u.refs[0].late() || u.gated
	if needsThem {
		t.Only = nil
		t.Omit = slices.DeleteFunc(j.omissions((*unit).leftOut), func(name string) bool { return testname.Within(name, u.name) })
	}
	return t
}
