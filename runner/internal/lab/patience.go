package lab

import (
	"strings"
	"sync"
	"time"

	"github.com/gotestq/gotestq/runner/internal/experiment"
	"github.com/gotestq/gotestq/runner/internal/overlay"
)

// patience decides when a run hangs. go test's ten minutes would let one hang
// use up any budget.
type patience struct {
	first, least time.Duration

	mu      sync.Mutex
	slowest map[kind]time.Duration
}

// kind is what decides how long a run takes.
type kind struct {
	tests             string
	alone, race, load bool
	times, copies     int
}

func kindOf(tests []string, s experiment.Setup) kind {
	return kind{strings.Join(tests, " "), s.Alone(), s.Race, s.Load, s.Times, s.Copies}
}

func (p *patience) note(tests []string, setup experiment.Setup, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k := kindOf(tests, setup); setup.Delay.Pause == 0 {
		p.slowest[k] = max(p.slowest[k], took)
	}
}

func (p *patience) limit(tests []string, setup experiment.Setup) time.Duration {
	const margin = 10
	p.mu.Lock()
	defer p.mu.Unlock()
	limit := p.first
	if slowest, known := p.slowest[kindOf(tests, setup)]; known {
		limit = max(p.least, margin*slowest)
	}
	return (limit + overlay.MaxPauses*setup.Delay.Pause).Round(100 * time.Millisecond)
}
