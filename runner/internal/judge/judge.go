// Package judge decides, from a package's attempts so far, which trial comes
// next or what the verdicts are. It is pure.
package judge

import (
	"slices"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Rules are what the judge knows before any rerun.
type Rules struct {
	Retries  int
	NoReplay bool
	Seed     int64
	// Selected are the top-level tests that should get a result.
	Selected []string
	// ChecksAtExit is true if TestMain may fail the package after m.Run.
	ChecksAtExit bool
	// GatesChecks is true if it may skip those checks after a failed test.
	GatesChecks bool
	// Repeats is true under -count and -cpu, where every test runs before
	// every other.
	Repeats bool
	// FailFast is true if the user wants nothing more once something blocks.
	FailFast bool
	// Changed are the tests to run ChangedRuns more times, each time within
	// ChangedTimeout if that is set.
	Changed        []string
	ChangedRuns    int
	ChangedTimeout time.Duration
	// Excuses reports whether an entry excuses a failure with these symptoms.
	Excuses func(test string, symptoms []string) bool
	// Feeds reports whether one test may set a variable that another reads.
	Feeds func(setter, reader string) bool
	// Fits reports whether a trial can be put on a command line.
	Fits func(trial.Trial) bool
}

// Judge follows one package. Call Next and Observe in turn until Next has no
// trial, or until time is up, and then Results.
type Judge struct {
	rules Rules
	first *trial.Process
	// firstCases has the first pass's cases by top-level test.
	firstCases map[string][]trial.Case
	// units are the top-level tests that need more than the first pass said.
	units  []*unit
	byName map[string]*unit
	main   mainState
	// targets are the units that the trial under way is for.
	targets []*unit
	probe   probe
	extra   extraRuns
	// needsOriginal is set once some test has proved to depend on the user's
	// environment, so that a replay in a fresh one is not the same conditions.
	needsOriginal bool
	skippedFirst  map[string]bool
	gatedReplays  int
}

// New starts from the first pass.
func New(rules Rules, first *trial.Process) *Judge {
	j := &Judge{rules: rules, first: first, byName: map[string]*unit{}}
	j.main.needsClean = !first.Clean && !j.optedOut() && (rules.ChecksAtExit || first.Lingered)
	j.Observe(trial.Trial{Kind: result.KindFirst, Original: true}, first)
	return j
}

// optedOut reports whether TestMain left with status 0 before m.Run.
func (j *Judge) optedOut() bool {
	return j.first.ExitedZero && !j.first.Finished && len(j.first.Cases) == 0 && j.first.Outside == nil
}

// Observe takes the process that a trial gave.
func (j *Judge) Observe(t trial.Trial, p *trial.Process) {
	switch {
	case j.probe.held == nil && !j.beginProbe(t, p):
		j.take(t, p)
	case j.probe.held != p && j.observeProbe(t, p):
		j.endProbe()
	}
}

func (j *Judge) take(t trial.Trial, p *trial.Process) {
	cases := byTop(p.Cases)
	doubtful := j.doubts(t, p)
	if t.Kind == result.KindFirst {
		j.observeFirst(t, p, cases)
	} else {
		j.observeRerun(t, p, cases, doubtful)
	}
	if t.Kind == result.KindRepeat {
		j.extra.observe(t, p)
	}
	if !doubtful || !p.Clean {
		j.main.observe(t, p)
	}
}

// doubts reports whether a fresh replay may not have had the first pass's
// conditions: a test that did not skip there skips here, or one that passed
// there fails here for the first time. It may be the polluter, or the leak. So
// no pass counts until a replay is faithful, or in the user's own environment.
func (j *Judge) doubts(t trial.Trial, p *trial.Process) bool {
	if t.Kind != result.KindReplay || t.Original {
		return false
	}
	doubtful := false
	for _, c := range p.Cases {
		switch {
		case c.Outcome == result.OutcomeSkip && !j.skippedFirst[c.Name]:
			j.needsOriginal, doubtful = true, true
		case c.Outcome == result.OutcomeFail && j.byName[c.Name] == nil && j.firstCases[c.Name] != nil:
			doubtful = true
		}
	}
	return doubtful
}

func (j *Judge) observeFirst(t trial.Trial, p *trial.Process, cases map[string][]trial.Case) {
	j.firstCases, j.skippedFirst = cases, map[string]bool{}
	for _, c := range p.Cases {
		if c.Outcome == result.OutcomeSkip {
			j.skippedFirst[c.Name] = true
		}
		if testname.IsTop(c.Name) && (c.Outcome == result.OutcomeFail || c.Outcome == result.OutcomeNone) {
			u := j.unit(c.Name)
			if try := u.record(t, p, cases[c.Name]); try.failed() {
				u.begin(try)
			}
		}
	}
	if j.optedOut() {
		return
	}
	failed := len(j.units) > 0
	for _, name := range j.rules.Selected {
		// In a process that finished, a test without a result was left out by
		// TestMain. Benchmarks, though, are dropped after any failure.
		if cases[name] == nil && (!p.Finished || failed && isBenchmark(name)) {
			j.unit(name)
		}
	}
}

func (j *Judge) observeRerun(t trial.Trial, p *trial.Process, cases map[string][]trial.Case, doubtful bool) {
	// A process that some test ended, or that a failure kept from its
	// benchmarks, says nothing of the tests that it did not reach. Each such
	// test counts against its own limit, so this cannot go on for ever.
	excusable := slices.ContainsFunc(p.Cases, func(c trial.Case) bool {
		return c.Outcome == result.OutcomeFail && c.Detail.Fatal && !slices.Contains(t.Omit, testname.Top(c.Name))
	})
	isTarget, gatesOpen := j.targetNames(), j.noteGates(t, cases)
	for _, u := range j.targets {
		try := u.record(t, p, cases[u.name])
		try.gatesOpen = gatesOpen
		// A name that never ran before may stand in for one that needs the real home.
		strangeName := try.stoodIn && t.Kind == result.KindReplay && !t.Original
		switch {
		case (doubtful || strangeName) && !try.failed() && try.outcome != result.OutcomeNone:
			u.hold(try)
		case try.outcome != result.OutcomeNone || !excusable:
			u.observe(try)
		}
		j.needsOriginal = j.needsOriginal || strangeName || u.needsRealEnv
		u.release()
	}
	for _, c := range p.Cases {
		if !testname.IsTop(c.Name) || isTarget[c.Name] {
			continue
		}
		if u := j.byName[c.Name]; c.Outcome == result.OutcomeFail || u == nil && j.firstCases[c.Name] == nil {
			j.observeNeighbour(t, p, cases[c.Name])
		}
	}
}

// observeNeighbour takes the result of a test that the trial was not for.
func (j *Judge) observeNeighbour(t trial.Trial, p *trial.Process, cases []trial.Case) {
	name := testname.Top(cases[0].Name)
	known := j.byName[name] != nil
	u := j.unit(name)
	if !known && j.firstCases[name] != nil {
		u.phase, u.verdict = settled, result.Pass
	}
	try := u.record(t, p, cases)
	defer u.release()
	if u.phase == wantsResult && t.Kind == result.KindReplay {
		u.observe(try)
		return
	}
	u.gated = u.gated || !known && j.wasGated(try)
	u.observeAside(try, j.firstCases[name])
	j.needsOriginal = j.needsOriginal || u.verdict == result.Pass && u.phase == settled && !t.Original && !try.seeded
}

func (j *Judge) unit(name string) *unit {
	u := j.byName[name]
	if u == nil {
		u = &unit{name: name, rules: &j.rules}
		j.units, j.byName[name] = append(j.units, u), u
	}
	return u
}

// Blocked reports whether some verdict blocks whatever else happens.
func (j *Judge) Blocked() bool {
	return slices.ContainsFunc(j.units, (*unit).blocks) || j.main.blocks(&j.rules)
}

// byTop groups cases by their top-level test, which comes first in its group.
// Without parallel tests each group is a piece of the given slice.
func byTop(cases []trial.Case) map[string][]trial.Case {
	groups := map[string][]trial.Case{}
	for len(cases) > 0 {
		top, n := testname.Top(cases[0].Name), 1
		for n < len(cases) && testname.Within(cases[n].Name, top) {
			n++
		}
		if earlier := groups[top]; earlier != nil {
			groups[top] = append(earlier, cases[:n]...)
		} else if cases[0].Name == top {
			groups[top] = cases[:n:n]
		}
		cases = cases[n:]
	}
	return groups
}
