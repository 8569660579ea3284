package investigate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/safetext"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/revision"
	"github.com/gotestq/gotestq/runner/internal/stats"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/internal/verify"
	"github.com/gotestq/gotestq/runner/result"
)

// proofRun carries out the steps of one candidate's verify.Proof.
type proofRun struct {
	cand  *candidate
	proof *verify.Proof
	// gone is true if the history stands in for a failure of the old code.
	gone bool
	// old runs the old code, and difference is nil without it. Then noOld says why.
	old        *executor
	difference *difference
	noOld      string
	// diagnosedSites are the lines of this code that stand for those which a diagnosis found late.
	diagnosedSites []string
	// done is true once the proof has ended, and shortcuts have been looked for.
	done      bool
	shortcuts shortcuts
	// soughtSleep is true once verify.FindSleep has had its turn.
	soughtSleep bool
	// copied runs this code in a copy, once that is needed. noCopy says why it could not be had.
	copied *executor
	noCopy error
}

// prove is the task of a candidate with a known failure.
func (cand *candidate) prove(ctx context.Context, deadline time.Time) error {
	if err := cand.group.open(ctx); err != nil || cand.obstacle != "" {
		return err
	}
	if cand.proving == nil {
		r, err := startProof(ctx, cand)
		if err != nil {
			return err
		}
		cand.proving = r
	}
	r := cand.proving
	end, _ := ctx.Deadline()
	for !r.done && time.Now().Before(deadline) {
		step, more := r.proof.Next(time.Until(end))
		if r.proof.Needs > 0 {
			cand.noticeShortfall(r.proof.Needs)
		}
		if !more || r.shortcuts.sleep != nil {
			return r.finish(ctx)
		}
		if err := r.take(ctx, step); err != nil {
			return err
		}
		if err := r.findSleepEarly(ctx); err != nil {
			return err
		}
	}
	return nil
}

func startProof(ctx context.Context, cand *candidate) (*proofRun, error) {
	known := cand.suspect.Known
	r := &proofRun{cand: cand, gone: verify.Gone(cand.recordBefore(), known.CleanPasses)}
	if err := r.openOld(ctx); err != nil {
		return nil, err
	}
	r.proof = verify.NewProof(verify.Claim{
		Past:       cand.past(),
		Symptoms:   known.Symptoms,
		HasOld:     r.old != nil && !r.gone,
		Unchanged:  r.old != nil && r.difference.looksEmpty(),
		DropsSleep: r.old != nil && slices.Contains(revision.NewWords(r.difference.now, r.difference.old), "Sleep"),
		SetsCPUs:   r.old != nil && r.difference.addsToTests("GOMAXPROCS"),
		Runs:       cand.group.Runs,
		Budget:     cand.group.Budget,
		Seed:       trial.NewSeed(),
		Now:        time.Now(),
	})
	if late := cand.past().LateLines(); len(late) > 0 {
		suite := cand.group.executor.suite
		suite.PauseAt = cmp.Or(suite.PauseAt, late[0].Site) // as the repeat command has it
		sites, err := r.matchSites(ctx)
		if err != nil {
			return nil, err
		}
		r.diagnosedSites = r.proof.AddDiagnosedPauses(late, sites)
	}
	return r, nil
}

func (r *proofRun) finish(ctx context.Context) error {
	passes := r.proof.NonPass == nil && (r.proof.Proven != nil || r.gone)
	if passes && r.old != nil && r.shortcuts.sleep == nil {
		var err error
		r.shortcuts, err = r.findShortcuts(ctx)
		if err != nil {
			return err
		}
	}
	r.done = true
	for _, e := range []*executor{r.old, r.copied} {
		if e != nil {
			e.suite.Close()
		}
	}
	return nil
}

// recordBefore is the test's record up to its last failure. With the clean runs
// since then in it, the rate to rule out would fall as fast as they add up.
func (cand *candidate) recordBefore() stats.Count {
	s := cand.suspect
	return stats.Count{Runs: s.Runs - s.Known.RunsSince, Failures: s.Failures}
}

// openOld builds the first of the old commits that can serve.
func (r *proofRun) openOld(ctx context.Context) error {
	r.noOld = "no commit is known to have the failure, as outside a git repository"
	for i, commit := range r.cand.suspect.Known.Commits {
		err := r.openCommit(ctx, commit)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if i == 0 {
			r.noOld = fmt.Sprintf("the old code, %.7s, cannot be run: %v", commit, err)
		}
	}
	return nil
}

