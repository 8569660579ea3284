package verify

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

const (
	// knownRuns is how often this code meets a seed or a time that has failed.
	knownRuns = 3
	// subject is the name of the one test in a Proof's comparisons.
	subject = ""
)

var (
	// oldFailures is how often the old code has to fail in a comparison.
	oldFailures = compare.FailuresForBetter(compare.FixErrorRate)
	// leastRuns is what the shortest proof takes.
	leastRuns = time.Duration(2 * (oldFailures + 1))
)

// Claim is what a Proof starts from.
type Claim struct {
	Past Past
	// Symptoms are the listed ones. With none, any failure counts.
	Symptoms []string
	// HasOld is false if there is no old code to run, or no need to.
	HasOld bool
	// Unchanged is true if this code looks the same as that. Then no proof is likely, and the
	// search only takes a short look for a run that fails.
	Unchanged bool
	// DropsSleep is true if the fix took out or edited a call of Sleep.
	DropsSleep bool
	// SetsCPUs is true if the tests newly mention GOMAXPROCS. On one processor a data race does
	// no visible harm, so the detector has to look.
	SetsCPUs bool
	// Runs is the least number of clean runs that the user asks for.
	Runs   int
	Budget time.Duration
	// Seed decides the coins.
	Seed int64
	// Now is the time from which others are chosen.
	Now time.Time
}

// Step is the next thing to do for a Proof.
type Step struct {
	Experiment *Experiment
	// Arm is the version to run. The control is the old code.
	Arm compare.Arm
	// Limit, if not 0, is the time after which the run is no longer wanted.
	Limit time.Duration
	// ListSites asks for a call of AddPauses in place of a run.
	ListSites bool

	// compared is true if the experiment's comparison asked for it.
	compared bool
}

func thisCode(x *Experiment) Step { return Step{Experiment: x, Arm: compare.Subject} }

// Proof looks for an experiment that tells the old code from this code. It has
// three stages: search the old code for a listed symptom, compare both under the
// experiment that showed it, and check this code under some others.
type Proof struct {
	claim  Claim
	random *rand.Rand
	// Experiments are in the order in which they are tried.
	Experiments []*Experiment
	// Proven, if not nil, is the one under which this code is compare.Better.
	Proven *Experiment
	// NonPass, if not nil, is a run of this code that keeps the test listed, and
	// Under is its trial, under which it had passed PassesUnder times.
	NonPass     *trial.Observation
	Under       trial.Trial
	PassesUnder int
	// OldFailure is the first run of the old code that showed a listed symptom.
	OldFailure trial.Observation
	// OtherSymptom is the first that it showed and that is not listed.
	OtherSymptom string
	// FailsInCopy is true if this code does not pass in a copy, as the old code did not.
	FailsInCopy bool
	// Needs, if not 0, is the time that a proof would take, and that is not left.
	Needs time.Duration

	// pass counts the times that the search has gone down the list.
	pass int
	// searched is true once only the checks are left, and hasPauses once AddPauses was called.
	searched, hasPauses bool
	// lookedOn is the time spent on other experiments since one showed the failure.
	lookedOn time.Duration
	// unseen are the symptoms that the old code has not shown.
	unseen []string
	// failed are the test or its subtests that have shown one there.
	failed []string
	// oldSubtests and subtests are the most that a run of either version has started.
	oldSubtests, subtests []string
}

// NewProof starts one.
func NewProof(claim Claim) *Proof {
	return &Proof{
		claim:       claim,
		random:      rand.New(rand.NewPCG(uint64(claim.Seed), 0)),
		Experiments: naturalExperiments(claim),
		searched:    !claim.HasOld,
		unseen:      claim.Symptoms,
	}
}

// Next returns the next step, or false when there is no more to do. left is what
// remains of the budget.
func (p *Proof) Next(left time.Duration) (Step, bool) {
	if p.NonPass != nil {
		return Step{}, false
	}
	for _, x := range p.Experiments {
		if x.first && !x.closed && x.Clean < knownRuns {
			return thisCode(x), true
		}
	}
	alone := p.Experiments[0]
	if alone.runs == 0 { // a test that plainly fails needs no control
		return thisCode(alone), true
	}
	if alone.runs == 1 && !p.searched && leastRuns*alone.cost() > left {
		p.Needs = leastRuns * alone.cost()
		return Step{}, false
	}
	if !p.searched {
		if step, ok := p.search(left); ok {
			return step, true
		}
		p.searched = true
	}
	return p.check()
}

// search goes down the list of experiments, each time for longer, until one shows
// a listed symptom.
func (p *Proof) search(left time.Duration) (Step, bool) {
	best := p.mostPromising()
	if best != nil && p.worthProving(best, left) {
		return p.compare(best), true
	}
	for ; p.pass < len(passes); p.pass++ {
		if x := p.untried(p.pass, left); x != nil {
			return Step{Experiment: x, Arm: compare.Control}, true
		}
		// A pause can break a sound test too, so all else has had two passes, or one if the
		// fix itself says that the trouble was with time.
		if !p.hasPauses && (p.pass == 1 || p.claim.DropsSleep) {
			return Step{ListSites: true}, true
		}
	}
	if best != nil {
		p.Needs = p.timeToProve(best)
	}
	return Step{}, false
}

