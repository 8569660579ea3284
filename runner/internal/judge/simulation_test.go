package judge

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// nature is how a simulated test behaves.
type nature string

const (
	sound     nature = "sound"
	flaky     nature = "flaky" // fails its first run only
	broken    nature = "broken"
	polluter  nature = "polluter"
	victim    nature = "victim"    // fails after a polluter
	homebody  nature = "homebody"  // fails in a fresh environment
	quitter   nature = "quitter"   // fails once, then skips
	leaker    nature = "leaker"    // passes, and fails TestMain's check
	erratic   nature = "erratic"   // fails by a pattern of its own
	homesick  nature = "homesick"  // skips in a fresh environment, else fails
	subBroken nature = "subBroken" // its subtest "a" always fails
	subFlaky  nature = "subFlaky"
	subAndOwn nature = "subAndOwn" // "a" always fails, and so does the parent
)

var natures = []nature{sound, sound, flaky, broken, polluter, victim, homebody, quitter, leaker, erratic, homesick, subBroken, subFlaky, subAndOwn}

type simTest struct {
	Name    string
	Nature  nature
	Crashes bool // a failure ends the process
	Silent  bool // and the evidence does not say whose fault that was
	Listed  bool // for those with subtests, the entry is for "a"
	Pattern uint
	runs    int
}

type simSuite struct {
	Tests        []*simTest
	SetUpFlakes  bool
	ChecksAtExit bool
	processes    int
	// passed has the names that have passed in some process.
	passed map[string]bool
}

func drawSuite(t *rapid.T, natures []nature) *simSuite {
	s := &simSuite{SetUpFlakes: rapid.IntRange(0, 7).Draw(t, "setUp") == 7, passed: map[string]bool{}}
	for i := range rapid.IntRange(1, 7).Draw(t, "size") {
		test := &simTest{
			Name: fmt.Sprintf("Test%c", 'A'+i), Nature: rapid.SampledFrom(natures).Draw(t, "nature"),
			Crashes: rapid.IntRange(0, 3).Draw(t, "crashes") == 3, Silent: rapid.IntRange(0, 3).Draw(t, "silent") == 3,
			Listed: rapid.IntRange(0, 2).Draw(t, "listed") == 2, Pattern: rapid.Uint().Draw(t, "pattern"),
		}
		s.ChecksAtExit = s.ChecksAtExit || test.Nature == leaker
		s.Tests = append(s.Tests, test)
	}
	return s
}

func (t *simTest) hasSubtest() bool {
	return t.Nature == subBroken || t.Nature == subFlaky || t.Nature == subAndOwn
}

func (t *simTest) entry() string {
	if t.hasSubtest() {
		return t.Name + "/a"
	}
	return t.Name
}

func failure(name, symptom string, fatal bool) trial.Case {
	return trial.Case{Name: name, Outcome: result.OutcomeFail, Detail: &trial.Detail{Symptoms: []string{symptom}, Fatal: fatal}}
}

func (t *simTest) run(in trial.Trial, polluted bool) []trial.Case {
	t.runs++
	top := trial.Case{Name: t.Name, Outcome: result.OutcomePass}
	if t.hasSubtest() {
		return t.runTree(top, slices.Contains(in.Omit, t.entry()))
	}
	fails := map[nature]bool{
		flaky: t.runs == 1, broken: true, victim: polluted, homebody: !in.Original, quitter: t.runs == 1,
		erratic: t.Pattern>>(t.runs%32)&1 == 1, homesick: in.Original,
	}[t.Nature]
	switch {
	case fails:
		top = failure(t.Name, string(t.Nature), t.Crashes)
	case t.Nature == quitter || t.Nature == homesick:
		top.Outcome = result.OutcomeSkip
	}
	return []trial.Case{top}
}

func (t *simTest) runTree(top trial.Case, omitted bool) []trial.Case {
	if t.Nature == subAndOwn {
		top = failure(t.Name, "own", false)
	}
	switch {
	case omitted:
		return []trial.Case{top}
	case t.Nature == subFlaky && t.runs > 1:
		return []trial.Case{top, {Name: t.entry(), Outcome: result.OutcomePass}}
	}
	return []trial.Case{failure(t.Name, "", false), failure(t.entry(), "subtest", t.Crashes)}
}

// run is the simulated side of the trial seam.
func (s *simSuite) run(in trial.Trial) *trial.Process {
	p := &trial.Process{}
	if s.processes++; s.SetUpFlakes && s.processes == 1 {
		p.Outside = &trial.Detail{Symptoms: []string{"set-up"}}
		return p
	}
	polluted, leaked, failed := false, false, false
	for _, test := range s.Tests {
		if in.Only != nil && !slices.Contains(in.Only, test.Name) || slices.Contains(in.Omit, test.Name) {
			continue
		}
		cases := test.run(in, polluted)
		polluted, leaked = polluted || test.Nature == polluter, leaked || test.Nature == leaker
		failed = failed || cases[0].Outcome == result.OutcomeFail
		last := cases[len(cases)-1]
		died := last.Detail != nil && last.Detail.Fatal
		if died && test.Silent && len(p.Cases) > 0 {
			cases = []trial.Case{{Name: test.Name, Outcome: result.OutcomeNone}}
			p.Outside, p.Suspects = last.Detail, []string{test.Name}
		}
		for _, c := range cases {
			s.passed[c.Name] = s.passed[c.Name] || c.Outcome == result.OutcomePass
		}
		if p.Cases = append(p.Cases, cases...); died {
			return p
		}
	}
	if leaked && !failed {
		p.Outside = &trial.Detail{Symptoms: []string{"leak"}}
	}
	p.Finished, p.Clean = true, !failed && !leaked
	p.ExitedZero = p.Clean
	return p
}

// trulyRed reports whether the suite has a real fault that no entry excuses.
func (s *simSuite) trulyRed() bool {
	polluted := false
	for _, test := range s.Tests {
		always := slices.Contains([]nature{broken, homesick, subBroken}, test.Nature) || test.Nature == victim && polluted
		if always && !test.Listed || test.Nature == subAndOwn || test.Nature == leaker {
			return true
		}
		polluted = polluted || test.Nature == polluter
	}
	return false
}
