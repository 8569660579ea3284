package judge

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Finding is a notable result, without its package and its place.
type Finding struct {
	result.Test
	// Repeat is the trial most likely to show the failure again.
	Repeat trial.Trial
}

// Results gives the verdicts. stopped says why trials that Next asked for were
// not run, if any were not.
func (j *Judge) Results(stopped string) (plain []result.Plain, notable []Finding) {
	if j.probe.held != nil {
		j.endProbe()
	}
	j.targets, plain = nil, make([]result.Plain, 0, len(j.first.Cases))
	for _, u := range j.units {
		if u.deselected && !slices.ContainsFunc(u.tries, (*try).started) {
			continue
		}
		findings := j.findings(u, stopped)
		notable = append(notable, findings...)
		plain = j.appendOthers(plain, u, findings)
	}
	plain = AppendPlain(plain, j.first.Cases, func(name string) bool { return j.byName[testname.Top(name)] == nil })
	if f, ok := j.mainFinding(stopped); ok {
		notable = append(notable, f)
	}
	for i := range notable {
		notable[i].Changed = notable[i].Changed || slices.Contains(j.rules.Changed, testname.Top(notable[i].Test.Test))
	}
	return plain, notable
}

// AppendPlain adds the wanted cases that passed or skipped. A nil wanted takes all.
func AppendPlain(plain []result.Plain, cases []trial.Case, wanted func(name string) bool) []result.Plain {
	if wanted == nil {
		plain = slices.Grow(plain, len(cases))
	}
	for _, c := range cases {
		if c.Outcome != result.OutcomePass && c.Outcome != result.OutcomeSkip || wanted != nil && !wanted(c.Name) {
			continue
		}
		p := result.Plain{Name: c.Name, Elapsed: c.Elapsed, Skipped: c.Outcome == result.OutcomeSkip}
		if p.Skipped && c.Detail != nil {
			p.Output = c.Detail.Output
		}
		plain = append(plain, p)
	}
	return plain
}

// appendOthers adds the unit's subtests that are no finding: as the first pass
// had them if it saw the test through, and else from the best later try too.
func (j *Judge) appendOthers(plain []result.Plain, u *unit, findings []Finding) []result.Plain {
	taken := map[string]bool{}
	for _, f := range findings {
		taken[f.Test.Test] = true
	}
	var later []trial.Case
	if first := j.firstCases[u.name]; u.best != nil && !slices.EqualFunc(first, u.best.all, sameRun) {
		later = u.best.all
	}
	from := len(plain)
	plain = AppendPlain(plain, j.firstCases[u.name], func(name string) bool { return !taken[name] })
	if len(later) > 0 {
		for _, p := range plain[from:] {
			taken[p.Name] = true
		}
	}
	return AppendPlain(plain, later, func(name string) bool { return !taken[name] })
}

// sameRun reports whether a later case has nothing to add to the first pass's.
func sameRun(first, later trial.Case) bool {
	return first.Name == later.Name && (first.Outcome != result.OutcomeNone || later.Outcome == result.OutcomeNone)
}
