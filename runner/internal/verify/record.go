package verify

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/compare"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// This file takes in the runs that a Proof has asked for.

// Drop gives up an experiment whose run went past its Limit, or cannot be made.
func (p *Proof) Drop(step Step) { step.Experiment.closed = true }

// Record takes in a step's run. t is the experiment's trial, as it was carried out.
func (p *Proof) Record(step Step, t trial.Trial, o trial.Observation) {
	x := step.Experiment
	// A fix may have edited the statement that fails, or its words.
	outcome := trial.Failure{Symptoms: p.claim.Symptoms, Edited: step.Arm != compare.Control}.In(o)
	if step.Arm != compare.SubjectInCopy {
		x.runs++
		x.spent += o.Elapsed
	}
	if p.searched {
		x.checkSpent += o.Elapsed
	}
	switch step.Arm {
	case compare.Control:
		p.recordOld(step, o, outcome == trial.Failed)
	case compare.Subject:
		p.recordThis(x, t, o, outcome == trial.Failed)
	}
	if step.compared {
		x.comparison.Add(step.Arm, map[string]trial.Outcome{subject: outcome}, o.Elapsed)
	}
	if x.comparison != nil && !p.searched && !x.closed && p.NonPass == nil {
		p.conclude(x)
	}
}

// conclude ends the search, or the experiment, once its comparison is over.
func (p *Proof) conclude(x *Experiment) {
	if _, more := x.comparison.Next(); more {
		return
	}
	err := x.comparison.Proves(subject, compare.Better)
	switch {
	case errors.Is(err, compare.ErrPlace):
		p.FailsInCopy = true
		p.searched = true
	case err != nil:
		x.closed = true
	case x.Clean >= p.cleanRunsFor(x):
		p.Proven = x
		p.checkNear(x)
		p.checkOrders()
		p.searched = true
	}
}

func (p *Proof) recordThis(x *Experiment, t trial.Trial, o trial.Observation, listed bool) {
	if o.AllSubtestsSkipped { // the entry may be there for one of those
		o.Outcome = result.OutcomeSkip
	}
	for _, name := range o.Skipped {
		if slices.ContainsFunc(p.failed, func(failed string) bool { return testname.Within(failed, name) }) {
			o.Outcome = result.OutcomeSkip
			o.Headline = name + " fails in the old code, and skips in this"
			p.keep(t, o, 0)
			return
		}
	}
	if o.Outcome == result.OutcomePass {
		x.Clean++
		x.skipped = union(x.skipped, o.OthersSkipped)
		p.subtests = longer(p.subtests, o.Subtests)
		x.quickest = min(cmp.Or(x.quickest, o.Elapsed), o.Elapsed)
		return
	}
	passedBefore := x.Clean > 0 && x.Trial.Delay.Pause == 0 && !x.mayFailSoundTest
	failsNearProof := x.nearProof && o.Outcome == result.OutcomeFail
	isTheFlake := listed || o.Raced || failsNearProof
	if !x.isControl && (isTheFlake || x.plain || passedBefore) {
		p.keep(t, o, x.Clean)
		return
	}
	// It does not bear this condition for another reason, such as a neighbour that
	// it needs. That is not what it was listed for, and proves nothing either.
	x.closed = true
	p.halveSecondRound(x)
}

func (p *Proof) keep(t trial.Trial, o trial.Observation, passes int) {
	p.NonPass = &o
	p.Under = t
	p.PassesUnder = passes
}

func (p *Proof) recordOld(step Step, o trial.Observation, listed bool) {
	x := step.Experiment
	if !step.compared && p.mostPromising() != nil {
		p.lookedOn += o.Elapsed
	}
	x.Old.Add(listed)
	x.oldSpent += o.Elapsed
	if listed && p.OldFailure.Outcome == "" {
		p.OldFailure = o
	}
	p.oldSubtests = longer(p.oldSubtests, o.Subtests)
	x.oldQuickest = min(cmp.Or(x.oldQuickest, o.Elapsed), o.Elapsed)
	isFair := x.Trial.Delay.Pause == 0 && !x.mayFailSoundTest
	if !listed && isFair && len(o.Symptoms) > 0 {
		p.OtherSymptom = cmp.Or(p.OtherSymptom, o.Symptoms[0])
	}
	if listed {
		x.neighbours = union(x.neighbours, o.Before)
		x.oldSkipped = union(x.oldSkipped, o.OthersSkipped)
		p.failed = append(p.failed, o.Failed...)
		p.unseen = slices.DeleteFunc(slices.Clone(p.unseen), func(symptom string) bool {
			return trial.Failure{Symptoms: []string{symptom}}.In(o) == trial.Failed
		})
	}
	p.narrow(x, o, listed)
}
