package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gotestq/gotestq/runner/internal/judge"
	"github.com/gotestq/gotestq/runner/internal/logic/stream"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/internal/machine/worktree"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/result"
)

// job is one package on its way from the first pass to its verdicts.
type job struct {
	*session
	gate      *gate
	path      string
	collector *stream.Collector
	failed    []string
	link      *link

	suite *suite.Suite
	pkg   *result.Package
	data  worktree.Snapshot
	cover packageCoverage
}

// link is a test binary in the making.
type link struct {
	cancel context.CancelFunc
	done   chan struct{}
	binary *suite.Binary
	err    error
}

// warmUp starts the link while the package's other tests still run.
func (j *job) warmUp() { j.startLink(j.gate.reruns) }

func (j *job) startLink(ctx context.Context) {
	if j.link != nil {
		return
	}
	l := &link{done: make(chan struct{})}
	ctx, l.cancel = context.WithCancel(ctx)
	j.link = l
	go func() {
		all, _ := j.listing()
		j.gate.expect(len(all.paths))
	}()
	go func() {
		defer close(l.done)
		l.err = j.gate.within(ctx, func() (err error) {
			l.binary, err = j.Link(ctx, j.path)
			return err
		})
	}()
}

// coolDown ends the link, if there is one, and removes its binary.
func (j *job) coolDown() {
	if l := j.link; l != nil {
		l.cancel()
		if <-l.done; l.binary != nil {
			l.binary.Remove()
		}
		j.link = nil
	}
}

// judge runs the trials that the package's first pass calls for.
func (j *job) judge(ctx context.Context, record *stream.Record) *result.Package {
	defer j.coolDown()
	j.update(func() { j.progress.Rerunning++ })
	defer j.update(func() { j.progress.Rerunning-- })
	j.pkg = newPackage(j.path, record)
	all, stopped := j.listing()
	if _, listed := all.byPath[j.path]; stopped == nil && !listed {
		stopped = errors.New("go list does not know the package")
	}
	first, rules := j.readFirst(ctx, all, record)
	verdicts := judge.New(rules, first)
	switch {
	case !record.Ended:
		stopped = errors.New("go test was stopped")
	case stopped == nil:
		verdicts, stopped = j.rerun(verdicts, rules, first)
	}
	if ctx.Err() != nil {
		stopped = errors.New("the run was interrupted")
	}
	j.conclude(verdicts, stopped, all.listedAs(j.path))
	return j.pkg
}

func (j *job) readFirst(ctx context.Context, all listing, record *stream.Record) (*trial.Process, judge.Rules) {
	own := *j.Workspace
	own.Line = own.Line.Skipping(j.skips[j.path])
	j.suite = own.Suite(all.find(j.path))
	first := j.suite.Read(record, own.Line, nil)
	dir := j.suite.Package.Dir
	if dir != "" {
		j.data = worktree.Look(dir)
		first.Wrote = j.data.WrittenSince(ctx, j.data.Before(record.Started), dir)
	}
	rules := judge.Rules{
		Retries: j.opts.Retries, NoReplay: j.opts.NoReplay, Seed: j.Seed, Selected: j.suite.Selected(),
		ChecksAtExit: j.suite.Source.ChecksAtExit, GatesChecks: j.suite.Source.GatesChecks,
		Repeats: own.Line.Repeats() > 1, FailFast: own.Line.On("failfast"),
		Excuses: func(test string, symptoms []string) bool {
			return j.opts.Excuses(result.TestID{Package: all.listedAs(j.path), Test: j.Secrets.InNames().Mask(test)}, symptoms)
		},
		Feeds: j.suite.Source.Feeds,
		Fits: func(t trial.Trial) bool {
			_, err := j.suite.LineFor(t)
			return err == nil
		},
	}
	j.addChanged(&rules, first)
	j.cover.lost = !first.Finished && !first.ExitedZero && !timedOut(first) && !record.Finished
	return first, rules
}

func timedOut(p *trial.Process) bool {
	return p.Outside != nil && p.Outside.Hung || slices.ContainsFunc(trial.Leaves(p.Cases), func(c *trial.Case) bool { return c.Detail.Hung })
}

// rerun returns the judge that has the last word, and why it was cut short.
func (j *job) rerun(verdicts *judge.Judge, rules judge.Rules, first *trial.Process) (*judge.Judge, error) {
	ran, stopped := j.trials(j.gate.reruns, verdicts)
	if !ran && !j.cover.lost {
		return verdicts, nil
	}
	// Reruns may start early, but must not count if the first pass then turns
	// out to be an outage: verdicts would depend on which package was quicker.
	if outage := j.gate.awaitOutage(); outage != nil {
		j.note("%v, so none was rerun; raise the limit to have them judged", outage)
		j.coolDown()
		rules.Retries, rules.Changed = 0, nil
		verdicts = judge.New(rules, first)
		if _, stopped = j.trials(j.gate.budgeted, verdicts); stopped == nil {
			stopped = outage
		}
	} else if stopped != nil && j.gate.budgeted.Err() == nil {
		j.note("%s could not be rerun: %v", j.path, stopped)
	}
	if errors.Is(stopped, errBudget) {
		j.note("%v; raise it to have every failure judged", stopped)
	}
	j.recoverCoverage(verdicts, rules.Retries > 0)
	return verdicts, stopped
}

// trials reports whether any trial was wanted.
func (j *job) trials(ctx context.Context, verdicts *judge.Judge) (ran bool, err error) {
	for {
		t, wanted := verdicts.Next()
		if !wanted {
			return ran, nil
		}
		ran = true
		p, err := j.try(ctx, t, j.emit)
		if err != nil {
			return ran, err
		}
		verdicts.Observe(t, p)
	}
}

// try runs one trial, linking the binary first if that has not been done.
func (j *job) try(ctx context.Context, t trial.Trial, emit func(*result.Event)) (p *trial.Process, err error) {
	j.startLink(ctx)
	<-j.link.done
	if j.suite.Binary, err = j.link.binary, j.link.err; err == nil {
		t.Original, t.Env = t.Original && !j.opts.Isolate, j.seedEnv(t.RunSeed)
		err = j.gate.within(ctx, func() error {
			setup := suite.Setup{Attempt: len(j.pkg.Processes) + 1, Emit: emit, CoverProfile: j.nextProfile(), CoverDir: j.nextCoverDir(t)}
			p, err = j.suite.Run(ctx, t, setup)
			return err
		})
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("%.500s", err.Error())
	}
	before := j.data
	j.data = worktree.Look(j.suite.Package.Dir)
	p.Wrote = j.data.WrittenSince(ctx, before, j.suite.Package.Dir)
	j.pkg.Processes = append(j.pkg.Processes, result.Process{Kind: t.Kind, Started: p.Started, Elapsed: p.Elapsed.Seconds(), Failed: !p.Clean})
	j.takeProfile(t, p)
	return p, nil
}
