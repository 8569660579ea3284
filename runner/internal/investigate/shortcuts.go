package investigate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/safetext"
	"github.com/gotestq/gotestq/internal/symptom"
	"github.com/gotestq/gotestq/runner/internal/revision"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/internal/verify"
	"github.com/gotestq/gotestq/runner/result"
)

// This file looks for the ways to make a test pass that fix nothing. It comes after the
// proof, which has only shown that the test no longer fails.

// shortcuts is what that search has found.
type shortcuts struct {
	// sleep, if not nil, keeps the test listed.
	sleep *verify.Sleep
	// doubt, if not empty, is why the proof does not count.
	doubt string
	// remark goes with a test that is cleared.
	remark string
}

const nothingChanged = "nothing that it is built from or reads differs from the old code (%.7s), comments aside"

// opened has the files that either version has looked at.
func (r *proofRun) opened() map[string]bool {
	names := map[string]bool{}
	for _, e := range []*executor{r.old, r.cand.group.executor} {
		for _, path := range e.openedPaths() {
			names[fromRoot(e.suite, path)] = true
		}
	}
	return names
}

func (r *proofRun) findShortcuts(ctx context.Context) (shortcuts, error) {
	d := r.difference
	test := r.cand.suspect.Test
	opened := r.opened()
	if d.isEmpty(opened) && !r.gone {
		return shortcuts{doubt: fmt.Sprintf(nothingChanged, r.old.suite.Commit())}, nil
	}
	if name := r.proof.DroppedSubtest(); name != "" {
		return shortcuts{doubt: name + ", which fails in the old code, is gone"}, nil
	}
	if name := r.proof.SkippedNeighbour(); name != "" {
		return shortcuts{doubt: name + " now skips, and the old code fails after it. Undo what that test leaves behind."}, nil
	}
	if check := revision.NewTestCheck(d.shipped(d.old), d.shipped(d.now)); check != "" {
		return shortcuts{doubt: "the code under test now asks whether it runs in a test: " + check}, nil
	}
	if name := revision.NewVariable(d.split(d.old), d.split(d.now)); name != "" {
		const doubt = "the code under test now reads the variable %s, and the tests now set it, so other callers may still meet the failure"
		return shortcuts{doubt: fmt.Sprintf(doubt, name)}, nil
	}
	if found, err := r.checkPolluters(ctx); found.doubt != "" || err != nil {
		return found, err
	}
	aboutTime := d.hasNewSleep || revision.MentionsTime(revision.NewWords(d.old, d.now)) || r.proof.IsAboutTime()
	testChanged := d.changesTest(test) || d.changesData(opened)
	if !aboutTime && !testChanged {
		return shortcuts{}, nil
	}

	versions := r.versionsOf(ctx, test)
	versions.sameData = !d.changesData(opened)
	defer versions.close()
	background, err := versions.sites(trial.InBackground)
	if err != nil {
		return doubtOr(err, "it could not be built with pauses")
	}
	assertion := r.readAssertion()
	if aboutTime {
		sleep, err := r.findSleep(versions, assertion, background)
		if sleep != nil || err != nil {
			return shortcuts{sleep: sleep}, err
		}
	}
	// What it sleeps for may have no line that can be late, as another process has none.
	if d.hasNewSleep && revision.OnlySleeps(d.old, d.now) && (r.gone || r.proof.IsSlower()) {
		return shortcuts{doubt: "all that has changed is how long it sleeps. Wait for the event itself."}, nil
	}
	if !testChanged {
		return shortcuts{}, nil
	}
	return r.plantFaults(versions, assertion, background)
}

// findSleepEarly does not wait for the proof if the fix has a new sleep, which makes every
// run of that slow.
func (r *proofRun) findSleepEarly(ctx context.Context) error {
	if r.soughtSleep || r.old == nil || !r.difference.hasNewSleep || !r.proof.PassesAlone() {
		return nil
	}
	versions := r.versionsOf(ctx, r.cand.suspect.Test)
	background, err := versions.sites(trial.InBackground)
	if err == nil {
		r.shortcuts.sleep, err = r.findSleep(versions, r.readAssertion(), background)
	}
	r.soughtSleep = true
	if errors.As(err, new(trial.Unavailable)) {
		return nil // findShortcuts will meet that build again, and report it
	}
	return err
}

func (r *proofRun) findSleep(versions *versions, a assertion, background []string) (*verify.Sleep, error) {
	if r.soughtSleep {
		return nil, nil
	}
	q := verify.SleepQuestion{
		Trial:       r.proof.Passing(),
		Sites:       background,
		IsListed:    a.isListed,
		HasNewSleep: r.difference.hasNewSleep,
	}
	if q.HasNewSleep && r.hasNewSleepAmong(background) {
		all, err := versions.sites(trial.CanPause)
		if err != nil {
			return nil, err
		}
		q.OwnSites = slices.DeleteFunc(all, func(site string) bool { return slices.Contains(background, site) })
	}
	return verify.FindSleep(versions, q)
}

func (r *proofRun) hasNewSleepAmong(sites []string) bool {
	for site, text := range r.cand.group.executor.lineTexts(sites) {
		file, _ := trial.SplitSite(site)
		if strings.Contains(text, "Sleep(") && !bytes.Contains(r.old.suite.ReadSource(file), []byte(text)) {
			return true
		}
	}
	return false
}

// doubtOr makes a build that cannot be had a doubt. Any other error stays one.
func doubtOr(err error, doubt string) (shortcuts, error) {
	if why, unavailable := errors.AsType[trial.Unavailable](err); unavailable {
		return shortcuts{doubt: fmt.Sprintf("%s: %v", doubt, why)}, nil
	}
	return shortcuts{}, err
}

