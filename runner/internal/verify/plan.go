// Package verify decides which runs it takes to call a flaky test fixed, and
// keeps their score. It is pure.
//
// A hundred clean runs say nothing if the unfixed test would have passed them
// too, as one does that fails only under load. So where a failure is known, a
// [Proof] looks for an experiment that shows it on the old code, and holds this
// code to that same experiment. Where none is known there is nothing to show, and
// a [Plan] of clean runs under several conditions has to do.
//
// A test also stops failing if it checks less, or sleeps longer. So after a proof,
// [PlantFaults] asks whether it is still a test, and [FindSleep] whether it waits.
package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

const (
	// defaultRate is ruled out where none is known. It is also the most that is
	// ever settled for, so that no history makes a handful of runs enough.
	defaultRate = 0.05
	// sideRuns is for each condition beside the main one.
	sideRuns = 15
	// seedsPerRun allows for failures that one seed in a hundred meets.
	seedsPerRun = 5
)

// Rate returns the failure rate to rule out. It is the low end of what the
// record allows: one failure in one run does not show a rate of 100%.
func Rate(record stats.Count) float64 {
	if record.Failures <= 0 || record.Runs < record.Failures {
		return defaultRate
	}
	low, _ := record.Interval()
	return min(defaultRate, low)
}

// RunsFor returns how many clean runs rule out a rate at 95%.
func RunsFor(rate float64) int { return stats.RunsToSee(rate, 0.05) }

// Gone reports whether so many clean first passes since the last failure rule
// out the rate of the record before them.
func Gone(before stats.Count, cleanPasses int) bool { return cleanPasses >= RunsFor(Rate(before)) }

// Batch is a condition, and how often a test has to pass under it.
type Batch struct {
	Trial trial.Trial
	// Reshuffle asks for another order in each run.
	Reshuffle bool
	Runs      int
}

// Past is what is known of a test's failures.
type Past struct {
	Test string
	// Failed has the race setting, order and seeds of the latest failure.
	Failed    trial.Trial
	Diagnoses []*result.Diagnosis
	// InOwnDirs is true if a first pass, and so the user's own directories, saw it fail.
	InOwnDirs bool
	// Sites are the lines that the test reaches now and that can be delayed.
	Sites []string
}

// Plan returns the batches for a test. The first is the main one: so many runs
// under the conditions in which the failure rate was measured. Runs under other
// conditions would say nothing about that rate, so they come on top.
func Plan(past Past, runs int) []Batch {
	among := trial.Trial{Everyone: true, Race: past.Failed.Race}
	shuffled := past.Failed.Shuffle != 0
	side := min(runs, sideRuns)
	batches := []Batch{
		{Trial: among, Reshuffle: shuffled, Runs: runs},
		{Trial: among, Reshuffle: !shuffled, Runs: side},
		{Trial: past.Alone(), Runs: side},
	}
	if past.InOwnDirs {
		own := among
		own.OwnDirs = true
		batches = append(batches, Batch{Trial: own, Runs: side})
	}
	if f := past.Failed; shuffled || f.Seed != 0 || len(f.Seeds) > 0 {
		among.Shuffle = f.Shuffle
		among.Seed = f.Seed
		among.Seeds = f.Seeds
		among.PinRand = f.Seed != 0
		batches = append(batches, Batch{Trial: among, Runs: min(runs, 3)})
	}
	for _, d := range past.Diagnoses {
		batches = append(batches, past.diagnosed(d, min(runs, RunsFor(defaultRate)))...)
	}
	return batches
}

// Alone is the trial without neighbours. A subtest keeps its siblings, as it
// does in every rerun.
func (p Past) Alone() trial.Trial {
	alone := trial.Trial{Race: p.Failed.Race}
	if top := testname.Top(p.Test); top != p.Test {
		alone.Among = []string{top}
	}
	return alone
}

// These read a culprit or, for a diagnosis that was saved in an entry, its repeat command.
var (
	cpuCulprit  = regexp.MustCompile(`(?:^| )GOMAXPROCS=(\d{1,3})(?: |$)`)
	zoneCulprit = regexp.MustCompile(`(?:^| )TZ=(\w[\w/+-]*)(?: |$)`)
	shuffleFlag = regexp.MustCompile(` -shuffle=(\d+)`)
	delayFlag   = regexp.MustCompile(`--delay=(.+?:\d+)=(\d[\w.]*s)`)
)

