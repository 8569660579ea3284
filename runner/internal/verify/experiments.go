package verify

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Experiment is one condition under which a Proof may run both versions.
type Experiment struct {
	Trial trial.Trial
	// Reshuffle asks for another order in each run. A fixed -shuffle would not do: it
	// gives another order once a test has been added.
	Reshuffle bool
	// Sites are the lines of this code that stand for the one that Trial delays in
	// the old code. They take turns.
	Sites []string
	// Runs is the old code's share in the first pass, within one part of the budget.
	Runs int
	// Old counts the old code's runs and listed failures, and Clean this code's passes.
	Old   stats.Count
	Clean int

	// kind names it, with others like it, in the list of what was tried.
	kind string
	// It may take one part in so many of the budget in the first pass. Its share grows
	// with each pass up to lastPass.
	part, lastPass int
	// plain is the package as go test runs it.
	plain bool
	// mayFailSoundTest is true if another failure under it does not keep a test listed.
	mayFailSoundTest bool
	// checked is tried on this code whichever experiment gives the proof.
	// It gets checkRuns then, or if that is 0 the usual number.
	checked   bool
	checkRuns int
	// nearProof differs from the proof's own experiment only in a value. Any failure under it
	// keeps a test listed, since it may be the old one in new words.
	nearProof bool
	// first is known to have failed, as a seed or a time. This code meets it before all else.
	first bool
	// isControl is true if it only shows whether the test can bear a condition. control, if not
	// nil, is such an experiment, which this code has to have passed.
	isControl bool
	control   *Experiment

	// comparison is nil until the experiment has been chosen for one.
	comparison *compare.Comparison
	// closed is true once nothing more can come of it.
	closed bool
	// runs and spent are those of both versions. oldSpent is the old code's part of that,
	// and checkSpent the part after the search.
	runs                        int
	spent, oldSpent, checkSpent time.Duration
	// quickest is this code's least time for a pass, and oldQuickest the old code's for a run.
	quickest, oldQuickest time.Duration
	// neighbours ran before the test when the old code failed. oldSkipped are the other tests
	// that have skipped then, and skipped those that have in a pass of this code.
	neighbours, oldSkipped, skipped []string
}

func (x *Experiment) cost() time.Duration { return x.spent / time.Duration(max(1, x.runs)) }

// cleanCost is that of this code, which is far less if the old code hangs.
func (x *Experiment) cleanCost() time.Duration {
	if x.Clean == 0 {
		return x.cost()
	}
	return (x.spent - x.oldSpent) / time.Duration(x.Clean)
}

func (x *Experiment) rate() float64 { return float64(x.Old.Failures) / float64(max(1, x.Old.Runs)) }

// String describes the condition.
func (x *Experiment) String() string {
	if x.Reshuffle {
		return x.Trial.String() + ", shuffled"
	}
	return x.Trial.String()
}

// experiments is a list without two that are the same.
type experiments []*Experiment

func (xs *experiments) add(x Experiment) {
	same := func(y *Experiment) bool { return y.Trial.Key() == x.Trial.Key() && y.Reshuffle == x.Reshuffle }
	if !slices.ContainsFunc(*xs, same) {
		*xs = append(*xs, &x)
	}
}

// likely is an experiment that is given time, and that this code has to bear in any case.
func likely(kind string, t trial.Trial) Experiment {
	return Experiment{kind: kind, Trial: t, Runs: 30, part: 20, lastPass: 2, checked: true}
}

// varied is an experiment that changes one thing about the test alone, on the off chance.
func varied(kind string, past Past, change func(*trial.Trial)) Experiment {
	x := Experiment{kind: kind, Trial: past.Alone(), Runs: 10, part: 100, lastPass: 1, mayFailSoundTest: true}
	change(&x.Trial)
	return x
}