// errOtherBranch is for a failure that this code need not have had, and so cannot have fixed.
var errOtherBranch = errors.New("it is not in the history of HEAD")

func (r *proofRun) openCommit(ctx context.Context, commit string) error {
	g := r.cand.group
	now := g.executor.suite
	repo, err := now.Repository(ctx, now.Package.Dir)
	if err != nil {
		return err
	}
	if !repo.IsAncestor(ctx, commit) {
		return errOtherBranch
	}
	g.Progress(fmt.Sprintf("building %s at %.7s", now.Package.ImportPath, commit))
	old, err := g.executor.at(ctx, commit, r.cand.suspect.Test, trial.Trial{Race: r.cand.failed.Race})
	if err != nil {
		return err
	}
	r.difference, err = readDifference(ctx, old.suite, now)
	if err != nil {
		old.suite.Close()
		return err
	}
	r.old = old
	return nil
}

func (r *proofRun) take(ctx context.Context, step verify.Step) error {
	if step.ListSites {
		sites, err := r.matchSites(ctx)
		r.proof.AddPauses(sites)
		return err
	}
	g := r.cand.group
	t := r.trialOf(step)
	e, version := r.executorFor(ctx, step.Arm)
	if e == nil {
		r.proof.Record(step, t, trial.Observation{Outcome: result.OutcomeNone})
		return ctx.Err()
	}
	clean := safetext.Count(r.proof.CleanRuns(), "clean run")
	g.Progress(fmt.Sprintf("%s: %s; now %s, %s", r.cand.suspect.TestID, clean, version, t))

	limited := ctx
	if step.Limit > 0 {
		var stop context.CancelFunc
		limited, stop = context.WithTimeout(ctx, step.Limit)
		defer stop()
	}
	o, err := e.run(limited, r.cand.suspect.Test, t)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && limited.Err() != nil, isObstacle(err), errors.Is(err, testbin.ErrNoCopy):
		r.proof.Drop(step) // it is too slow, or something such as -race cannot be had
	case err != nil:
		return err
	case o.Crasher != "" && t.Everyone && !slices.Contains(g.crashers, o.Crasher):
		g.crashers = append(g.crashers, o.Crasher) // the next process goes without it
	default:
		r.proof.Record(step, t, o)
	}
	return nil
}

// executorFor also names the version. It returns nil for a copy that cannot be had.
func (r *proofRun) executorFor(ctx context.Context, arm compare.Arm) (*executor, string) {
	now := r.cand.group.executor
	switch arm {
	case compare.Control:
		return r.old, fmt.Sprintf("%.7s", r.old.suite.Commit())
	case compare.Subject:
		return now, "this code"
	}
	if r.copied == nil && r.noCopy == nil {
		r.cand.group.Progress("building " + r.cand.suspect.Package + " in a copy")
		r.copied, r.noCopy = now.in(ctx, testbin.Tree{}, r.cand.suspect.Test, trial.Trial{Race: r.cand.failed.Race})
	}
	return r.copied, "this code in a copy"
}

// trialOf spells out a step's experiment for the version that it runs.
func (r *proofRun) trialOf(step verify.Step) trial.Trial {
	x := step.Experiment
	g := r.cand.group
	t := g.trialOf(x.Trial, x.Reshuffle, r.cand.suspect.Test)
	if step.Arm == compare.Control {
		return t
	}
	if len(x.Sites) > 0 {
		t.Delay.Site = x.Sites[x.Clean%len(x.Sites)]
	}
	// A neighbour that is gone may only have been renamed.
	tests := g.executor.suite.Source.Tests
	isGone := func(name string) bool { return !slices.Contains(tests, testname.Top(name)) }
	if r.old != nil && slices.ContainsFunc(t.Among, isGone) {
		isOld := func(name string) bool { return slices.Contains(r.old.suite.Source.Tests, name) }
		t.Among = slices.Concat(t.Among, slices.DeleteFunc(slices.Clone(tests), isOld))
	}
	return t
}

// matchSites returns the lines of the old code that can be late, with what has become of them.
func (r *proofRun) matchSites(ctx context.Context) ([]verify.Site, error) {
	now := r.cand.group.executor
	old := cmp.Or(r.old, now)
	alone := r.cand.past().Alone()
	r.cand.group.Progress("building " + r.cand.suspect.Package + " with pauses")
	oldSites, oldErr := old.sites(ctx, r.cand.suspect.Test, alone)
	sites, err := now.sites(ctx, r.cand.suspect.Test, alone)
	err = cmp.Or(oldErr, err)
	if isObstacle(err) {
		return nil, nil
	}
	unchanged := func(file string) bool { return bytes.Equal(old.suite.ReadSource(file), now.suite.ReadSource(file)) }
	return verify.MatchSites(oldSites, old.lineTexts(oldSites), now.lineTexts(sites), unchanged), err
}

