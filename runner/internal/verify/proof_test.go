package verify

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// version gives the chance that some code fails under a conditions, and with which symptom.
type version func(trial.Trial) (chance float64, symptom string)

func failsAt(chance float64, applies func(trial.Trial) bool) version {
	return func(s trial.Trial) (float64, string) {
		if applies(s) {
			return chance, "listed"
		}
		return 0, ""
	}
}

func anyhow(trial.Trial) bool { return true }

func afterPolluter(s trial.Trial) bool {
	return s.Everyone || slices.Contains(s.Among, "TestPolluter")
}

// simulate plays a proof for a quick test in a package of 30 seconds.
func simulate(seed uint64, old, now version, diagnoses ...*result.Diagnosis) (p *Proof, took time.Duration) {
	const budget = 10 * time.Minute
	random := rand.New(rand.NewPCG(seed, 1))
	p = NewProof(Claim{Past: Past{Test: "TestX", Diagnoses: diagnoses}, Symptoms: []string{"listed"}, HasOld: true, Budget: budget, Seed: random.Int64()})
	for step, more := p.Next(budget); more && took < budget; step, more = p.Next(budget - took) {
		if step.ListSites {
			p.AddPauses([]Site{{"a.go:1", []string{"a.go:1"}}, {"a.go:2", []string{"a.go:2"}}})
			continue
		}
		conditions := step.Experiment.Trial
		code := now
		if step.Arm == compare.Control {
			code = old
		}
		o := trial.Observation{Outcome: result.OutcomePass, Before: conditions.Among, Elapsed: 20*time.Millisecond + conditions.Delay.Pause}
		if conditions.Everyone {
			o.Before = []string{"TestOnce", "TestPolluter", "TestSlow"}
			o.Quick = []string{"TestOnce", "TestPolluter"}
		}
		if slices.Contains(o.Before, "TestSlow") {
			o.Elapsed = 30 * time.Second
		}
		if chance, symptom := code(conditions); random.Float64() < chance {
			o.Outcome = result.OutcomeFail
			o.Symptoms = []string{symptom}
			if symptom == "listed hang" {
				o.Elapsed = 5 * time.Second
			}
		}
		if step.Limit > 0 && o.Elapsed > step.Limit {
			took += step.Limit
			p.Drop(step)
			continue
		}
		took += o.Elapsed
		p.Record(step, conditions, o)
	}
	return p, took
}

func TestProofInSimulation(t *testing.T) {
	sound := failsAt(0, anyhow)
	paused := func(s trial.Trial) bool { return s.Delay.Pause > 0 }
	for _, c := range []struct {
		name     string
		old, now version
		within   time.Duration
	}{
		{"one run in four", failsAt(0.25, anyhow), sound, 15 * time.Second},
		{"one run in fifty", failsAt(0.02, anyhow), sound, 4 * time.Minute},
		{"a hang in three runs", func(trial.Trial) (float64, string) { return 0.33, "listed hang" }, sound, time.Minute},
		{"under load", failsAt(0.5, func(s trial.Trial) bool { return s.Load }), sound, 15 * time.Second},
		{"in the user's directories", failsAt(1, func(s trial.Trial) bool { return s.OwnDirs }), sound, 15 * time.Second},
		{"after a neighbour", failsAt(1, afterPolluter), sound, time.Minute},
		{"under some schedules", failsAt(0.05, func(s trial.Trial) bool { return s.Pin.Schedule }), sound, 5 * time.Minute},
		{"when a line is late", failsAt(1, func(s trial.Trial) bool { return s.Delay.Site == "a.go:2" }), sound, 5 * time.Minute},
		{"fixed, and broken by any pause", failsAt(0.25, anyhow), failsAt(1, paused), 15 * time.Second},
	} {
		var proved, released int
		var total time.Duration
		for seed := range uint64(games) {
			if p, took := simulate(seed, c.old, c.now); p.Proven != nil && p.NonPass == nil {
				proved++
				total += took
			}
			if p, _ := simulate(seed, c.old, c.old); p.Proven != nil && p.NonPass == nil {
				released++
			}
		}
		mean := total / time.Duration(max(1, proved))
		t.Logf("%s: proved %d of %d fixes, in %s on average; released %d unfixed", c.name, proved, games, mean.Round(time.Second), released)
		if proved < games*98/100 || released > games/200 || mean > c.within {
			t.Errorf("%s: want 98%% proved within %s, and at most 0.5%% released", c.name, c.within)
		}
	}
}

