package diagnose

import (
	"fmt"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/result"
)

// pauses are taken in turn, one for each sweep over the lines. The first
// outlasts the sleeps that tests use in place of a barrier, and the noise of a
// busy machine. The long one is rare because it is dear, and stays under a
// second so that a sound test with a generous deadline does not fail by it.
var pauses = []time.Duration{100 * time.Millisecond, 600 * time.Millisecond, 100 * time.Millisecond, 100 * time.Millisecond}

// delays looks for the line whose lateness fails the test. It delays one line
// at a time, because two delays can cancel out.
type delays struct {
	search *search
	sites  []string
	next   int
}

func (d *delays) try(turn int) {
	const perTurn = 40
	if turn == 0 {
		sites, err := d.search.executor.Sites()
		d.sites = sites
		if !d.search.check(err) || len(sites) == 0 {
			d.search.current.closed = true
		}
	}
	for range min(perTurn, len(d.sites)) {
		delay := experiment.Delay{Site: d.sites[d.next%len(d.sites)], Pause: pauses[d.next/len(d.sites)%len(pauses)]}
		d.next++
		late := d.search.with(func(e *experiment.Setup) { e.Delay = delay })
		if d.search.screen(late, d.search.base) == more && d.search.settle(&finding{
			cause: result.CauseTiming, culprits: []string{delay.Site}, failing: late, control: d.search.base,
			summary: fmt.Sprintf("It fails when %s is reached %s late: nothing makes the rest wait for that line.", delay.Site, delay.Pause),
		}) {
			return
		}
	}
}
