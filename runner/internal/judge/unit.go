package judge

import (
	"slices"

	"github.com/gotestq/gotestq/runner/internal/trial"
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
	wantsRealEnv              // to show that it does not skip only in a fresh environment
	wantsCheck                // as a neighbour that failed, to show that it can pass in one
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
	// kills and spoils count the processes that it ended, and those that it
	// failed in, while the trial was for others. The first pass counts as one.
	kills, spoils int
	repeats       repeats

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
	case u.phase == wantsRealEnv:
		u.observeRealEnv(t)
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
	case t.outcome == result.OutcomeNone || skipped && len(u.refs) > 0:
		u.countReplay(t)
	case len(u.refs) > 0:
		u.clear(t)
	default:
		u.phase, u.verdict, u.best = settled, result.Pass, t
		if !t.original && slices.ContainsFunc(t.all, func(c trial.Case) bool { return c.Outcome == result.OutcomeSkip }) {
			u.phase = wantsRealEnv
		}
	}
}

func (u *unit) observeRealEnv(t *try) {
	switch {
	case t.failed() && t.kind == result.KindAlone:
		// It may need its neighbours, so this is not yet its result.
		u.phase, u.verdict, u.strange = wantsResult, "", []*try{t, t}
	case t.outcome == result.OutcomeNone:
		u.phase = settled
	default:
		u.phase, u.best = settled, t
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
	case u.excused && t.hung():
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
	case u.alone < limit || u.omitExcused(t):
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
	u.wrote = slices.DeleteFunc(u.wrote, func(path string) bool {
		return u.excused || slices.ContainsFunc(pass.wrote, func(f trial.File) bool { return f.Path == path })
	})
	switch {
	case len(u.wrote) > 0 && slices.ContainsFunc(u.refs, func(ref *try) bool { return !u.allExcused(ref) }):
		u.verdict = result.Failed
	case len(u.failures()) == 0:
		u.verdict = result.Pass
	}
}

// observeAside takes a failure in a trial that was for other tests.
func (u *unit) observeAside(t *try) {
	u.spoils++
	if t.fatal() {
		u.kills++
	}
	switch {
	case t.raced():
		u.pass = nil
		u.begin(t)
	case u.verdict == result.Pass && u.phase == settled && len(u.refs) == 0 && u.spoils == 1 &&
		t.failed() && !t.original && !t.seeded && !t.hung() && u.rules.Retries > 0:
		u.phase, u.ref = wantsCheck, t
	}
}

// observeCheck ends the look at a neighbour that passed first and failed in a
// replay. Unless it can pass in a fresh environment, that failure was ours.
func (u *unit) observeCheck(t *try) {
	u.phase = settled
	if t.outcome == result.OutcomePass {
		u.refs, u.passedAlone, u.wrote = append(u.refs, u.ref), true, nil
		u.clear(t)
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