func TestWhatIsNoProof(t *testing.T) {
	other := func(trial.Trial) (float64, string) { return 0.5, "other" }
	for name, c := range map[string]struct{ old, now version }{
		"the old code passes too":          {failsAt(0, anyhow), failsAt(0, anyhow)},
		"the old code fails another way":   {other, failsAt(0, anyhow)},
		"the failure has only got rarer":   {failsAt(0.9, anyhow), failsAt(0.15, anyhow)},
		"the failure has only got renamed": {failsAt(0.5, anyhow), other},
	} {
		for seed := range uint64(50) {
			if p, _ := simulate(seed, c.old, c.now); p.Proven != nil && p.NonPass == nil {
				t.Errorf("%s, and yet it is proved %s", name, p.Proven)
			}
		}
	}
}

func TestAKnownSeedComesFirstAndProvesNothing(t *testing.T) {
	diagnosis := &result.Diagnosis{Cause: result.CauseSchedule, Conditions: result.Conditions{Seed: 7}}
	seeded := func(withKnown, withOthers float64) version {
		return func(s trial.Trial) (float64, string) {
			if s.Seed == 7 {
				return withKnown, "listed"
			}
			return failsAt(withOthers, func(s trial.Trial) bool { return s.Pin.Schedule })(s)
		}
	}
	old := seeded(1, 0.04)
	for seed := range uint64(50) {
		if p, _ := simulate(seed, old, old, diagnosis); p.Under.Seed != 7 || p.CleanRuns() > 0 {
			t.Errorf("unfixed: kept by %s, after %d runs", p.Under, p.CleanRuns())
		}
		if p, _ := simulate(seed, old, seeded(0, 0.04), diagnosis); p.NonPass == nil {
			t.Error("an edit that only shifts the draws passes for a fix")
		}
		if p, _ := simulate(seed, old, seeded(0, 0), diagnosis); p.Proven == nil || p.Proven.Trial.Seed != 0 {
			t.Errorf("fixed: proved by %v, want new seeds", p.Proven)
		}
	}
}

func TestGone(t *testing.T) {
	if oneInTen := (stats.Count{Runs: 10, Failures: 1}); Gone(oneInTen, 166) || !Gone(oneInTen, 167) || Gone(stats.Count{}, 58) {
		t.Error("want 167 clean passes for one failure in ten, and never fewer than 59")
	}
}

