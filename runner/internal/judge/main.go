package judge

import (
	"fmt"
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// mainState follows what happens outside every test. Only a full replay can
// clear such a failure, since a narrower run may not meet its cause.
type mainState struct {
	// needsClean is true until the package has ended cleanly, if it has to.
	needsClean bool
	// cleanWithout are the tests that its clean end left out.
	cleanWithout []string
	attempts     []result.Attempt
	// failures are those since it was last cleared, and past those before.
	failures, past []mainFailure
	replays        int
	// wrote has the files that a failure left, and its pass did not write again.
	wrote []string
	// strange is true if a fresh environment may be why it did not end cleanly.
	strange, triedRealEnv bool
}

type mainFailure struct {
	*trial.Detail
	original bool
	inSetUp  bool
	wrote    []string
}

func (m *mainState) observe(t trial.Trial, p *trial.Process) {
	if t.Only != nil && (p.Outside == nil || !p.Outside.Race) {
		return
	}
	attempt := result.Attempt{Kind: t.Kind, Outcome: result.OutcomePass, Elapsed: p.Elapsed.Seconds()}
	m.triedRealEnv = m.triedRealEnv || t.Original && t.Kind != result.KindFirst
	switch {
	case p.Outside != nil:
		m.fail(t, p)
		attempt.Outcome, attempt.Output = result.OutcomeFail, p.Outside.Output
	case m.raced():
		return
	case p.Clean:
		m.needsClean, m.cleanWithout = false, t.Omit
		m.clear(t, p)
	case m.failing() && len(p.Cases) > 0 && !slices.ContainsFunc(m.failures, func(f mainFailure) bool { return !f.inSetUp }):
		m.clear(t, p)
	default:
		m.spoiled(t, p)
		return
	}
	m.attempts = append(m.attempts, attempt)
}

func (m *mainState) fail(t trial.Trial, p *trial.Process) {
	if t.Kind != result.KindFirst {
		m.replays++
		same := m.failing() && m.failures[0].original && slices.Equal(m.failures[0].Symptoms, p.Outside.Symptoms)
		m.strange = m.strange || !same
	}
	failure := mainFailure{Detail: p.Outside, original: t.Original, inSetUp: len(p.Cases) == 0}
	for _, file := range p.Wrote {
		failure.wrote = append(failure.wrote, file.Path)
	}
	m.failures = append(m.failures, failure)
}

// clear forgets the failures that only a fresh environment had.
func (m *mainState) clear(t trial.Trial, p *trial.Process) {
	for _, f := range m.failures {
		m.wrote = append(m.wrote, notRewritten(f.wrote, p.Wrote)...)
	}
	m.past = append(m.past, slices.DeleteFunc(m.failures, func(f mainFailure) bool { return t.Original && !f.original })...)
	m.failures = nil
}

// spoiled takes a replay that was not clean for some other reason. A test that
// failed in it will be left out in the end, so that costs no retry.
func (m *mainState) spoiled(t trial.Trial, p *trial.Process) {
	if t.Kind == result.KindFirst {
		return
	}
	if !slices.ContainsFunc(p.Cases, func(c trial.Case) bool {
		return c.Outcome == result.OutcomeFail && !slices.Contains(t.Omit, testname.Top(c.Name))
	}) {
		m.replays++
		m.strange = true
	}
}

func (m *mainState) failing() bool { return len(m.failures) > 0 }
func (m *mainState) refused() bool {
	return m.failing() && m.failures[0].Refused && m.failures[0].original
}

func (m *mainState) raced() bool {
	return slices.ContainsFunc(m.failures, func(f mainFailure) bool { return f.Race })
}

func (m *mainState) exhausted(rules *Rules) bool {
	limit := rules.Retries
	switch {
	case m.raced() || m.refused() || m.failing() && limit == 0 && m.failures[0].original:
		return true
	case m.failing() && m.failures[0].Hung && rules.Excuses(result.TestMain, m.failures[0].Symptoms):
		return true
	case limit == 0 || m.failing() && m.failures[len(m.failures)-1].Hung:
		limit = 1
	}
	return m.replays >= limit && (!m.strange || m.triedRealEnv)
}

func (m *mainState) pending(rules *Rules) bool {
	return (m.needsClean || m.failing()) && !m.exhausted(rules)
}

func (m *mainState) wantsOriginal(rules *Rules) bool {
	return m.strange && !m.triedRealEnv && (m.replays >= rules.Retries-1 || m.failing() && m.failures[len(m.failures)-1].Hung)
}

func (m *mainState) blocks(rules *Rules) bool {
	return m.failing() && m.exhausted(rules) && !rules.Excuses(result.TestMain, symptomsOf(m.decisive()))
}

// decisive returns the failures that its verdict is about.
func (m *mainState) decisive() []*trial.Detail {
	failures := m.past
	if m.failing() {
		failures = m.failures
		if m.triedRealEnv && !m.raced() && slices.ContainsFunc(failures[1:], func(f mainFailure) bool { return f.original }) {
			failures = slices.DeleteFunc(slices.Clone(failures), func(f mainFailure) bool { return !f.original })
		}
	}
	var details []*trial.Detail
	for _, f := range failures {
		details = append(details, f.Detail)
	}
	return details
}

// mainFinding returns TestMain's result, if it has one.
func (j *Judge) mainFinding(stopped string) (Finding, bool) {
	m := &j.main
	f := Finding{Test: result.Test{TestID: result.TestID{Test: result.TestMain}, Attempts: m.attempts}}
	f.describe(m.decisive())
	f.Repeat = trial.Trial{Seeds: j.first.Seeds, Omit: j.omissions((*unit).spoilsCleanExit)}
	switch {
	case j.optedOut():
		f.Verdict, f.Evidence = result.Skip, "TestMain exited with status 0 before m.Run, so no test ran"
		f.Attempts = []result.Attempt{{Kind: result.KindFirst, Outcome: result.OutcomeSkip, Output: f.Evidence + "\n"}}
	case m.raced():
		f.Verdict, f.Cause, f.Evidence = result.Broken, result.CauseRace, raceEvidence
	case m.refused():
		f.Verdict, f.Evidence = result.Broken, "the test binary refused its flags; is one mistyped, or defined by other packages only?"
	case len(m.failures) > 1 && m.exhausted(&j.rules):
		f.Verdict, f.Evidence = result.Broken, fmt.Sprintf("failed outside every test, in %d full runs", len(m.failures))
	case m.failing():
		f.Verdict, f.Evidence = result.Failed, "failed outside every test; "+j.unjudged(stopped)
	case m.needsClean && !j.Blocked() && !slices.ContainsFunc(j.units, (*unit).unjudged):
		f.Verdict, f.Evidence = result.Unrun, "a check after m.Run may have been hidden, and the package never ended cleanly; "+j.unjudged(stopped)
	case j.unchecked() != "":
		f.Verdict = result.Unrun
		f.Evidence = "a failure may have hidden the check after m.Run, and no replay can make up for it: " + j.unchecked() + " fails when run again"
	case len(m.past) > 0 && len(m.wrote) > 0:
		f.Verdict, f.Evidence = result.Failed, wroteEvidence(m.wrote)
	case j.extra.flaked():
		j.extra.rule(&f)
	case len(m.past) > 0:
		f.Verdict, f.ListAs, f.Evidence = result.Flaky, result.TestMain, "failed outside every test, and not in a full replay"
	case !j.first.Clean && len(j.units) == 0 && len(m.attempts) == 0:
		f.Verdict, f.Evidence = result.Unrun, "the package did not end cleanly, and no test accounts for that; "+j.unjudged(stopped)
	default:
		return f, false
	}
	return f, true
}

// unchecked names a test that passed first and cannot run twice, so that no
// check at exit has seen what it leaves behind.
func (j *Judge) unchecked() string {
	for _, name := range j.main.cleanWithout {
		if u := j.byName[name]; j.rules.GatesChecks && u != nil && u.verdict == result.Pass && u.pass == nil && !u.gated {
			return name
		}
	}
	return ""
}
