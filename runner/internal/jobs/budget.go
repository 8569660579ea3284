package jobs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/result"
)

// leastBudget is the time for reruns after a quick first pass.
const leastBudget = 10 * time.Minute

var errBudget = errors.New("ran out")

// budget says for how long there may be reruns. Its clock starts when the first pass ends.
type budget struct {
	rules Reruns
	// timed ends with the time for reruns, and reruns also with a mass failure.
	timed, reruns context.Context
	endTimed      context.CancelCauseFunc
	endReruns     context.CancelCauseFunc

	created time.Time
	// spent is what earlier rounds have used.
	spent time.Duration
	// tested adds up the nanoseconds for which the first pass's test binaries ran.
	tested atomic.Int64
	// started closes when the first pass is over. Only then are the next fields set.
	started   chan struct{}
	startedAt time.Time
	total     time.Duration
	timer     *time.Timer

	mu          sync.Mutex
	massFailure error
}

func newBudget(ctx context.Context, rules Reruns, spent time.Duration) *budget {
	b := &budget{rules: rules, created: time.Now(), spent: spent, started: make(chan struct{})}
	b.timed, b.endTimed = context.WithCancelCause(ctx)
	b.reruns, b.endReruns = context.WithCancelCause(b.timed)
	return b
}

// allowsEarlyReruns is false for a budget that the user set, since what ran before its
// clock started would be outside it.
func (b *budget) allowsEarlyReruns() bool { return b.rules.Budget == 0 }

func (b *budget) start() {
	b.startedAt = time.Now()
	b.total = b.rules.Budget
	if b.total == 0 {
		b.total = max(leastBudget, 2*b.firstPassTime()).Round(time.Second)
	}
	over := fmt.Errorf("the --budget of %v for reruns %w", b.total, errBudget)
	b.timer = time.AfterFunc(b.total-b.spent, func() { b.endTimed(over) })
	close(b.started)
}

// addTestTime takes the time of one process of the first pass.
func (b *budget) addTestTime(took time.Duration) { b.tested.Add(int64(took)) }

func (b *budget) firstPassTime() time.Duration { return b.startedAt.Sub(b.created) }

// stop returns how much was used.
func (b *budget) stop() time.Duration {
	b.timer.Stop()
	b.endTimed(nil)
	return time.Since(b.startedAt)
}

// fifth is the share of a step that could go on for ever, such as the comparison of one
// package's flakes.
func (b *budget) fifth() time.Duration { return b.total / 5 }

// forExtraRuns is the time for those of all the tests that a change only reaches. They may work
// as long as the first pass's tests did, so that neither compiling nor more processors raise
// their price.
func (b *budget) forExtraRuns() allowance {
	const least = 10 * time.Second
	if b.rules.Budget > 0 {
		return allowance{clock: b.fifth(), work: math.MaxInt64}
	}
	return allowance{
		clock: max(least, b.firstPassTime().Truncate(time.Second)),
		work:  max(least, time.Duration(b.tested.Load()).Truncate(time.Second)),
	}
}

func (b *budget) hasStarted() bool {
	select {
	case <-b.started:
		return true
	default:
		return false
	}
}

// countFailures takes the number of unlisted tests that have failed, and reports whether
// that is a mass failure.
func (b *budget) countFailures(unlisted int) bool {
	if unlisted <= b.rules.MaxFailures || b.rules.Retries == 0 {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.massFailure == nil {
		b.massFailure = fmt.Errorf("more than --max-failures=%d tests failed", b.rules.MaxFailures)
		b.endReruns(b.massFailure)
	}
	return true
}

// awaitMassFailure waits for the first pass, and returns its mass failure if it was one.
func (b *budget) awaitMassFailure() error {
	<-b.started
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.massFailure
}

// failureCount counts the first pass's results as they come, over all rounds.
type failureCount struct {
	rec     *recorder
	excuses func(result.TestID, []string) bool
	// unlisted counts the failed top-level tests without an entry.
	unlisted atomic.Int64
}

// see takes an event of a package, and its top-level tests that have failed so far. It
// reports whether that is one more, and there will be reruns.
func (c *failureCount) see(e *result.Event, failed map[string]bool, b *budget) bool {
	if e.Test == "" || !slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
		return false
	}
	isNew := e.Action == "fail" && testname.IsTop(e.Test) && !failed[e.Test]
	c.rec.update(func() {
		c.rec.progress.Tests++
		if isNew {
			c.rec.progress.Failures++
		}
	})
	if !isNew {
		return false
	}
	failed[e.Test] = true
	if !c.excuses(result.TestID{Package: e.Package, Test: e.Test}, nil) {
		c.unlisted.Add(1)
	}
	return !b.countFailures(int(c.unlisted.Load())) && b.rules.Retries > 0
}