func TestMatchSites(t *testing.T) {
	old := map[string]string{"a.go:1": "done <- true", "a.go:2": "time.Sleep(d)", "b.go:1": "mu.Lock()"}
	now := map[string]string{"a.go:5": "done <- true", "a.go:6": "wg.Wait()", "b.go:1": "mu.Lock()", "b.go:9": "mu.Lock()"}
	got := MatchSites([]string{"a.go:1", "a.go:2", "b.go:1"}, old, now, func(file string) bool { return file == "b.go" })
	want := []Site{{"a.go:1", []string{"a.go:5"}}, {"a.go:2", []string{"a.go:6"}}, {"b.go:1", []string{"b.go:1"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFailureOfTheCopyIsNoProof(t *testing.T) {
	p := NewProof(Claim{Past: Past{Test: "TestX"}, Symptoms: []string{"listed"}, HasOld: true, Budget: time.Minute})
	for step, more := p.Next(time.Minute); more; step, more = p.Next(time.Minute) {
		o := trial.Observation{Outcome: result.OutcomeFail, Symptoms: []string{"listed"}, Elapsed: time.Millisecond}
		if step.Arm == compare.Subject {
			o.Outcome = result.OutcomePass
		}
		p.Record(step, step.Experiment.Trial, o)
	}
	if p.Proven != nil || !p.FailsInCopy {
		t.Errorf("proved by %v, and FailsInCopy is %v", p.Proven, p.FailsInCopy)
	}
}

func TestASeedThatFailedNeverProves(t *testing.T) {
	diagnosis := &result.Diagnosis{Cause: result.CauseSeed, Conditions: result.Conditions{Seeds: []string{"BILL_SEED=163"}}}
	rare := failsAt(0.005, func(s trial.Trial) bool { return len(s.Seeds) == 0 })
	old := func(s trial.Trial) (float64, string) {
		if len(s.Seeds) > 0 {
			return 1, "listed"
		}
		return rare(s)
	}
	released := 0
	for seed := range uint64(20) {
		if p, _ := simulate(seed, old, rare, diagnosis); p.Proven != nil && p.NonPass == nil {
			released++
		}
		if p, _ := simulate(seed, old, failsAt(0, anyhow), diagnosis); p.Proven == nil {
			t.Error("a fix for one input in 200 is not proved")
		}
	}
	if released > 0 {
		t.Errorf("%d of 20 edits that only shift the draws were released", released)
	}
}

func TestAFailureThatMovedToTheNextSettingIsKept(t *testing.T) {
	onDay := func(day int) version { return failsAt(1, func(s trial.Trial) bool { return s.Clock.Day() == day }) }
	from := func(cpu int) version { return failsAt(1, func(s trial.Trial) bool { return s.CPU >= cpu }) }
	clock := &result.Diagnosis{Cause: result.CauseClock, Culprits: []string{"2031-01-31T12:00:00Z"}}
	cpu := &result.Diagnosis{Cause: result.CauseCPU, Culprits: []string{"GOMAXPROCS=16"}}
	if p, _ := simulate(1, onDay(31), onDay(4), clock); p.NonPass == nil {
		t.Error("another day is not tried")
	}
	reworded := func(s trial.Trial) (float64, string) {
		chance, _ := from(41)(s)
		return chance, "other words"
	}
	if p, _ := simulate(1, from(16), reworded, cpu); p.NonPass == nil {
		t.Error("more processors are not tried")
	}
}

func TestThisCodeHasToPassTheRepeatCommand(t *testing.T) {
	saved := &result.Diagnosis{Cause: result.CauseTiming, Repro: "gotestq stress --delay=a.go:2=600ms -p=1 . TestX"}
	past := Past{Test: "TestX", Diagnoses: []*result.Diagnosis{saved}}
	p := NewProof(Claim{Past: past, HasOld: true, Budget: time.Minute})
	p.AddDiagnosedPauses(past.LateLines(), nil)
	step, _ := p.Next(time.Minute)
	if got := step.Experiment.String(); step.Arm != compare.Subject || got != "alone, a.go:2 late by 600ms" {
		t.Errorf("the first run is %s, of the arm %d", got, step.Arm)
	}
}

func TestASubtestThatWasDroppedIsNamed(t *testing.T) {
	for want, subtests := range map[string][]string{"TestX/bad": {"TestX/good"}, "": {"TestX/good", "TestX/renamed"}} {
		p := NewProof(Claim{Past: Past{Test: "TestX"}, HasOld: true, Budget: time.Minute})
		alone := p.Experiments[0]
		old := trial.Observation{Outcome: result.OutcomeFail, Failed: []string{"TestX/bad"}, Subtests: []string{"TestX/good", "TestX/bad"}}
		p.Record(Step{Experiment: alone, Arm: compare.Control}, alone.Trial, old)
		p.Record(thisCode(alone), alone.Trial, trial.Observation{Outcome: result.OutcomePass, Subtests: subtests})
		if got := p.DroppedSubtest(); got != want {
			t.Errorf("with %q, got %q", subtests, got)
		}
	}
}
