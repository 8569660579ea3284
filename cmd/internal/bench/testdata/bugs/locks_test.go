package bugs

import (
	"sync"
	"testing"
	"time"
)

func TestLockOrder(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var a, b sync.Mutex
		first, second := &b, &a
		if fixed {
			first, second = &a, &b
		}
		together(t,
			func() { locked(&a, func() { locked(&b, func() {}) }) },
			func() { locked(first, func() { locked(second, func() {}) }) })
	})
}

func TestLockCycleOfThree(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var forks [3]sync.Mutex
		eat := func(left, right int) func() {
			if fixed {
				left, right = min(left, right), max(left, right)
			}
			return func() {
				forks[left].Lock()
				forks[right].Lock()
				forks[right].Unlock()
				forks[left].Unlock()
			}
		}
		together(t, eat(0, 1), eat(1, 2), eat(2, 0))
	})
}

func TestReadLockTwice(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.RWMutex
		together(t, func() {
			mu.RLock()
			defer mu.RUnlock()
			if !fixed {
				locked(mu.RLocker(), func() {})
			}
		}, func() { locked(&mu, func() {}) })
	})
}

func TestSendUnderLock(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		events, queued := make(chan int, 1), 0
		publish := func() {
			full := false
			locked(&mu, func() { full = queued > 0 })
			locked(&mu, func() {
				if !full && (!fixed || queued == 0) {
					queued++
					events <- 1
				}
			})
		}
		together(t, publish, publish)
	})
}

func TestLostUpdate(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		balance := 0
		deposit := func() {
			mu.Lock()
			seen := balance
			if !fixed {
				mu.Unlock()
				mu.Lock()
			}
			balance = seen + 1
			mu.Unlock()
		}
		if together(t, deposit, deposit); balance != 2 {
			t.Fatal("a deposit was lost")
		}
	})
}

func TestUpgradeWithoutRecheck(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.RWMutex
		opened := 0
		connect := func() {
			mu.RLock()
			missing := opened == 0
			mu.RUnlock()
			locked(&mu, func() {
				if missing && (!fixed || opened == 0) {
					opened++
				}
			})
		}
		if together(t, connect, connect); opened != 1 {
			t.Fatal("connected twice")
		}
	})
}

func TestLostWakeUp(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		cond, ready := sync.NewCond(&mu), false
		together(t, func() {
			mu.Lock()
			wait := !ready
			if !fixed {
				mu.Unlock()
				mu.Lock()
			}
			if wait {
				cond.Wait()
			}
			mu.Unlock()
		}, func() {
			locked(&mu, func() { ready = true })
			cond.Broadcast()
		})
	})
}

func TestWaitWithoutLoop(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		cond, items, returned := sync.NewCond(&mu), 1, make(chan struct{}, 3)
		borrow := func() {
			mu.Lock()
			for waited := false; items == 0 && (fixed || !waited); waited = true {
				cond.Wait()
			}
			if items--; items < 0 {
				t.Error("took from an empty pool")
			}
			mu.Unlock()
			returned <- struct{}{}
			locked(&mu, func() { items++ })
			cond.Signal()
		}
		together(t, borrow, borrow, borrow)
	})
}

// The bug is in the last of many rounds.
func TestStaleTotalAfterLongWork(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		total, shown := 0, 0
		var ready sync.WaitGroup
		ready.Add(2)
		work := func() {
			for range 200 {
				locked(&mu, func() { total++ })
			}
			ready.Done()
			ready.Wait()
			mu.Lock()
			total++
			seen := total
			if !fixed {
				mu.Unlock()
				mu.Lock()
			}
			shown = seen
			mu.Unlock()
		}
		if together(t, work, work); shown != total {
			t.Fatal("an older total was shown last")
		}
	})
}

func TestStopWaitsForTickUnderLock(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu sync.Mutex
		stop, stopped := make(chan struct{}), make(chan struct{})
		together(t, func() {
			defer close(stopped)
			select {
			case <-time.After(8 * time.Millisecond):
				locked(&mu, func() {})
			case <-stop:
			}
		}, func() {
			mu.Lock()
			close(stop)
			if !fixed {
				<-stopped
			}
			mu.Unlock()
			<-stopped
		})
	})
}

// Two goroutines meet once, among a hundred steps that do not matter.
func TestLostUpdateAmongBusyNeighbours(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var mu, log sync.Mutex
		balance := 0
		chat := func(lines int) {
			for range lines {
				locked(&log, func() {})
			}
		}
		deposit := func(delay int) {
			chat(delay)
			mu.Lock()
			seen := balance
			if !fixed {
				mu.Unlock()
				mu.Lock()
			}
			balance = seen + 1
			mu.Unlock()
		}
		if together(t, func() { deposit(3) }, func() { deposit(20) }, func() { chat(15) }, func() { chat(15) }); balance != 2 {
			t.Fatal("a deposit was lost")
		}
	})
}

func TestTryLockSkipsTheLastFlush(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var queue, flushing sync.Mutex
		pending := 0
		write := func() {
			locked(&queue, func() { pending++ })
			if fixed {
				flushing.Lock()
			} else if !flushing.TryLock() {
				return
			}
			locked(&queue, func() { pending = 0 })
			flushing.Unlock()
		}
		if together(t, write, write); pending != 0 {
			t.Fatal("a write was never flushed")
		}
	})
}
