package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gotestq/gotestq/runner/internal/change"
	"github.com/gotestq/gotestq/runner/internal/gotool"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/result"
)

// Run tests the workspace's packages. Package runner says what it promises.
func Run(ctx context.Context, w *testbin.Workspace, cfg Config) (*result.Run, error) {
	packages := newCatalog(ctx, w)
	rec := newRecorder(w, packages, cfg.Listener)
	inHand, err := change.Find(ctx, w, cfg.Change, rec.note)
	if err != nil {
		return nil, err
	}
	r := &rounds{
		w:        w,
		cfg:      cfg,
		packages: packages,
		rec:      rec,
		change:   inHand,
		coverage: &runCoverage{w: w},
		logs:     &logStore{},
		failures: &failureCount{rec: rec, excuses: cfg.Entries.Excuses},
		planner:  &planner{w: w, selection: cfg.Selection, reruns: cfg.Reruns, packages: packages, rec: rec},
	}
	r.planner.doubtCache(inHand)
	err = r.run(ctx)
	if _, usage := errors.AsType[*testbin.UsageError](err); usage {
		return nil, err
	}

	run := rec.run
	if refusal, ok := errors.AsType[*gotool.Refusal](err); ok {
		fmt.Fprintln(cfg.Listener.Stderr, refusal)
		run.GoStatus = refusal.Status
		run.Complete = false
		err = nil
	}
	if ctx.Err() != nil {
		run.Complete = false
		err = nil
	}
	err = errors.Join(err, r.coverage.finish(run))
	if err != nil {
		run.Complete = false
	}
	r.planner.recordParts(run)
	return rec.finish(inHand.Origin()), err
}

// rounds wires the steps together. There is more than one round only under -failfast.
type rounds struct {
	w        *testbin.Workspace
	cfg      Config
	packages *catalog
	rec      *recorder
	change   *change.Change
	coverage *runCoverage
	logs     *logStore
	failures *failureCount
	planner  *planner
	// spent is the time that reruns have had in earlier rounds.
	spent time.Duration
}

func (r *rounds) run(ctx context.Context) error {
	next, err := r.planner.plan(ctx)
	for err == nil && !next.isEmpty() {
		next, err = r.round(ctx, next)
	}
	return err
}

// round runs a first pass and judges its failures. It returns the packages that
// -failfast kept from starting, if they should have their turn after all.
func (r *rounds) round(ctx context.Context, p plan) (plan, error) {
	before := r.rec.startedCount()
	budget := newBudget(ctx, r.cfg.Reruns, r.spent)
	slots := newSlots(parallelism(r.w), before)
	judges := r.newJudges(budget, slots)

	first := &firstPass{
		w:        r.w,
		reruns:   r.cfg.Reruns,
		packages: r.packages,
		rec:      r.rec,
		coverage: r.coverage,
		logs:     r.logs,
		failures: r.failures,
		judges:   judges,
	}
	parts := &splitPass{first: first, judges: judges, earlier: r.cfg.Selection.Earlier}
	failed, err := parts.runBeside(ctx, p, r.planner)
	budget.start()
	slots.firstPassEnded()
	judges.finish()
	r.spent += budget.stop()

	if ctx.Err() == nil && (!failed || r.rec.startedCount() == 0) {
		return plan{}, err
	}
	all, listErr := r.packages.list()
	missing := slices.DeleteFunc(r.packages.selected(), r.rec.hasStarted)
	failFast := r.w.Line.On("failfast")
	if failFast && err == nil && ctx.Err() == nil && r.rec.mayGoOn(before) {
		return plan{groups: r.planner.groups(all, missing)}, nil
	}
	for _, path := range missing {
		r.rec.settle(neverStarted(ctx, r.w, r.packages, path))
	}
	if failFast { // only the listing can tell that nothing was left out
		err = cmp.Or(err, listErr)
	}
	return plan{}, err
}

func (r *rounds) newJudges(budget *budget, slots *slots) *judges {
	return &judges{
		w:        r.w,
		rules:    r.cfg.Reruns,
		entries:  r.cfg.Entries,
		packages: r.packages,
		rec:      r.rec,
		change:   r.change,
		coverage: r.coverage,
		budget:   budget,
		slots:    slots,
		extra: &extraRuns{
			change: r.change,
			rules:  r.cfg.Reruns,
			budget: budget,
			rec:    r.rec,
			queue:  &extraQueue{free: parallelism(r.w)},
		},
		base: &baseCheck{
			change:     r.change,
			entries:    r.cfg.Entries,
			rules:      r.cfg.Reruns,
			remembered: r.cfg.Selection.Remembered,
			budget:     budget,
			rec:        r.rec,
		},
	}
}

func parallelism(w *testbin.Workspace) int { return w.Line.Parallelism(runtime.GOMAXPROCS(0)) }
