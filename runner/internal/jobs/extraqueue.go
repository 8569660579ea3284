package jobs

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// class is the kind of some tests that get extra runs. The lowest goes first.
type class int

const (
	likelyQuick class = iota // they can run the changed code
	likelySlow
	otherQuick
	otherSlow
	classes
)

func classOf(likely, slow bool) class {
	switch {
	case likely && !slow:
		return likelyQuick
	case likely:
		return likelySlow
	case !slow:
		return otherQuick
	}
	return otherSlow
}

// rank is a place in the queue for extra runs.
type rank struct {
	class class
	// distance is the number of imports between the package's tests and the change.
	distance int
	// path only breaks ties.
	path string
}

func (a rank) urgency(b rank) int {
	return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.distance, b.distance))
}

func (a rank) compare(b rank) int { return cmp.Or(a.urgency(b), cmp.Compare(a.path, b.path)) }

// allowance is some time for extra runs. They end when either part is used up.
type allowance struct {
	// clock is the time that passes, and work that of all packages added up.
	clock, work time.Duration
}

// extraQueue shares the time for extra runs among packages, by rank. That time passes only
// while some package has a seat, so the reruns of a slow flake elsewhere take none of it.
type extraQueue struct {
	mu     sync.Mutex
	isOpen bool
	// free and taken count the seats.
	free, taken int
	waiting     []waiter
	// left has the clock as it was at busySince, when the first of the taken seats was taken.
	left      allowance
	busySince time.Time
}

type waiter struct {
	rank   rank
	called chan struct{}
}

// open lets packages have seats, for so long in all. It is called when the first pass is over.
func (q *extraQueue) open(total allowance) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.isOpen = true
	q.left = total
	q.callNext()
}

// callNext and the two below need the lock.
func (q *extraQueue) callNext() {
	slices.SortStableFunc(q.waiting, func(a, b waiter) int { return a.rank.compare(b.rank) })
	for q.isOpen && q.free > 0 && len(q.waiting) > 0 {
		if q.taken == 0 {
			q.busySince = time.Now()
		}
		q.free--
		q.taken++
		close(q.waiting[0].called)
		q.waiting = q.waiting[1:]
	}
}

func (q *extraQueue) vacate() {
	q.free++
	q.taken--
	if q.taken == 0 {
		q.left.clock -= time.Since(q.busySince)
	}
}

func (q *extraQueue) hasMoreUrgent(r rank) bool {
	return len(q.waiting) > 0 && q.waiting[0].rank.urgency(r) < 0
}

// seat is one package's use of the queue.
type seat struct {
	queue *extraQueue
	// beforeWaiting is called unless the package can go on at once.
	beforeWaiting func()
	isTaken       bool
	// workingSince is when it was last taken.
	workingSince time.Time
}

// take waits until nothing more urgent is waiting, and returns the time that is left. Every
// seat is given up in the end, also after a signal, so it does not wait for ever.
func (s *seat) take(r rank) time.Duration {
	called := s.ask(r)
	select {
	case <-called:
	default:
		s.beforeWaiting()
		<-called
	}
	s.isTaken = true
	s.workingSince = time.Now()

	q := s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	return min(q.left.clock-time.Since(q.busySince), q.left.work)
}

// ask returns a channel that closes when the seat is the package's.
func (s *seat) ask(r rank) <-chan struct{} {
	q := s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if s.isTaken {
		q.left.work -= time.Since(s.workingSince)
	}
	called := make(chan struct{})
	if s.isTaken && !q.hasMoreUrgent(r) {
		close(called)
		return called
	}
	if s.isTaken {
		q.vacate()
	}
	q.waiting = append(q.waiting, waiter{rank: r, called: called})
	q.callNext()
	return called
}

func (s *seat) leave() {
	if !s.isTaken {
		return
	}
	s.isTaken = false
	q := s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.left.work -= time.Since(s.workingSince)
	q.vacate()
	q.callNext()
}
