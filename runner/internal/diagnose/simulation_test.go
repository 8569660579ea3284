package diagnose

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/result"
)

const subject = "TestSubject"

var errBudget = errors.New("the budget is used up")

// world is what a simulated test can see in one of its runs.
type world struct {
	experiment.Setup
	before []string
	repeat int // earlier runs that shared a home
	seed   int64
}

func (w world) after(test string) bool { return slices.Contains(w.before, test) }

// simulation is a Executor with no processes.
type simulation struct {
	random *rand.Rand
	tests  []string
	// fails returns the symptom of one run of the subject, or "" for a pass.
	fails     func(world) string
	left      []string
	processes int
	// Each process takes 20ms, or wholeSuite if it runs every test.
	wholeSuite, remaining time.Duration
}

func newSimulation(seed uint64, tests int) *simulation {
	s := &simulation{random: rand.New(rand.NewPCG(seed, 7)), remaining: 2 * time.Minute, wholeSuite: 50 * time.Millisecond}
	for i := range tests {
		s.tests = append(s.tests, "Test"+strconv.Itoa(i))
	}
	s.tests = slices.Insert(s.tests, tests*3/4, subject)
	return s
}

func (s *simulation) find(q Question) Answer {
	q.CPU, q.Zone, q.Budget, q.Seed = 2, "UTC", s.remaining, s.random.Int64()
	return Find(s, q)
}

// at plants a cause that fails the test at a rate while it applies.
func (s *simulation) at(rate float64, applies func(world) bool) {
	s.fails = func(w world) string {
		if applies(w) && s.random.Float64() < rate {
			return "wrong"
		}
		return ""
	}
}

func (s *simulation) Run(setup experiment.Setup) (experiment.Observation, error) {
	o := experiment.Observation{Outcome: result.OutcomePass, Seed: setup.Seed, Before: s.before(setup), Elapsed: 20*time.Millisecond + setup.Delay.Pause}
	if setup.Everyone {
		o.Elapsed = s.wholeSuite
	}
	if s.remaining -= o.Elapsed; s.remaining < 0 {
		return o, errBudget
	}
	s.processes++
	if o.Seed == 0 {
		o.Seed = 1 + s.random.Int64N(1e9)
	}
	for i := range max(1, setup.Times) {
		w := world{Setup: setup, before: o.Before, seed: o.Seed}
		if setup.Sharing != experiment.Nothing {
			w.repeat = i + max(0, s.random.IntN(max(1, setup.Copies)))
		}
		if symptom := s.fails(w); symptom != "" {
			o.Outcome, o.Headline, o.Symptoms = result.OutcomeFail, symptom, []string{symptom}
			o.Raced, o.Races = symptom == "race", []string{"a.go:1"}
		}
	}
	return o, nil
}

func (s *simulation) before(setup experiment.Setup) []string {
	if setup.Alone() {
		return nil
	}
	order := slices.Clone(s.tests)
	if setup.Shuffle != 0 {
		rand.New(rand.NewPCG(uint64(setup.Shuffle), 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	return slices.DeleteFunc(order[:slices.Index(order, subject)], func(test string) bool {
		return !setup.Everyone && !slices.Contains(setup.Among, test)
	})
}

func (s *simulation) Sites() (sites []string, _ error) {
	for line := range 8 {
		sites = append(sites, fmt.Sprintf("a.go:%d", line+1))
	}
	return sites, nil
}

func (s *simulation) Files() (made, left []string, _ error) { return []string{"~/f"}, s.left, nil }

// planted is a cause, and every set of culprits that is right for it.
type planted struct {
	name     string
	cause    result.Cause
	culprits [][]string // nil: any
	plant    func(s *simulation, rate float64)
}

func when(applies func(world) bool) func(*simulation, float64) {
	return func(s *simulation, rate float64) { s.at(rate, applies) }
}

var causes = []planted{
	{"polluter", result.CauseOrder, [][]string{{"Test7"}}, when(func(w world) bool { return w.after("Test7") })},
	{"later polluter", result.CauseOrder, [][]string{{"Test38"}}, when(func(w world) bool { return w.after("Test38") })},
	{"two together", result.CauseOrder, [][]string{{"Test21", "Test3"}}, when(func(w world) bool { return w.after("Test3") && w.after("Test21") })},
	{"either of two", result.CauseOrder, [][]string{{"Test3"}, {"Test21"}}, when(func(w world) bool { return w.after("Test3") || w.after("Test21") })},
	{"polluter and cleaners", result.CauseOrder, [][]string{{"Test5"}}, when(func(w world) bool {
		return slices.Index(w.before, "Test5") > max(slices.Index(w.before, "Test9"), slices.Index(w.before, "Test20"))
	})},
	{"needs", result.CauseNeeds, [][]string{{"Test11"}}, when(func(w world) bool { return !w.after("Test11") })},
	{"left in memory", result.CauseLeftover, [][]string{nil}, when(func(w world) bool { return w.Sharing == experiment.Process && w.repeat > 0 })},
	{"left on disk", result.CauseLeftover, [][]string{{"~/f"}}, func(s *simulation, rate float64) {
		s.left = []string{"~/f"}
		s.at(rate, func(w world) bool { return w.repeat > 0 })
	}},
	{"shared path", result.CauseConcurrent, [][]string{{"~/f"}}, when(func(w world) bool { return w.Copies > 1 && w.Sharing == experiment.Dirs })},
	{"shared port", result.CauseConcurrent, [][]string{nil}, when(func(w world) bool { return w.Copies > 1 })},
	{"many cores", result.CauseCPU, [][]string{{"GOMAXPROCS=64"}, {"GOMAXPROCS=128"}}, when(func(w world) bool { return w.CPU >= 48 })},
	{"few cores", result.CauseCPU, [][]string{{"GOMAXPROCS=1"}, {"GOMAXPROCS=2"}}, when(func(w world) bool { return w.CPU <= 2 })},
	{"seed", result.CauseSeed, nil, func(s *simulation, rate float64) {
		s.at(1, func(w world) bool { return float64(w.seed%100) < 90*rate })
	}},
	{"zone", result.CauseTimezone, [][]string{{"TZ=Asia/Kolkata"}}, when(func(w world) bool { return w.Zone == "Asia/Kolkata" })},
	{"race", result.CauseRace, [][]string{{"a.go:1"}}, func(s *simulation, rate float64) {
		s.fails = func(w world) string {
			if w.Race && s.random.Float64() < rate {
				return "race"
			}
			return ""
		}
	}},
	{"late line", result.CauseTiming, [][]string{{"a.go:6"}}, when(func(w world) bool { return w.Delay.Site == "a.go:6" })},
	{"load", result.CauseTiming, [][]string{nil}, when(func(w world) bool { return w.Load || w.Copies > 1 })},
}

func (p planted) isRight(a Answer) bool {
	got := slices.Sorted(slices.Values(a.Culprits))
	return a.Cause == p.cause && (p.culprits == nil || slices.ContainsFunc(p.culprits, func(want []string) bool { return slices.Equal(got, want) }))
}
