package judge

import (
	"slices"

	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// maxHungAlone keeps a hung test from costing a timeout for every retry: it
// gets one whole timeout alone, and one brief one.
const maxHungAlone = 2

// phase is what a unit is waiting for.
type phase int

const (
	wantsResult  phase = iota // a first result, or one without its excused subtests
	wantsAlone                // to show whether its failure repeats
	wantsReplay               // to pass among its neighbours
	wantsCheck                // as a neighbour that failed, to show whether the rerun itself was why
	wantsRepeats              // as a changed test, to pass many times
	settled
)

// unit is a top-level test, which is what gets rerun.
type unit struct {
	name    string
	rules   *Rules
	phase   phase
	tries   []*try
	watched map[string]bool

	round
	// refs has the failure that began each round.
	refs []*try
	// omit has the excused subtests that it now runs without.
	omit []string
	// omitted has the other tries whose failures added to omit.
	omitted []*try
	seeds   []string
	wrote   []string
	// best is the latest try that speaks for its other subtests.
	best *try
	// kills counts the processes that it ended. spoils and freshSpoils count
	// those that it failed in, by their environment, when they were for others.
	kills, spoils, freshSpoils int
	repeats                    repeats
	// needsRealEnv is true if it passed first and always fails in a fresh environment.
	needsRealEnv bool
	// rounds counts those that began by leaving subtests out.
	rounds int
	// deselected is true if TestMain leaves it out, so that it is owed no result.
	deselected bool
	// gated is true if what it failed with in a rerun had skipped in the first pass.
	gated bool
	// passedIn is the latest replay that it passed in.
	passedIn *trial.Trial
	// checked is true once its failure as a neighbour has been looked into.
	checked bool

	verdict result.Verdict
	// pass is the try that cleared it.
	pass *try
}

// round is the judging of one failure. Leaving out excused subtests can uncover
// another, which begins the next.
type round struct {
	ref *try
	// excused is true if an entry for the whole test excuses ref.
	excused                   bool
	alone, replays            int
	passedAlone, triedRealEnv bool
	// strange are the tries in a fresh environment that did not repeat ref.
	strange []*try
	// held is a pass under conditions that were in doubt.
	held *try
}

func (u *unit) begin(failure *try) {
	u.round = round{ref: failure, excused: u.wholeExcused(failure)}
	u.refs, u.best = append(u.refs, failure), failure
	u.seeds = mergeSeeds(failure.seeds, u.seeds)
	if failure.fatal() {
		u.kills++
	}
	final := failure.raced() || u.rules.Retries == 0
	switch {
	case u.excused && (final || failure.hung()):
		u.settleFailure(failure, false)
	case !u.excused && (final || failure.hung()) && u.allExcused(failure) && u.omitExcused(failure):
	case final:
		u.settleFailure(failure, false)
	default:
		u.phase = wantsAlone
	}
}

func (u *unit) settleFailure(last *try, proven bool) {
	u.phase, u.verdict = settled, result.Failed
	if proven || last.raced() {
		u.verdict = result.Broken
	}
}

// observe takes a try of a trial that was for this unit.
func (u *unit) observe(t *try) {
	switch {
	case t.raced():
		u.begin(t)
	case u.phase == wantsResult:
		u.observeResult(t)
	case u.phase == wantsAlone:
		u.observeAlone(t)
	case u.phase == wantsReplay:
		u.observeReplay(t)
	case u.phase == wantsCheck:
		u.observeCheck(t)
	case u.phase == wantsRepeats:
		u.observeRepeat(t)
	}
}

func (u *unit) observeResult(t *try) {
	skipped := t.outcome == result.OutcomeSkip
	switch {
	case t.failed():
		u.begin(t)
	case t.finished && t.original && !isBenchmark(u.name) && !slices.ContainsFunc(u.tries, (*try).started):
		u.phase, u.verdict, u.deselected = settled, result.Pass, true
	case t.outcome == result.OutcomeNone || skipped && len(u.refs) > 0:
		u.countReplay(t)
	case len(u.refs) > 0:
		u.clear(t)
	default:
		u.phase, u.verdict, u.best = settled, result.Pass, t
	}
}

// hold takes a pass or a skip that cannot count yet.
func (u *unit) hold(t *try) {
	if t.outcome == result.OutcomePass {
		u.held = t
	}
}

func (u *unit) observeAlone(t *try) {
	u.alone++
	limit := u.rules.Retries
	if u.ref.hung() {
		limit = min(limit, maxHungAlone)
	}
	switch {
	case t.outcome == result.OutcomePass:
		u.passedAlone, u.phase = true, wantsReplay
		if u.excused || u.rules.NoReplay && !u.ref.late() && len(u.wrote) == 0 {
			u.clear(t)
		}
	case u.excused && t.hung() && u.wholeExcused(t):
		u.settleFailure(t, false)
	case u.excused && (!t.failed() || u.wholeExcused(t)):
		if u.alone >= limit || !t.failed() {
			u.settleFailure(t, t.failed())
		}
	case !t.repeats(u.ref):
		u.phase, u.strange = wantsReplay, append(u.strange, t)
		if u.excused { // the new failure stands until a replay says otherwise
			u.best = t
		}
	case u.alone < limit || u.allExcused(t) && u.omitExcused(t):
	case !u.ref.original:
		// It has only ever run in a fresh environment, which may be the reason.
		u.phase, u.replays = wantsReplay, u.rules.Retries-1
	default:
		u.settleFailure(t, true)
	}
}

func (u *unit) observeReplay(t *try) {
	switch {
	case t.outcome == result.OutcomePass:
		u.clear(t)
	case u.gated && t.original && t.gatesOpen && t.outcome == result.OutcomeSkip:
		u.phase, u.verdict, u.best = settled, result.Pass, t // it skips whatever the others do
	case u.held != nil && t.original && t.failed() && !t.repeats(u.ref):
		u.clear(u.held) // it trips over what its failure left in the real home
	case u.excused && t.failed() && u.wholeExcused(t):
		u.best = t
		u.settleFailure(t, true)
	case t.failed() && u.omitExcused(t):
	default:
		u.countReplay(t)
	}
}

// countReplay takes a replay that was no pass.
func (u *unit) countReplay(t *try) {
	u.replays++
	u.triedRealEnv = u.triedRealEnv || t.original
	if t.failed() {
		u.best = t
	}
	if !t.original && (u.ref == nil || !t.repeats(u.ref)) {
		u.strange = append(u.strange, t)
	}
	if t.hung() {
		u.replays = max(u.replays, u.rules.Retries)
	}
	switch {
	case u.replays < u.rules.Retries || u.owedRealEnv():
	case len(u.refs) == 0:
		u.phase, u.verdict = settled, result.Unrun
	default:
		u.settleFailure(t, t.failed())
	}
}

// owedRealEnv reports whether a fresh environment may be all that is wrong.
func (u *unit) owedRealEnv() bool {
	return !u.triedRealEnv && (len(u.strange) > 0 || u.ref != nil && !u.ref.original)
}

// wantsOriginal reports whether the next replay is in the user's environment:
// the last one is, if it is owed, and all are once the test has gone wrong in
// the same new way both alone and in a replay.
func (u *unit) wantsOriginal() bool {
	if n := len(u.strange); n > 1 {
		if a, b := u.strange[n-2], u.strange[n-1]; a.outcome == b.outcome && (!b.failed() || b.repeats(a)) {
			return true
		}
	}
	return u.owedRealEnv() && u.replays >= u.rules.Retries-1
}

func (u *unit) clear(pass *try) {
	u.phase, u.verdict, u.pass, u.best = settled, result.Flaky, pass, pass
	u.wrote = notRewritten(u.wrote, pass.wrote)
	switch {
	case len(u.wrote) > 0 && slices.ContainsFunc(u.refs, func(ref *try) bool { return !u.allExcused(ref) }):
		u.verdict = result.Failed
	case len(u.failures()) == 0:
		u.verdict = result.Pass
	}
}

// blocks reports whether the unit is settled in a way that no entry excuses.
func (u *unit) blocks() bool {
	switch {
	case u.phase != settled || u.verdict == result.Pass || u.verdict == result.Flaky:
		return false
	case u.verdict == result.Unrun:
		return true
	}
	return !u.excused || !u.wholeExcused(u.best)
}
