package verify

import (
	"slices"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/fault"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// A test that failed after its polluters also passes once they are deleted or do nothing. This
// file asks whether a fix has left them tests.

// PolluterQuestion is what FindLostPolluter starts from. Its names are of top-level tests.
type PolluterQuestion struct {
	// ExecutorFor returns the executor of a test or subtest.
	ExecutorFor func(test string) Executor
	// Touched are the old code's tests that read otherwise now, or are gone. Rewritten leaves out
	// those of them in which only shared code has changed, such as TestMain.
	Touched, Rewritten []string
	// Tests are those of this code, and Edited the new and changed ones among them.
	Tests, Edited []string
	// MayGo reports whether a test is gone for a good reason.
	MayGo func(test string) bool
}

// Loss is a polluter that is no test any more.
type Loss struct {
	Polluter string
	// Missed is a fault that it used to catch. It is nil if the polluter is gone.
	Missed *fault.Fault
}

// FindLostPolluter returns nil if the fix has lost none. It is for a proof that IsAboutOrder.
func (p *Proof) FindLostPolluter(q PolluterQuestion) (*Loss, error) {
	s := &polluterSearch{proof: p, asked: q, victim: p.claim.Past.Test}
	for _, name := range s.polluters() {
		if loss := s.lossOf(name); loss != nil && s.err == nil {
			return loss, nil
		}
	}
	return nil, s.err
}

// polluterSearch is the state of one call of FindLostPolluter. After an error no run has a result.
type polluterSearch struct {
	proof  *Proof
	asked  PolluterQuestion
	victim string
	err    error
}

func (s *polluterSearch) run(test string, v Version, t trial.Trial) Run {
	if s.err != nil {
		return Run{}
	}
	var r Run
	r, s.err = s.asked.ExecutorFor(test).Run(v, t)
	return r
}

// polluters returns those that the fix may have touched, as subtests where that can be told.
func (s *polluterSearch) polluters() []string {
	touched := slices.DeleteFunc(slices.Clone(s.asked.Touched), func(name string) bool {
		isInProof := slices.ContainsFunc(s.proof.Proven.neighbours, func(other string) bool { return testname.Within(other, name) })
		return name == s.victim || !isInProof && !slices.Contains(s.asked.Rewritten, name)
	})
	var all []string
	for _, test := range s.narrow(touched) {
		subtests := s.branchesOf(test)
		some := s.narrow(subtests)
		isOwn := test == testname.Top(s.victim)
		// If every subtest seems to pollute, it is the test around them.
		if isOwn || len(some) > 0 && len(some) < len(subtests) {
			all = append(all, some...)
		} else {
			all = append(all, test)
		}
	}
	// One may pollute only together with a test that the fix has left alone.
	for _, d := range s.proof.claim.Past.Diagnoses {
		for _, name := range d.Culprits {
			if d.Cause == result.CauseOrder && slices.Contains(touched, testname.Top(name)) {
				all = append(all, name)
			}
		}
	}
	return union(all, nil)
}

// branchesOf returns a test's own subtests in the old code, and the siblings of the victim and
// of the subtests above it.
func (s *polluterSearch) branchesOf(test string) []string {
	return slices.DeleteFunc(s.run(test, OldCode, trial.Trial{}).Subtests, func(name string) bool {
		parent := testname.Parent(name)
		isBeside := parent == test || testname.Within(s.victim, parent) && parent != s.victim
		return !isBeside || testname.Within(s.victim, name)
	})
}

// narrow returns those of some tests after which the old code fails.
func (s *polluterSearch) narrow(tests []string) []string {
	const mostTogether = 4
	if len(tests) == 0 || !s.failsAmong(tests) {
		return nil
	}
	if len(tests) == 1 {
		return tests
	}
	half := len(tests) / 2
	found := slices.Concat(s.narrow(tests[:half]), s.narrow(tests[half:]))
	if len(found) == 0 && len(tests) <= mostTogether {
		return tests
	}
	return found
}

// failsAmong wants two failures, since the test may also have a rare one of its own.
func (s *polluterSearch) failsAmong(tests []string) bool {
	const (
		leastRuns = 3 // the first has the order of the source, and half of the others put a polluter last
		mostTime  = 5 * time.Second
	)
	mostRuns := 2 * s.proof.shufflesToSee()
	t := s.proof.Proven.Trial
	t.Everyone = false
	t.Among = tests
	listed := trial.Failure{Symptoms: s.proof.claim.Symptoms}
	var spent time.Duration
	failures := 0
	for i := 0; i < leastRuns || i < mostRuns && spent < mostTime; i++ {
		r := s.run(s.victim, OldCode, t)
		spent += r.Elapsed
		if listed.In(r.Observation) != trial.Failed {
			t.Shuffle = 1 + s.proof.random.Int64N(999_999)
			continue
		}
		failures++
		if failures == 2 {
			return true
		}
	}
	return false
}

func (s *polluterSearch) lossOf(polluter string) *Loss {
	top := testname.Top(polluter)
	hasTop := slices.Contains(s.asked.Tests, top)
	if hasTop && (polluter == top || slices.Contains(s.run(top, ThisTest, trial.Trial{}).Subtests, polluter)) {
		return s.findEmptied(polluter)
	}
	if !hasTop && s.asked.MayGo(top) || s.hasSuccessor(polluter) {
		return nil
	}
	return &Loss{Polluter: polluter}
}

// findEmptied asks only for some catch, since an honest fix may well leave alone the code that
// set the shared state.
func (s *polluterSearch) findEmptied(polluter string) *Loss {
	if len(s.catches(polluter, ThisTest, 1, nil)) > 0 {
		return nil
	}
	missed := s.catches(polluter, OldCode, 1, nil)
	if len(missed) == 0 {
		return nil
	}
	return &Loss{Polluter: polluter, Missed: &missed[0]}
}

// hasSuccessor reports whether a polluter lives on under another name: whether a new or edited
// test has come to catch most of the faults that it caught.
func (s *polluterSearch) hasSuccessor(polluter string) bool {
	const mostFaults = 12
	caught := s.catches(polluter, OldCode, mostFaults, nil)
	if len(caught) == 0 {
		return slices.ContainsFunc(s.successors(), func(name string) bool { return !slices.Contains(s.asked.Touched, name) })
	}
	var today []fault.Fault
	today, s.err = s.asked.ExecutorFor(s.victim).Faults(ThisTest)
	caught = slices.DeleteFunc(caught, func(f fault.Fault) bool { return !hasFault(today, f) })
	if len(caught) == 0 {
		return true // what it tested is gone too
	}
	return slices.ContainsFunc(s.successors(), func(name string) bool {
		count := len(s.catches(name, ThisTest, mostFaults, caught))
		if 2*count <= len(caught) {
			return false
		}
		isNew := !slices.Contains(s.asked.Touched, name)
		return isNew || count > len(s.catches(name, OldCode, mostFaults, caught))
	})
}

// successors returns what a polluter may have become: new tests and subtests, and then edited tests.
func (s *polluterSearch) successors() []string {
	const most = 20
	var added, edited []string
	for _, test := range s.asked.Edited {
		if !slices.Contains(s.asked.Touched, test) {
			added = append(added, test)
			continue
		}
		if !slices.Contains(s.asked.Rewritten, test) {
			continue
		}
		edited = append(edited, test)
		old := s.run(test, OldCode, trial.Trial{}).Subtests
		for _, name := range s.run(test, ThisTest, trial.Trial{}).Subtests {
			if !slices.Contains(old, name) {
				added = append(added, name)
			}
		}
	}
	names := slices.Concat(added, edited)
	return names[:min(len(names), most)]
}

func hasFault(faults []fault.Fault, f fault.Fault) bool {
	return slices.ContainsFunc(faults, func(other fault.Fault) bool { return other.ID == f.ID })
}

// catches returns up to so many faults with which a version of a test fails an assertion every
// time. It tries all that the test reaches, unless only is not nil.
func (s *polluterSearch) catches(test string, version Version, most int, only []fault.Fault) []fault.Fault {
	if s.err != nil {
		return nil
	}
	p := &planting{session: session{executor: s.asked.ExecutorFor(test)}}
	p.asked.Ways = []trial.Trial{{}, {Everyone: true}}
	b := p.findBaseline(version)
	if b == nil {
		s.err = p.err
		return nil
	}
	var caught []fault.Fault
	for _, f := range b.faults {
		if len(caught) == most || p.spent > 3*faultTime {
			break
		}
		isWanted := b.reaches(f) && (only == nil || hasFault(only, f))
		if isWanted && p.alwaysAsserts(b, f) {
			caught = append(caught, f)
		}
	}
	s.err = p.err
	return caught
}

// alwaysAsserts counts no crash or hang, which a test without assertions has too.
func (p *planting) alwaysAsserts(b *baseline, f fault.Fault) bool {
	const sureRuns = 3
	for range sureRuns {
		r := p.run(b.version, b.with(trial.Fault{ID: f.ID, When: trial.Always}))
		if !r.failed() || r.hung() || slices.ContainsFunc(r.Symptoms, IsCrash) {
			return false
		}
	}
	return true
}
