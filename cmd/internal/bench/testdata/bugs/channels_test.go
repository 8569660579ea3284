package bugs

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
)

func TestSendAfterClose(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		events, closed := make(chan int, 1), false
		together(t, func() {
			mu.Lock()
			open := !closed
			if fixed {
				defer mu.Unlock()
			} else {
				mu.Unlock()
			}
			if open {
				events <- 1
			}
		}, func() { locked(&mu, func() { closed = true; close(events) }) })
	})
}

func TestCloseTwice(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var once sync.Once
		done := make(chan struct{})
		stop := func() {
			select {
			case <-done:
			default:
				close(done)
			}
		}
		if fixed {
			stop = func() { once.Do(func() { close(done) }) }
		}
		together(t, stop, stop)
	})
}

func TestDroppedNudge(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var jobs atomic.Int32
		nudge := make(chan struct{})
		if fixed {
			nudge = make(chan struct{}, 1)
		}
		together(t, func() {
			for jobs.Load() == 0 {
				<-nudge
			}
		}, func() {
			jobs.Add(1)
			select {
			case nudge <- struct{}{}:
			default:
			}
		})
	})
}

func TestMissedCancel(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		var cancelJob context.CancelFunc
		stopped := false
		together(t, func() {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			late := false
			locked(&mu, func() { late = stopped })
			locked(&mu, func() { cancelJob, late = cancel, late || fixed && stopped })
			if !late {
				<-ctx.Done()
			}
		}, func() {
			locked(&mu, func() {
				if stopped = true; cancelJob != nil {
					cancelJob()
				}
			})
		})
	})
}

func TestSubmitAfterDrain(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		ctx, cancel := context.WithCancel(context.Background())
		requests := make(chan chan bool, 1)
		together(t, func() {
			if ctx.Err() != nil {
				return
			}
			var gone <-chan struct{}
			if fixed {
				gone = ctx.Done()
			}
			reply := make(chan bool, 1)
			requests <- reply
			select {
			case <-reply:
			case <-gone:
			}
		}, func() {
			cancel()
			for len(requests) > 0 {
				<-requests <- false
			}
		})
	})
}

func TestReceiveAfterLen(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		jobs := make(chan int, 4)
		for job := range 4 {
			jobs <- job
		}
		if fixed {
			close(jobs)
		}
		drain := func() {
			for len(jobs) > 0 {
				<-jobs
			}
		}
		together(t, drain, drain)
	})
}

func TestDoneBeforeResult(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var result atomic.Value
		done := make(chan struct{})
		go func() {
			if fixed {
				result.Store("ok")
			}
			close(done)
			result.Store("ok")
		}()
		if <-done; result.Load() == nil {
			t.Fatal("done, with no result")
		}
	})
}

func TestErrorLostToDone(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		errs, done := make(chan string, 1), make(chan struct{})
		started := make(chan struct{})
		go func() {
			<-started
			errs <- "disk full"
			close(done)
		}()
		close(started)
		select {
		case <-errs:
		case <-done:
			if !fixed || len(errs) == 0 {
				t.Fatal("the error was lost")
			}
		}
	})
}

func TestAddAfterStart(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var wg sync.WaitGroup
		work := func() { wg.Done() }
		if fixed {
			wg.Add(1)
		}
		go work()
		if !fixed {
			wg.Add(1)
		}
		wg.Wait()
	})
}
