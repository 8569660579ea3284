package verify

import (
	"slices"
	"testing"

	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

func TestAPolluterHasToStayATest(t *testing.T) {
	runs := 0
	everyOtherRun := func(trial.Trial) bool {
		runs++
		return runs%2 == 0
	}
	for _, c := range []struct {
		name string
		code faultyCode
		want string
	}{
		{"as strict", faultyCode{OldCode: catching("b"), ThisTest: catching("b")}, ""},
		{"it checks other code", faultyCode{OldCode: catching("b"), ThisTest: catching("c")}, ""},
		{"it never checked any", faultyCode{OldCode: catching(), ThisTest: catching()}, ""},
		{"emptied", faultyCode{OldCode: catching("b"), ThisTest: catching()}, "b"},
		{"emptied, and flaky", faultyCode{OldCode: catching("b"), ThisTest: catching().or("own", everyOtherRun)}, "b"},
	} {
		missed, err := FindEmptied(c.code)
		got := ""
		if missed != nil {
			got = missed.ID
		}
		if got != c.want || err != nil {
			t.Errorf("%s: it misses %q, with the error %v; want %q", c.name, got, err, c.want)
		}
	}
	if _, err := FindEmptied(faultyCode{ThisTest: catching()}); err == nil {
		t.Error("old code that does not build was taken to have caught nothing")
	}
}

func TestOnlyANeighbourThatBringsTheFailurePollutes(t *testing.T) {
	p := NewProof(Claim{Past: Past{Test: "TestFormat"}, Symptoms: []string{"listed"}})
	p.Proven = &Experiment{
		Trial:      trial.Trial{Everyone: true},
		Reshuffle:  true,
		neighbours: []string{"TestDollars", "TestFormat/a", "TestOther"},
	}
	afterDollars := func(t trial.Trial) bool { return t.Runs("TestDollars") && t.Shuffle%2 == 1 }
	code := faultyCode{OldCode: catching().or("listed", afterDollars)}

	var polluters []string
	for _, name := range p.Neighbours() {
		pollutes, err := p.Pollutes(code, name)
		if err != nil {
			t.Fatal(err)
		}
		if pollutes {
			polluters = append(polluters, name)
		}
	}
	if want := []string{"TestDollars"}; !slices.Equal(polluters, want) {
		t.Errorf("the polluters are %v, want %v", polluters, want)
	}

	p.Experiments[0].Old = stats.Count{Runs: 30, Failures: 1}
	if names := p.Neighbours(); names != nil {
		t.Errorf("it also fails alone, and yet %v are suspected", names)
	}
}
