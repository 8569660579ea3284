package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// This file finds where a test lacks a wait. The line that is late is mostly in the code
// under test, and is not at fault. The fix belongs where a pause in the test cures it.

// addWaitAt follows up a cause that a missing wait may be behind.
func (s *search) addWaitAt(f *finding) {
	switch {
	case len(f.waitAt) > 0, s.delays.soughtWait:
	case f.cause == result.CauseTiming, f.cause == result.CauseCPU:
		s.findWait(f, f.failing)
	case f.cause == result.CauseSchedule && len(f.culprits) == 1:
		s.findWait(f, f.failing)
	case f.cause == result.CauseSchedule, f.cause == result.CauseRace && !s.alone.Race:
		// A pause would also cure goroutines that must not take turns, by keeping them apart.
		// Only if one late line fails the test too is it a wait that is missing.
		if late, found := s.delays.screenAll(); found {
			s.findWait(f, late)
		}
	}
}

// tryWaits is for a test that fails too often for a late line to make it worse.
func (s *search) tryWaits(int) {
	const runs = 6
	alone := s.record(s.alone)
	oneIn := 2
	if s.round >= 2 { // the late line says more, and has had its turns
		oneIn = 5
	}
	if alone.Failures == 0 || !s.runUpTo(s.alone, runs) || oneIn*alone.Failures < alone.Runs {
		s.current.closed = s.round >= 2 // so many runs have told its rate
		return
	}
	f := &finding{cause: result.CauseTiming, failing: s.alone}
	s.findWait(f, s.alone)
	s.current.closed = true
	if len(f.waitAt) > 0 {
		f.summary = "It fails unless it is held up: it checks a result without waiting for it."
		s.found = f
	}
}

// findWait adds to f the lines before which a pause cures a failing trial, once the last of
// them is confirmed.
func (s *search) findWait(f *finding, failing trial.Trial) {
	if failing.Delay.Pause == 0 {
		failing.Wait.Pause = time.Nanosecond // at no line, so that both arms have one binary
	}
	lines := s.linesBeforeFailure(failing)
	if len(lines) == 0 || !s.runUpTo(failing, 3) || s.record(failing).Failures == 0 {
		return
	}
	late := max(failing.Delay.Pause, shortPause)
	inTime := s.allow(3)
	// A line in a loop is late again and again.
	for _, pause := range []time.Duration{2*late + shortPause/2, (trial.MaxPauses + 2) * late} {
		cures := s.linesThatCure(failing, lines, pause, inTime)
		if len(cures) == 0 {
			continue
		}
		cured := failing
		cured.Wait = trial.Delay{Site: cures[0], Pause: pause}
		if s.confirmCure(f, failing, cured) {
			slices.Reverse(cures)
			f.waitAt = cures
		}
		return
	}
}

// linesBeforeFailure returns those of the test, from the one that fails back to the first.
func (s *search) linesBeforeFailure(failing trial.Trial) []string {
	lines := s.marks(failing)[trial.CanWait]
	at := s.target.first.At
	if i := slices.Index(lines, fmt.Sprintf("%s:%d", at.File, at.Line)); i >= 0 {
		lines = lines[:i+1]
	}
	slices.Reverse(lines)
	return lines
}

// linesThatCure stops soon after the last, since they lie between a start and its check.
func (s *search) linesThatCure(failing trial.Trial, lines []string, pause time.Duration, inTime func() bool) []string {
	const mostMisses = 3
	var cures []string
	misses := 0
	for _, line := range lines {
		if !inTime() || misses == mostMisses {
			break
		}
		t := failing
		t.Wait = trial.Delay{Site: line, Pause: pause}
		if s.isCured(t, failing) {
			cures = append(cures, line)
			misses = 0
		} else if len(cures) > 0 {
			misses++
		}
	}
	return cures
}

// isCured reports whether a trial passes for longer than a failing one is likely to.
func (s *search) isCured(t, failing trial.Trial) bool {
	const mostRuns = 12
	runs := min(mostRuns, max(3, stats.RunsToSee(s.record(failing).Estimate(), 0.02)))
	for range runs {
		if s.run(t) != trial.Passed {
			return false
		}
	}
	return true
}

// confirmCure adds its runs to the proof of f.
func (s *search) confirmCure(f *finding, failing, cured trial.Trial) bool {
	lead := s.lead
	cure := &finding{failing: failing, control: cured}
	confirmed := s.confirm(cure)
	s.lead = lead
	f.proof = append(f.proof, cure.proof...)
	return confirmed
}

func (s *search) marks(t trial.Trial) trial.Marks {
	if s.stopped != nil {
		return nil
	}
	marks, err := s.executor.Marks(t)
	s.check(err)
	return marks
}