// naturalExperiments lists those that need no pause, the cheapest and plainest first.
func naturalExperiments(claim Claim) []*Experiment {
	past := claim.Past
	var all experiments
	alone := likely("alone", trial.Trial{Race: past.Failed.Race})
	if past.hasBadSeed() { // only new seeds can prove a fix, and few of those may fail
		alone.Runs = 200
		alone.part = 10
	}
	all.add(alone)
	siblings := likely("with its sibling subtests", past.Alone())
	siblings.checked = false // a Ginkgo spec's siblings are the whole package
	all.add(siblings)
	all.addDiagnosed(past)
	all.addVaried(claim)
	all.addWhole(past)

	// These come last, since the first use of either rebuilds Go's library.
	schedules := likely("with seeded schedules", past.Alone())
	schedules.Trial.Pin = trial.Pin{Draws: true, Schedule: true}
	schedules.Runs = 100
	schedules.checked = false
	schedules.mayFailSoundTest = true
	all.add(schedules)
	if claim.Now.IsZero() {
		return all
	}
	newYear := time.Date(claim.Now.Year()+1, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, before := range []time.Duration{300 * time.Millisecond, 1500 * time.Millisecond, 0} {
		x := varied("at other times", past, func(t *trial.Trial) { t.Clock = newYear.Add(-before) })
		x.Runs = 2
		all.add(x)
	}
	return all
}

func (xs *experiments) addDiagnosed(past Past) {
	for _, d := range past.Diagnoses {
		for _, batch := range past.diagnosed(d, 1) {
			x := likely("as diagnosed", batch.Trial)
			x.Reshuffle = batch.Reshuffle
			x.mayFailSoundTest = true
			switch {
			case x.Trial.Seed != 0 || len(x.Trial.Seeds) > 0:
				x = onceFailed(x.Trial)
			case x.Trial.Pin.Draws:
				x.Runs = 100
			case !x.Trial.Clock.IsZero():
				x.first = true
			}
			xs.add(x)
		}
		if d.Cause == result.CauseOrder && len(d.Culprits) > 0 {
			repeat := past.Alone()
			repeat.Among = slices.Concat(repeat.Among, d.Culprits)
			repeat.Shuffle, _ = strconv.ParseInt(captured(shuffleFlag, d.Repro), 10, 64)
			xs.add(onceFailed(repeat))
		}
	}
}

// onceFailed is a seed or an order that has failed. An edit that only shifts the draws, or
// moves a test, would pass it. So it can keep a test listed, and never clear it.
func onceFailed(t trial.Trial) Experiment {
	return Experiment{Trial: t, part: 1, first: true, mayFailSoundTest: true}
}

func (xs *experiments) addVaried(claim Claim) {
	past := claim.Past
	isRace := func(symptom string) bool { return strings.Contains(symptom, "data race") }
	if slices.ContainsFunc(claim.Symptoms, isRace) || claim.SetsCPUs {
		raced := varied("with -race", past, func(t *trial.Trial) { t.Race = true })
		raced.checked = claim.SetsCPUs
		xs.add(raced)
	}
	if failed := past.Failed; failed.Seed != 0 || len(failed.Seeds) > 0 {
		seeded := past.Alone()
		seeded.Seed = failed.Seed
		seeded.Seeds = failed.Seeds
		xs.add(onceFailed(seeded))
	}
	loaded := varied("under load", past, func(t *trial.Trial) { t.Load = true })
	loaded.part = 20 // load makes each run slow
	xs.add(loaded)
	xs.add(varied("twice in a row", past, func(t *trial.Trial) {
		t.Times = 2
		t.Sharing = trial.ShareDirs
	}))
	xs.add(varied("in your own home and temp directory", past, func(t *trial.Trial) { t.OwnDirs = true }))
	xs.add(varied("as copies at once", past, func(t *trial.Trial) {
		t.Copies = 4
		t.Sharing = trial.ShareDirs
	}))
	for _, cpu := range []int{1, 4, 32, 128} {
		xs.add(varied("at other GOMAXPROCS", past, func(t *trial.Trial) { t.CPU = cpu }))
	}
	for _, zone := range []string{"Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		xs.add(varied("in other time zones", past, func(t *trial.Trial) { t.Zone = zone }))
	}
}

func (xs *experiments) addWhole(past Past) {
	everyone := trial.Trial{Everyone: true, Race: past.Failed.Race}
	whole := likely("with all tests", everyone)
	whole.plain = true
	xs.add(whole)

	shuffled := likely("shuffled", everyone)
	shuffled.Reshuffle = true
	shuffled.mayFailSoundTest = true
	shuffled.checked = past.Failed.Shuffle != 0
	xs.add(shuffled)

	own := likely("with all tests", everyone)
	own.Trial.OwnDirs = true
	own.Runs = 3
	own.mayFailSoundTest = true
	own.checked = false
	xs.add(own)
}

// narrow follows a slow run among many tests with experiments among fewer: the
// quick ones in any case, and each half of its neighbours if it failed.
func (p *Proof) narrow(x *Experiment, o trial.Observation, listed bool) {
	const slow = 200 * time.Millisecond
	if o.Elapsed < slow || x.Trial.Alone() {
		return
	}
	var subsets [][]string
	if x.Trial.Everyone && x.Old.Runs == 1 && len(o.Quick) > 0 {
		subsets = append(subsets, o.Quick)
	}
	firstFailure := listed && x.Old.Failures == 1
	if half := len(o.Before) / 2; firstFailure && half > 0 {
		subsets = append(subsets, o.Before[half:], o.Before[:half])
	} else if firstFailure && x.Trial.Everyone && len(o.Before) == 1 {
		subsets = append(subsets, o.Before)
	}
	for _, tests := range slices.Backward(subsets) {
		fewer := &Experiment{Trial: x.Trial, Reshuffle: x.Reshuffle, Runs: 10, part: 50, lastPass: 2}
		fewer.mayFailSoundTest = true
		fewer.Trial.Everyone = false
		fewer.Trial.Among = tests
		p.Experiments = slices.Insert(p.Experiments, slices.Index(p.Experiments, x)+1, fewer)
	}
}

// checkNear holds this code to the settings around the one that gave the proof. A fix may
// only have moved the failure to the next of them.
func (p *Proof) checkNear(proven *Experiment) {
	for _, x := range p.Experiments {
		if proven.Trial.CPU != 0 && x.Trial.CPU != 0 || proven.Trial.Zone != "" && x.Trial.Zone != "" {
			x.checked = true
			x.nearProof = true
		}
	}
	at := proven.Trial.Clock
	if at.IsZero() {
		return
	}
	var times []time.Time
	for hours := 1; hours < 24; hours++ {
		times = append(times, at.Add(time.Duration(hours)*time.Hour))
	}
	for days := 1; days <= 31; days++ {
		times = append(times, at.AddDate(0, 0, days), at.AddDate(0, 0, -days))
	}
	for months := 2; months <= 12; months++ {
		times = append(times, at.AddDate(0, months, 0))
	}
	// A slow test gets as many as fit in the time of a few checks.
	fit := int(5 * checkTime / max(1, proven.cleanCost()))
	for _, clock := range times[:min(len(times), fit)] {
		x := &Experiment{Trial: proven.Trial, checked: true, checkRuns: 1, nearProof: true}
		x.Trial.Clock = clock
		p.Experiments = append(p.Experiments, x)
	}
}