// conclude fills in what the proof came to. unfinished says why it may not have ended.
func (r *proofRun) conclude(ctx context.Context, c *result.Clearance, unfinished string) {
	p := r.proof
	passes := r.cand.suspect.Known.CleanPasses
	c.Runs = p.CleanRuns()
	c.Rate = verify.Rate(r.cand.recordBefore())
	runs := safetext.Count(c.Runs, "run")
	switch {
	case p.NonPass != nil:
		r.cand.keep(c, p.Under, *p.NonPass, p.PassesUnder)
	case r.shortcuts.sleep != nil:
		r.keepSleeper(c, r.shortcuts.sleep)
	case r.shortcuts.doubt != "":
		c.Basis = result.BasisUnproven
		c.Reason = fmt.Sprintf("it passed %s, but %s", runs, r.shortcuts.doubt)
	case r.done && r.gone:
		c.Message = r.shortcuts.remark
		c.Cleared = true
		c.Basis = result.BasisGone
		c.RuledOut = stats.RuledOut(passes)
		c.Reason = fmt.Sprintf("gone: its last %d first passes were clean, and so were %s now", passes, runs)
	case r.done && p.Proven != nil:
		x := p.Proven
		c.Message = r.shortcuts.remark
		c.Cleared = true
		c.Basis = result.BasisFixed
		c.Reason = fmt.Sprintf("fixed: %s, the old code (%.7s) failed %d of %d runs, and this code none of %d",
			x, r.old.suite.Commit(), x.Old.Failures, x.Old.Runs, x.Clean)
	case !r.done && ctx.Err() != nil:
		c.Reason = unfinished
	default:
		c.Basis = result.BasisUnproven
		c.Reason = fmt.Sprintf("it passed %s, but %s", runs, r.lack(ctx, unfinished))
		c.Message = fmt.Sprintf("The history clears it after %d clean first passes in a row, and has %d.",
			verify.RunsFor(c.Rate), passes)
	}
}

// lack says what kept the proof from being made.
func (r *proofRun) lack(ctx context.Context, unfinished string) string {
	tried, old := r.proof.Tried()
	switch {
	case r.gone, r.proof.Proven != nil:
		return unfinished
	case r.old == nil:
		return r.noOld
	case r.difference.isEmpty(r.opened()):
		return fmt.Sprintf(nothingChanged, r.old.suite.Commit()) + r.shallowHint(ctx)
	case r.noCopy != nil:
		return fmt.Sprintf("it could not be tried in a copy of the checkout, as the old code was: %v", r.noCopy)
	case r.proof.FailsInCopy:
		return "in a copy of the checkout it does not pass either, so the old code may only have failed for being in one"
	case r.proof.Needs > 0 && (old.Runs == 0 || old.Failures > 1):
		return fmt.Sprintf("a proof takes about %s; raise --budget", roughly(r.proof.Needs))
	case old.Runs == 0, old.Failures > 0 && !r.done:
		return unfinished
	case old.Failures > 0:
		return fmt.Sprintf("no experiment told it from the old code (%.7s), which failed %d of %d runs",
			r.old.suite.Commit(), old.Failures, old.Runs)
	case r.proof.OtherSymptom != "":
		const text = "in %s the old code (%.7s) failed only with a symptom that is not listed. " +
			"If this is the flake, correct the entry's symptoms:\n%s"
		return fmt.Sprintf(text, safetext.Count(old.Runs, "run"), r.old.suite.Commit(), r.proof.OtherSymptom)
	}

	text := fmt.Sprintf("the old code (%.7s) did not show the failure either, in %s: %s",
		r.old.suite.Commit(), safetext.Count(old.Runs, "run"), strings.Join(tried, "; "))
	if !r.done {
		text += ". Then " + unfinished
	}
	return text + r.shallowHint(ctx)
}

func (r *proofRun) shallowHint(ctx context.Context) string {
	now := r.cand.group.executor.suite
	if repo, err := now.Repository(ctx, now.Package.Dir); err == nil && repo.IsShallow() {
		return `. This clone is shallow, so that commit may have the fix already; run "git fetch --unshallow"`
	}
	return ""
}
