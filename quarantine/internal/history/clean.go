package history

import (
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// Pass is a first pass in which a test passed.
type Pass struct {
	Platform string
	Started  time.Time
	// Flags are those of the run. Early records do not have them.
	Flags []string
	// Count is more than 1 for the like passes of a total.
	Count int
}

// Since is what the records hold after a test's last failure.
type Since struct {
	// FailedOn is the platform of that failure, or empty if there is none.
	FailedOn string
	// Runs counts all that passed, and Passes has those that are evidence.
	Runs   int
	Passes []Pass
}

// SinceLastFailure answers the queries, in their order. A failure counts wherever
// it was seen. Another machine's pass counts only on mainBranch, since any other
// branch may have a fix that this one lacks.
func (s Store) SinceLastFailure(queries []Query, mainBranch string) []Since {
	found := make([]Since, len(queries))
	view, _ := s.ViewFor(queries) // Tally has warned of what cannot be read
	view.Each(queries, func(i int, outcomes []Outcome) {
		for _, o := range outcomes {
			if o.Failed() {
				found[i] = Since{FailedOn: o.Run.Platform}
			} else if o.Verdict == result.Pass {
				found[i].Runs += o.Count
				if !o.Inferred && (!o.Run.Pulled || o.Run.On(mainBranch)) {
					found[i].Passes = append(found[i].Passes, Pass{o.Run.Platform, o.Time(), o.Run.Flags, o.Count})
				}
			}
		}
	})
	return found
}
