// Package bugs holds small concurrency bugs that plain runs all but never show.
// Each test has two subtests, bug and fixed, which differ where it says "if fixed".
package bugs

import (
	"sync"
	"testing"
	"time"
)

func twins(t *testing.T, body func(t *testing.T, fixed bool)) {
	t.Run("bug", func(t *testing.T) { body(t, false) })
	t.Run("fixed", func(t *testing.T) { body(t, true) })
}

// together runs each function in a goroutine, and fails if they do not all end.
func together(t *testing.T, functions ...func()) {
	t.Helper()
	var wg sync.WaitGroup
	for _, f := range functions {
		wg.Go(f)
	}
	done := make(chan struct{})
	go func() { wg.Wait(); close(done) }()
	select {
	case <-done:
	case <-time.After(time.Second):
		t.Fatal("a goroutine never ended")
	}
}

// locked runs f under a lock.
func locked(mu sync.Locker, f func()) {
	mu.Lock()
	f()
	mu.Unlock()
}