// worthProving is false for a slow proof while the first pass may yet find a quicker one.
// Up to half of the proof's time is spent on that.
func (p *Proof) worthProving(x *Experiment, left time.Duration) bool {
	takes := p.timeToProve(x)
	if takes <= p.claim.Budget/10 {
		return true
	}
	if takes > left {
		return false
	}
	return p.untried(0, left) == nil || p.lookedOn > takes/2
}

// passes multiply an experiment's share of runs and time.
var passes = []int{1, 4, 16}

// untried returns the first experiment that has not had its share of a pass.
func (p *Proof) untried(pass int, left time.Duration) *Experiment {
	for _, x := range p.Experiments {
		if x.closed || x.Old.Failures > 0 {
			continue
		}
		if p.claim.Unchanged && x.Old.Runs >= x.Runs {
			continue
		}
		if pass > 0 && leastRuns*x.cost() > left {
			continue // no proof could come of it in time
		}
		scale := passes[min(pass, x.lastPass)]
		if x.Trial.Delay.Pause > 0 {
			scale = max(1, pass)
		}
		if x.Old.Runs >= x.Runs*scale {
			continue
		}
		if x.Old.Runs == 0 || x.spent < p.claim.Budget/time.Duration(x.part)*time.Duration(scale) {
			return x
		}
	}
	return nil
}

func (p *Proof) mostPromising() *Experiment {
	var best *Experiment
	for _, x := range p.Experiments {
		if x.closed || x.Old.Failures == 0 {
			continue
		}
		if best == nil || p.timeToProve(x) < p.timeToProve(best) {
			best = x
		}
	}
	return best
}

// cleanRunsFor is how often this code has to pass: enough to rule out a third of
// the old rate, so that making a failure somewhat rarer is no fix. Where runs are
// cheap it is never less than what rules out the default rate.
func (p *Proof) cleanRunsFor(x *Experiment) int {
	cheap := min(RunsFor(defaultRate), int(p.claim.Budget/20/max(1, x.cleanCost())))
	return max(RunsFor(x.rate()/3), cheap, 4*len(x.Sites), p.claim.Runs)
}

func (p *Proof) timeToProve(x *Experiment) time.Duration {
	owed := oldFailures
	if x.comparison != nil {
		owed -= x.comparison.Counts(subject, compare.Control).Failures
	}
	oldRuns := int(float64(max(0, owed)) / x.rate())
	newRuns := max(oldRuns, p.cleanRunsFor(x)-x.Clean)
	return time.Duration(oldRuns)*x.oldSpent/time.Duration(x.Old.Runs) + time.Duration(newRuns)*x.cleanCost()
}

// compare follows the experiment's comparison. The failure that chose the experiment is
// no part of that. The copy of this code comes last, since it has to be built.
func (p *Proof) compare(x *Experiment) Step {
	if x.comparison == nil {
		x.comparison = compare.New(compare.ForFix(p.random.Int64()), subject)
	}
	arm, more := x.comparison.Next()
	if !more || arm == compare.SubjectInCopy && x.Clean < p.cleanRunsFor(x) {
		return thisCode(x)
	}
	return Step{Experiment: x, Arm: arm, compared: true}
}

// check runs this code under the plainest conditions and the diagnosed ones, for
// a failure that the proof's own experiment would miss. If a symptom is left that
// the proof says nothing about, it does so under all natural ones.
func (p *Proof) check() (Step, bool) {
	alone := p.Experiments[0]
	for _, x := range p.Experiments {
		// A test that does not pass alone has to pass among the others, however slow.
		if alone.closed && x.plain && x.Clean == 0 {
			return thisCode(x), true
		}
		if !p.owesCheck(x) {
			continue
		}
		step := thisCode(x)
		if x.Trial.Everyone && x.Clean == 0 {
			step.Limit = checkTime
		}
		return step, true
	}
	return Step{}, false
}

// checkTime is what each check is worth waiting for.
const checkTime = 3 * time.Second

func (p *Proof) owesCheck(x *Experiment) bool {
	checksAll := p.Proven != nil && len(p.unseen) > 0 && x.Trial.Delay.Pause == 0
	if x.closed || !x.checked && !checksAll || x.control != nil && x.control.closed {
		return false
	}
	if x.runs > 0 && x.checkSpent >= min(checkTime, p.claim.Budget/40) {
		return false
	}
	if x == p.Experiments[0] {
		return x.Clean < RunsFor(defaultRate)
	}
	return x.Clean < cmp.Or(x.checkRuns, sideRuns)
}
