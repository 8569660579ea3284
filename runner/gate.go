package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const leastBudget = 10 * time.Minute

var errBudget = errors.New("ran out")

// gate decides when reruns may run. Together with go's own packages, no more
// run at once than -p allows: a slot opens when go has no package left for it.
type gate struct {
	session *session
	started time.Time
	slots   chan struct{}
	// budgeted ends with the time for reruns, and reruns also with an outage.
	budgeted, reruns context.Context
	spend, halt      context.CancelCauseFunc
	// done closes when the first pass is over.
	done  chan struct{}
	timer *time.Timer
	ended time.Time

	mu            sync.Mutex
	total, opened int // total is 0 until the packages have been listed
	finished      int
	outage        error
}

func (s *session) newGate(ctx context.Context) *gate {
	g := &gate{session: s, started: time.Now(), slots: make(chan struct{}, s.parallelism()), done: make(chan struct{}), finished: len(s.seen)}
	g.budgeted, g.spend = context.WithCancelCause(ctx)
	g.reruns, g.halt = context.WithCancelCause(g.budgeted)
	return g
}

// expect tells how many packages go has to test.
func (g *gate) expect(packages int) {
	// A budget that the user set is for a clock that starts after the first pass.
	if g.session.opts.Budget == 0 {
		g.change(func() { g.total = packages })
	}
}

func (g *gate) packageDone() { g.change(func() { g.finished++ }) }

func (g *gate) change(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	free := 0
	switch {
	case !g.ended.IsZero():
		free = cap(g.slots)
	case g.total > 0:
		free = cap(g.slots) - max(1, g.total-g.finished)
	}
	for ; g.opened < free; g.opened++ {
		g.slots <- struct{}{}
	}
}

func (g *gate) firstPassDone() {
	budget := g.session.opts.Budget
	if budget == 0 {
		budget = max(leastBudget, 2*time.Since(g.started)).Round(time.Second)
	}
	spent := fmt.Errorf("the --budget of %v for reruns %w", budget, errBudget)
	g.timer = time.AfterFunc(budget-g.session.spent, func() { g.spend(spent) })
	g.change(func() { g.ended = time.Now() })
	close(g.done)
}

func (g *gate) declareOutage() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.outage == nil {
		g.outage = fmt.Errorf("more than --max-failures=%d tests failed", g.session.opts.MaxFailures)
		g.halt(g.outage)
	}
}

// awaitOutage waits for the first pass, and returns its outage if it was one.
func (g *gate) awaitOutage() error {
	<-g.done
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.outage
}

// within runs work in a slot.
func (g *gate) within(ctx context.Context, work func() error) error {
	select {
	case <-g.slots:
		defer func() { g.slots <- struct{}{} }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) close() {
	g.timer.Stop()
	g.spend(nil)
	g.session.spent += time.Since(g.ended)
}
