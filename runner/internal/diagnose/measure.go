package diagnose

import (
	"errors"

	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// direction says how a trial's failure rate compares with its control's.
type direction int

const (
	alike direction = iota
	more
	less
)

// screen runs a trial once, and goes on for as long as it looks different from
// its control. Records last, so a weak effect builds up over the rounds.
func (s *search) screen(t, control trial.Trial) direction {
	const (
		// These are odds that the two differ.
		worthAnotherRun = 1.5
		worthConfirming = 12

		sureRuns = 8
		mostRuns = 25
	)
	r := s.record(t)
	c := s.record(control)
	for range mostRuns {
		if !s.run(t).Counts() || !s.runUpTo(control, r.Runs) {
			break
		}
		way := more
		odds := stats.Odds(r.Count, c.Count)
		if reverse := stats.Odds(c.Count, r.Count); reverse > odds {
			way = less
			odds = reverse
		}
		// The runs that fooled us once are still in the record.
		if odds >= float64(worthConfirming*(1+4*r.refuted)) {
			return way
		}
		// Beside a control that fails often, the first failures of a sure trial look like chance.
		isSureSoFar := r.Passes() == 0 && c.Passes() > 0 && r.Runs < sureRuns
		if odds < worthAnotherRun && !isSureSoFar {
			break
		}
	}
	return alike
}

// actsLike runs a trial until it clearly behaves as one has, or as another has, and
// reports whether that is the first.
func (s *search) actsLike(t, one, other trial.Trial, noisy bool) bool {
	const mostRuns = 80
	sure := 4.0 // which one run reaches, while nothing has disagreed
	if noisy {
		sure = 200
	}
	var count stats.Count
	odds := 1.0
	for count.Runs < mostRuns && odds < sure && odds > 1/sure {
		outcome := s.runForResult(t)
		if !outcome.Counts() {
			return false
		}
		count.Add(outcome == trial.Failed)
		odds = count.Favours(s.record(one).Count, s.record(other).Count)
	}
	return odds > 1
}

// failsAs reports whether a trial behaves as a finding's failing arm, and not as its
// control. One run tells, unless there is doubt or the arms have shown noise.
func (s *search) failsAs(f *finding, t trial.Trial, doubt bool) bool {
	noisy := doubt || s.record(f.failing).mixed() || s.record(f.control).mixed()
	return s.actsLike(t, f.failing, f.control, noisy)
}

var errNoResult = errors.New("the test gives no result")

// confirm reports whether f's failing arm fails more than its control, and
// adds the runs to its proof if so. It uses new runs only, since the old ones
// chose the arms.
func (s *search) confirm(f *finding) bool {
	const test = "" // the search has only one
	s.lead = f
	s.confirmations++
	errorRate := stats.Share(ErrorRate, s.confirmations)
	c := compare.New(compare.ForCause(errorRate, s.random.Int64()), test)
	for arm, more := c.Next(); more; arm, more = c.Next() {
		t := f.failing
		if arm == compare.Control {
			t = f.control
		}
		outcome := s.runForResult(t)
		if !outcome.Counts() {
			c.Abandon(errNoResult)
			break
		}
		c.Add(arm, map[string]trial.Outcome{test: outcome}, 0)
	}

	if c.Proves(test, compare.Worse) == nil {
		f.proof = append(f.proof,
			row("confirming: "+f.failing.String(), c.Counts(test, compare.Subject)),
			row("control: "+f.control.String(), c.Counts(test, compare.Control)))
		return true
	}
	if s.stopped == nil {
		s.lead = nil
		s.record(f.failing).refuted++
		s.record(f.control).refuted++
	}
	return false
}

// accept makes f the answer if it is confirmed.
func (s *search) accept(f *finding) bool {
	if !s.confirm(f) {
		return false
	}
	s.found = f
	return true
}

// screenAndAccept is accept, if the failing arm looks worth confirming.
func (s *search) screenAndAccept(f *finding) bool {
	return s.screen(f.failing, f.control) == more && s.accept(f)
}
