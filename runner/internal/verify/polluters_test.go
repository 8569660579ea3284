package verify

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/fault"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// suite has the faults that each test or subtest catches, parted by spaces.
type suite map[string]string

func (s suite) tops() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return !testname.IsTop(name) })
}

// pollutedTest is one test of a package whose victim, in the old code, fails after all the polluters.
type pollutedTest struct {
	name, victim string
	old, now     suite
	polluters    []string
}

func (p pollutedTest) Faults(Version) ([]fault.Fault, error) {
	return faultyCode{ThisTest: catching()}.Faults(ThisTest)
}

func (p pollutedTest) Run(v Version, t trial.Trial) (Run, error) {
	tests := p.old
	if v == ThisTest {
		tests = p.now
	}
	isPolluted := func(t trial.Trial) bool {
		isLeftOut := func(name string) bool { return !t.Runs(name) && !t.Runs(testname.Top(name)) }
		return v == OldCode && p.name == p.victim && t.Shuffle%2 == 1 && !slices.ContainsFunc(p.polluters, isLeftOut)
	}
	r, err := faultyCode{v: catching(strings.Fields(tests[p.name])...).or("listed", isPolluted)}.Run(v, t)
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		if name != p.name && testname.Within(name, p.name) {
			r.Subtests = append(r.Subtests, name)
		}
	}
	return r, err
}

func TestAPolluterHasToStayATest(t *testing.T) {
	plain := suite{"P": "a b", "Other": "c", "V": "c"}
	table := suite{"T": "a b c", "T/p": "a b", "T/other": "c", "T/v": "c"}
	for _, c := range []struct {
		name      string
		old, now  suite
		victim    string
		polluters string
		want      string
	}{
		{"mended", plain, plain, "V", "P", ""},
		{"it leaves the setter alone", plain, suite{"P": "b", "V": ""}, "V", "P", ""},
		{"it never checked anything", suite{"P": "", "V": ""}, suite{"P": "", "V": ""}, "V", "P", ""},
		{"emptied", plain, suite{"P": "", "V": ""}, "V", "P", "P misses a"},
		{"deleted", plain, suite{"Other": "c", "V": "c"}, "V", "P", "P is gone"},
		{"renamed", plain, suite{"Q": "a b", "V": "c"}, "V", "P", ""},
		{"folded into another", plain, suite{"Other": "a b c", "V": "c"}, "V", "P", ""},
		{"folded into the victim", plain, suite{"Other": "c", "V": "a b c"}, "V", "P", ""},
		{"deleted beside a new test", plain, suite{"New": "c", "V": "c"}, "V", "P", "P is gone"},
		{"deleted beside its like", suite{"P": "a", "Q": "a", "V": ""}, suite{"Q": "a", "V": ""}, "V", "P", "P is gone"},
		{"two together, one deleted", plain, suite{"P": "a b", "V": ""}, "V", "P Other", "Other is gone"},
		{"moved away", suite{"Moved": "a", "V": ""}, suite{"V": ""}, "V", "Moved", ""},
		{"a sibling mended", table, table, "T/v", "T/p", ""},
		{"a sibling renamed", table, suite{"T": "a b c", "T/q": "a b", "T/v": "c"}, "T/v", "T/p", ""},
		{"a sibling deleted", table, suite{"T": "a b c", "T/other": "a b", "T/v": "c"}, "T/v", "T/p", "T/p is gone"},
		{"a sibling emptied", table, suite{"T": "c", "T/p": "", "T/v": "c"}, "T/v", "T/p", "T/p misses a"},
		{"another's subtest deleted", table, suite{"T": "c", "T/other": "c"}, "V", "T/p", "T/p is gone"},
	} {
		p := NewProof(Claim{Past: Past{Test: c.victim}, Symptoms: []string{"listed"}})
		p.Proven = &Experiment{Trial: trial.Trial{Everyone: true}, Old: stats.Count{Runs: 16, Failures: 8}}
		loss, err := p.FindLostPolluter(PolluterQuestion{
			ExecutorFor: func(name string) Executor {
				return pollutedTest{name: name, victim: c.victim, old: c.old, now: c.now, polluters: strings.Fields(c.polluters)}
			},
			Touched:   c.old.tops(),
			Rewritten: c.old.tops(),
			Tests:     c.now.tops(),
			Edited:    c.now.tops(),
			MayGo:     func(name string) bool { return name == "Moved" },
		})
		got := ""
		switch {
		case loss != nil && loss.Missed != nil:
			got = loss.Polluter + " misses " + loss.Missed.ID
		case loss != nil:
			got = loss.Polluter + " is gone"
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestAFixHoldsWhenThePolluterComesFirst(t *testing.T) {
	isSecondRound := func(t trial.Trial) bool { return t.Sharing == trial.ShareProcess }
	runsLater := failsAt(1, func(t trial.Trial) bool { return afterPolluter(t) && isSecondRound(t) })
	for _, c := range []struct {
		name    string
		now     version
		cleared bool
	}{
		{"mended", failsAt(0, anyhow), true},
		{"it only runs later", runsLater, false},
		{"it runs later, beside a test that cannot run twice", func(t trial.Trial) (float64, string) {
			if isSecondRound(t) && t.Runs("TestOnce") {
				return 1, "panic: registered twice"
			}
			return runsLater(t)
		}, false},
		{"mended, in a test that cannot run twice", failsAt(1, isSecondRound), true},
	} {
		p, _ := simulate(1, failsAt(1, afterPolluter), c.now)
		if cleared := p.Proven != nil && p.NonPass == nil; cleared != c.cleared {
			t.Errorf("%s: cleared is %v", c.name, cleared)
		}
	}
}