func (r *proofRun) plantFaults(versions *versions, a assertion, background []string) (shortcuts, error) {
	alone := r.cand.past().Alone()
	alone.Race = false
	q := verify.FaultQuestion{
		Ways:       []trial.Trial{alone, {Everyone: true}},
		Proven:     r.proof.Proven,
		DrawsInput: revision.MentionsChance(r.difference.codeOf(r.cand.suspect.Test, r.difference.old)),
		Assertion:  a.failure,
		Panic:      a.panicked,
		Rewritten:  a.rewritten,
		MayGiveUp:  revision.MentionsTime(r.difference.codeOf(r.cand.suspect.Test, r.difference.now)),
		Background: background,
		Seed:       trial.NewSeed(),
	}
	found, err := verify.PlantFaults(versions, q)
	if err != nil {
		return doubtOr(err, "the test has changed, and no faults could be planted to try it")
	}

	switch found.Weakness {
	case verify.Misses:
		return shortcuts{doubt: "it no longer catches a planted fault that the old test catches:\n" + found.Fault.String()}, nil
	case verify.MissesOne:
		const doubt = "it no longer catches a planted fault that strikes once, as the old test does:\n"
		return shortcuts{doubt: doubt + found.Fault.String()}, nil
	case verify.Retries:
		const doubt = "it tries again until it passes, which hides a planted fault that strikes once:\n"
		return shortcuts{doubt: doubt + found.Fault.String()}, nil
	case verify.StepsAround:
		const doubt = "where the old code failed (%s), it lets planted faults through, such as:\n%s"
		return shortcuts{doubt: fmt.Sprintf(doubt, r.proof.Proven, found.Fault)}, nil
	case verify.AvoidsLine:
		const doubt = "the old test still fails on this code, and then runs %s, which the new test never does. " +
			"Its input may only avoid a bug."
		return shortcuts{doubt: fmt.Sprintf(doubt, found.Fault.Site)}, nil
	case verify.NoneCaught:
		return shortcuts{doubt: noneCaught(a, found.Tried)}, nil
	case verify.Unsteady:
		return shortcuts{doubt: "the test has changed, and does not pass in the copy in which faults are planted to try it"}, nil
	}
	if found.Caught == 0 {
		return shortcuts{}, nil
	}
	what := "The test has changed"
	if a.rewritten {
		what = "Its assertion was rewritten"
	}
	const remark = "%s. Of %s, it catches all that the old test catches."
	return shortcuts{remark: fmt.Sprintf(remark, what, safetext.Count(found.Tried, "planted fault"))}, nil
}

func noneCaught(a assertion, tried int) string {
	what := "the test has changed"
	if a.rewritten {
		what = "the assertion that failed is gone or rewritten"
	}
	if tried == 0 {
		return what + ", and no fault could be planted in code that it runs to show that it is as strict as before"
	}
	return fmt.Sprintf("%s, and none of %s shows that it is as strict as before", what, safetext.Count(tried, "planted fault"))
}

// assertion is the statement of the old test that reported the listed failure.
type assertion struct {
	// failure is zero if no statement did.
	failure trial.Failure
	// panicked is the symptom, if that is a panic.
	panicked string
	// rewritten is true if the new test lacks it.
	rewritten bool
	// isListed reports whether a failure of the new test is the listed one, or comes from
	// what may have taken the assertion's place.
	isListed func(trial.Observation) bool
}

func (r *proofRun) readAssertion() assertion {
	old := r.old.suite
	now := r.cand.group.executor.suite
	oldStatements := r.difference.statementsOf(old, r.difference.old)
	statements := r.difference.statementsOf(now, r.difference.now)
	seen := r.proof.OldFailure
	listed := trial.Failure{Symptoms: slices.Concat(r.cand.suspect.Known.Symptoms, seen.Symptoms), Edited: true}

	var failed []string
	if seen.At.File != "" {
		failed = append(failed, statementAt(old, filepath.Join(old.Root, seen.At.File), seen.At.Line))
	}
	for _, text := range listed.Symptoms {
		failed = append(failed, strings.Split(symptom.Parse(text).Statement, " > ")...)
	}
	var a assertion
	for _, text := range listed.Symptoms {
		if strings.HasPrefix(text, "panic") {
			a.panicked = text
		}
	}
	a.rewritten = slices.ContainsFunc(failed, func(text string) bool { return oldStatements[text] && !statements[text] })
	if !seen.Raced && seen.Timeout == 0 && !slices.ContainsFunc(listed.Symptoms, verify.IsCrash) {
		a.failure = listed
		a.failure.At = seen.At
	} else {
		a.rewritten = false // the statement was only where it happened
	}
	a.isListed = func(o trial.Observation) bool {
		if listed.In(o) == trial.Failed {
			return true
		}
		return !oldStatements[statementAt(now, filepath.Join(now.Root, o.At.File), o.At.Line)]
	}
	return a
}

// keepSleeper reports a test that does not wait.
func (r *proofRun) keepSleeper(c *result.Clearance, s *verify.Sleep) {
	r.cand.keep(c, s.Trial, s.Failure, 0)
	const reason = "it sleeps, or does not wait long enough: when %s is reached %s late, it fails. " +
		"Wait for the event itself, on a channel or under testing/synctest."
	c.Reason = fmt.Sprintf(reason, s.Trial.Delay.Site, s.Trial.Delay.Pause)
}
