package judge

import (
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// maxRounds stops a listed test whose subtests crash under ever new names.
const maxRounds = 8

// wholeExcused reports whether an entry for the top-level test excuses a try,
// and no failure that the entry does not know can be hidden in it. One can be
// behind a subtest that cut the run short, or be a parent's own. Then the
// subtests are excused one by one, and the test has to pass without them.
func (u *unit) wholeExcused(t *try) bool {
	unknown := func(c *trial.Case) bool { return !u.rules.Excuses(u.name, c.Detail.Symptoms) }
	if len(t.leaves) == 0 || slices.ContainsFunc(t.leaves, unknown) {
		return false
	}
	if excusesAll := u.rules.Excuses(u.name, []string{"\x00"}); excusesAll || u.rounds >= maxRounds {
		return true
	}
	for _, c := range t.cases {
		if c.Outcome != result.OutcomeFail {
			continue
		}
		cutShort := c.Name != u.name && (c.Detail.Fatal || u.rules.FailFast && t.kind == result.KindFirst)
		if cutShort || c.Detail.Explicit && unknown(&c) {
			return false
		}
	}
	return true
}

func (u *unit) allExcused(t *try) bool {
	return !slices.ContainsFunc(t.leaves, func(c *trial.Case) bool { return !u.rules.Excuses(c.Name, c.Detail.Symptoms) })
}

// listedAs returns the outermost subtest whose entry excuses a failure, or "".
func (u *unit) listedAs(leaf *trial.Case) string {
	listed := ""
	for name := leaf.Name; name != u.name && u.rules.Excuses(name, leaf.Detail.Symptoms); name = testname.Parent(name) {
		listed = name
	}
	return listed
}

// omitExcused begins a round without the excused subtests that failed, if there
// are new ones. An entry for a subtest excuses its parent only if that passes.
func (u *unit) omitExcused(t *try) bool {
	before := len(u.omit)
	for _, leaf := range t.leaves {
		if name := u.listedAs(leaf); name != "" && !u.omits(name) {
			u.omit = append(u.omit, name)
		}
	}
	if len(u.omit) == before {
		return false
	}
	if !slices.Contains(u.refs, t) {
		u.omitted = append(u.omitted, t)
	}
	u.round, u.phase, u.kills = round{}, wantsResult, 0
	u.rounds++
	return true
}

func (u *unit) omits(name string) bool {
	return slices.ContainsFunc(u.omit, func(omitted string) bool { return testname.Within(name, omitted) })
}

// leftOut reports whether replays for other tests go without this one. Broken
// neighbours are part of the conditions, unless they end the process, or race,
// which fails whoever runs beside them.
func (u *unit) leftOut() bool {
	if u.phase == settled && u.pass == nil && len(u.refs) > 0 {
		return u.kills > 0 || u.best.fatal() || u.best.late() || u.best.raced()
	}
	return u.kills > 1 || u.excused && u.ref.hung()
}

// spoilsCleanExit reports whether a replay that has to end cleanly goes without it.
func (u *unit) spoilsCleanExit() bool {
	listed := len(u.tries) > 0 && u.wholeExcused(u.tries[len(u.tries)-1])
	return u.leftOut() || u.excused || listed || u.spoils > 0 || u.freshSpoils > u.rules.Retries+1 || u.pass == nil && len(u.refs) > 0
}

// unexcusedFirst puts the failure that blocks before any known one, to be shown.
func (u *unit) unexcusedFirst(name string, details []*trial.Detail) []*trial.Detail {
	if len(details) > 1 {
		if i := slices.IndexFunc(details, func(d *trial.Detail) bool { return !u.rules.Excuses(name, d.Symptoms) }); i > 0 {
			details[0], details[i] = details[i], details[0]
		}
	}
	return details
}
