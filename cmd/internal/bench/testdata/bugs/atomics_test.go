package bugs

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestCheckThenAdd(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var seats atomic.Int32
		seats.Store(1)
		book := func() {
			if fixed {
				seats.CompareAndSwap(1, 0)
			} else if seats.Load() > 0 {
				seats.Add(-1)
			}
		}
		if together(t, book, book); seats.Load() < 0 {
			t.Fatal("a seat was sold twice")
		}
	})
}

func TestLoadThenStoreWithFunctions(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var hits int64
		hit := func() {
			if fixed {
				atomic.AddInt64(&hits, 1)
			} else {
				atomic.StoreInt64(&hits, atomic.LoadInt64(&hits)+1)
			}
		}
		if together(t, hit, hit); hits != 2 {
			t.Fatal("a hit was lost")
		}
	})
}

func TestReleaseTwice(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var references, freed atomic.Int32
		references.Store(2)
		release := func() {
			left := references.Add(-1)
			if !fixed {
				left = references.Load()
			}
			if left == 0 {
				freed.Add(1)
			}
		}
		if together(t, release, release); freed.Load() != 1 {
			t.Fatal("freed twice")
		}
	})
}

func TestTornPair(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var low, high atomic.Int64
		together(t, func() {
			for i := range int64(5) {
				high.Store(i)
				low.Store(i)
			}
		}, func() {
			h, l := high.Load(), low.Load()
			if fixed {
				h = high.Load()
			}
			if l > h {
				t.Error("the range is upside down")
			}
		})
	})
}

func TestSyncMapLoadThenStore(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var counters sync.Map
		count := func() {
			counter, found := counters.Load("key")
			if !found && fixed {
				counter, _ = counters.LoadOrStore("key", new(atomic.Int32))
			} else if !found {
				counter = new(atomic.Int32)
				counters.Store("key", counter)
			}
			counter.(*atomic.Int32).Add(1)
		}
		together(t, count, count)
		if counter, _ := counters.Load("key"); counter.(*atomic.Int32).Load() != 2 {
			t.Fatal("a counter was replaced")
		}
	})
}

// The top of a stack changes, and changes back, between a load and a swap.
func TestStackSeesSameTop(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var top atomic.Int64 // a version, then the index of a node in the lowest byte
		var next, held [4]atomic.Int64
		swap := func(old, node int64) bool {
			if fixed {
				node += old&^255 + 256
			}
			return top.CompareAndSwap(old, node)
		}
		push := func(node int64) {
			for held[node].Store(0); ; {
				old := top.Load()
				if next[node].Store(old & 255); swap(old, node) {
					return
				}
			}
		}
		pop := func() int64 {
			for {
				if old := top.Load(); swap(old, next[old&255].Load()) {
					held[old&255].Store(1)
					return old & 255
				}
			}
		}
		push(3)
		push(2)
		push(1)
		together(t, func() { pop() }, func() { first := pop(); pop(); push(first) })
		if held[top.Load()&255].Load() == 1 {
			t.Fatal("a node that is in use is on the stack")
		}
	})
}

func TestWorkerQuitsAsWorkArrives(t *testing.T) {
	twins(t, func(t *testing.T, fixed bool) {
		var pending atomic.Int32
		var running atomic.Bool
		submit := func() {
			pending.Add(1)
			for running.CompareAndSwap(false, true) {
				for pending.Load() > 0 {
					pending.Add(-1)
				}
				if running.Store(false); !fixed || pending.Load() == 0 {
					return
				}
			}
		}
		if together(t, submit, submit); pending.Load() != 0 {
			t.Fatal("work was left with no worker")
		}
	})
}
