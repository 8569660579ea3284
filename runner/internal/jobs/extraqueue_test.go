package jobs

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestExtraRunsGoByRankAndShareOneClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := &extraQueue{free: 1}
		var turns []string
		var packages sync.WaitGroup
		play := func(path string, distance int, batches ...class) {
			packages.Go(func() {
				s := &seat{queue: queue, beforeWaiting: func() {}}
				defer s.leave()
				for _, class := range batches {
					left := s.take(rank{class: class, distance: distance, path: path})
					turns = append(turns, fmt.Sprint(path, " ", left))
					time.Sleep(time.Second)
				}
			})
		}
		play("far", 2, likelyQuick, otherQuick)
		play("near", 0, likelyQuick, likelyQuick, otherSlow)
		play("slow", 1, likelySlow)
		time.Sleep(time.Minute) // the first pass
		queue.open(allowance{clock: 10 * time.Second, work: time.Hour})
		packages.Wait()
		time.Sleep(time.Minute) // another package's reruns
		play("late", 0, likelyQuick)
		packages.Wait()

		want := []string{"near 10s", "near 9s", "far 8s", "slow 7s", "far 6s", "near 5s", "late 4s"}
		if !slices.Equal(turns, want) {
			t.Errorf("got %q, want %q", turns, want)
		}
	})
}

func TestMoreProcessorsBuyNoMoreExtraRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const seats = 4
		queue := &extraQueue{free: seats}
		queue.open(allowance{clock: 20 * time.Second, work: 20 * time.Second})
		var runs atomic.Int64
		var packages sync.WaitGroup
		for range seats {
			packages.Go(func() {
				s := &seat{queue: queue, beforeWaiting: func() {}}
				defer s.leave()
				for s.take(rank{}) > 0 {
					time.Sleep(time.Second)
					runs.Add(1)
				}
			})
		}
		packages.Wait()
		// A run that is under way when the time ends is not counted until it is over.
		if n := runs.Load(); n < 20 || n >= 20+seats {
			t.Errorf("20 seconds gave %d runs of a second", n)
		}
	})
}
