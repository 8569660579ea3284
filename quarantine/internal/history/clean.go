package history

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// Pass is a first pass in which a test passed.
type Pass struct {
	Platform string
	Started  time.Time
	// Flags are those of the run. Early records do not have them.
	Flags []string
}

// Since is what the records hold after a test's last failure.
type Since struct {
	// FailedOn is the platform of that failure, or empty if there is none.
	FailedOn string
	Passes   []Pass
}

// SinceLastFailure answers the queries, in their order.
func (s Store) SinceLastFailure(queries []Query) []Since {
	found, index, seen := make([]Since, len(queries)), map[result.TestID][]int{}, map[heading]bool{}
	for i, q := range queries {
		index[q.TestID] = append(index[q.TestID], i)
	}
	var h heading
	var flags []string
	note := func(test string, failed bool) {
		for _, i := range index[result.TestID{Package: h.path, Test: test}] {
			switch counts := queries[i].Counts; {
			case counts != nil && !counts(h.platform):
			case failed:
				found[i] = Since{FailedOn: h.platform}
			default:
				found[i].Passes = append(found[i].Passes, Pass{h.platform, time.Unix(0, h.started), slices.Clone(flags)})
			}
		}
	}
	s.read(runSuffix, math.MaxInt, func(body string) { // Tally has warned of what cannot be read
		for line := range strings.SplitSeq(body, "\n") {
			switch kind, rest, _ := strings.Cut(line, " "); kind {
			case "package":
				if h, flags = parseHeading(strings.Clone(rest)), nil; seen[h] { // as in a shard's record and the merged one
					h = heading{}
				}
				seen[h] = true
			case "flags":
				_ = json.Unmarshal([]byte(rest), &flags) // without them the pass counts for less
			case "fail":
				name, _, _ := strings.Cut(rest, " ")
				note(name, true)
			case "pass":
				for name := range strings.SplitSeq(rest, " ") {
					note(name, false)
				}
			}
		}
	})
	return found
}