// lateLine returns the delay under which a diagnosis saw the test fail, or a zero one.
func lateLine(d *result.Diagnosis) trial.Delay {
	const longest = 5 * time.Second // anyone may have written the entry
	var late trial.Delay
	if d.Cause != result.CauseTiming {
		return late
	}
	if len(d.Culprits) > 0 {
		late.Site = d.Culprits[0]
		late.Pause = time.Duration(d.Conditions.Pause * float64(time.Second))
	} else if flag := delayFlag.FindStringSubmatch(d.Repro); flag != nil {
		late.Site = flag[1]
		late.Pause, _ = time.ParseDuration(flag[2])
	} else {
		return late
	}
	late.Pause = min(max(late.Pause, shortPause), longest)
	return late
}

// LateLines returns the delays under which diagnoses saw the test fail.
func (p Past) LateLines() []trial.Delay {
	var all []trial.Delay
	for _, d := range p.Diagnoses {
		if late := lateLine(d); late.Site != "" {
			all = append(all, late)
		}
	}
	return all
}

// hasBadSeed reports whether the test is known to draw its input at random.
func (p Past) hasBadSeed() bool {
	isSeed := func(d *result.Diagnosis) bool { return d.Cause == result.CauseSeed }
	return len(p.Failed.Seeds) > 0 || slices.ContainsFunc(p.Diagnoses, isSeed)
}

// diagnosed returns the batches that bring about the diagnosed cause.
func (p Past) diagnosed(d *result.Diagnosis, runs int) []Batch {
	s := p.Alone()
	culprit := strings.Join(d.Culprits, " ")
	switch d.Cause {
	case result.CauseOrder:
		// The recorded shuffle gives another order once a test has been added.
		s.Among = slices.Concat(s.Among, d.Culprits)
		s.Everyone = culprit == ""
		return []Batch{{Trial: s, Reshuffle: true, Runs: runs}}
	case result.CauseNeeds:
		// Subtests of the listed test would run in any case.
		s.Among = nil
		isOutside := func(name string) bool { return !testname.Within(name, p.Test) }
		s.Omit = slices.DeleteFunc(slices.Clone(d.Culprits), isOutside)
	case result.CauseLeftover:
		switch {
		case d.Conditions.OwnDirs:
			s.OwnDirs = true
		case culprit != "":
			s.Times = 2
			s.Sharing = trial.ShareDirs
		default:
			s.Times = 2
			s.Sharing = trial.ShareProcess
		}
	case result.CauseConcurrent:
		s.Copies = 4
		s.Sharing = trial.ShareDirs
	case result.CauseCPU:
		s.CPU, _ = strconv.Atoi(captured(cpuCulprit, cmp.Or(culprit, d.Repro)))
	case result.CauseTimezone:
		s.Zone = captured(zoneCulprit, cmp.Or(culprit, d.Repro))
	case result.CauseRace:
		s.Race = true
	case result.CauseSeed:
		s.Among = nil
		s.PinRand = true
		s.Seed, _ = trial.KnownToFail(d)
		s.Seeds = trial.HarmlessSeeds(d.Conditions.Seeds)
		runs = min(runs, 3)
	case result.CauseMap, result.CauseSelect, result.CauseSchedule:
		// The seed that failed comes first. Any edit may shift its draws, so new seeds follow.
		s.Pin = trial.Pin{Draws: true, Schedule: d.Cause == result.CauseSchedule}
		known := trial.Trial{Race: s.Race, Pin: s.Pin}
		known.Seed, _ = trial.KnownToFail(d)
		if known.Seed != 0 {
			return []Batch{{Trial: s, Runs: seedsPerRun * runs}, {Trial: known, Runs: min(runs, 3)}}
		}
		runs *= seedsPerRun
	case result.CauseClock:
		_, s.Clock = trial.KnownToFail(d)
		runs = min(runs, sideRuns)
	case result.CauseTiming:
		if late := lateLine(d); late.Site != "" {
			return p.delayed(late, min(runs, 2))
		}
		s.Load = true
	default:
		return nil
	}
	return []Batch{{Trial: s, Runs: runs}}
}

// delayed makes each of the lines near the culprit late in turn, because an
// edit has most likely moved it.
func (p Past) delayed(late trial.Delay, runs int) (batches []Batch) {
	const nearest = 20
	file, line := trial.SplitSite(late.Site)
	distance := func(site string) int {
		otherFile, otherLine := trial.SplitSite(site)
		if otherFile != file {
			return 1 << 30
		}
		return max(otherLine-line, line-otherLine)
	}
	sites := slices.Clone(p.Sites)
	slices.SortStableFunc(sites, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	// At least three times diagnose's usual pause, since a longer sleep in the test is no fix.
	pause := min(max(late.Pause, 3*shortPause), time.Second)
	for _, site := range sites[:min(len(sites), nearest)] {
		s := p.Alone()
		s.Delay = trial.Delay{Site: site, Pause: pause}
		batches = append(batches, Batch{Trial: s, Runs: runs})
	}
	return batches
}

func captured(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return ""
}
