package history

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/result"
)

// maxRecent is how many results a Tally keeps in order.
const maxRecent = 30

// Query asks about one test.
type Query struct {
	result.TestID
	// Counts picks the platforms whose runs count. Nil picks all.
	Counts func(platform string) bool
}

// Tally is what the records say of one test.
type Tally struct {
	Runs, Failures int
	Streak         int              // passes since the last failure
	Recent         []result.Verdict // oldest first
	LastFailed     time.Time
	Last           Detail
}

type counter struct {
	Query
	Tally
	ring   [maxRecent]byte // indexes into verdicts
	detail string          // of the last failure, decoded only in the end
	top    *counter        // for a subtest, its top-level test
}

var verdicts = []result.Verdict{result.Pass, result.Flaky, result.Broken, result.Failed}

// Tally answers the queries, in their order.
func (s Store) Tally(queries []Query) ([]Tally, []string) {
	t := tallier{index: map[string]map[string][]*counter{}, seen: map[packageRun]bool{}}
	counters := make([]*counter, len(queries))
	for i, q := range queries {
		counters[i] = t.watch(q)
		if !testname.IsTop(q.Test) {
			q.Test = testname.Top(q.Test)
			counters[i].top = t.watch(q)
		}
	}
	warnings := s.read(runSuffix, math.MaxInt, t.take)
	tallies := make([]Tally, len(queries))
	for i, c := range counters {
		tallies[i] = c.finish()
	}
	return tallies, warnings
}

type tallier struct {
	index map[string]map[string][]*counter // by package and test
	seen  map[packageRun]bool
}

type packageRun struct {
	pkg     string
	started int64
}

func (t tallier) watch(q Query) *counter {
	if t.index[q.Package] == nil {
		t.index[q.Package] = map[string][]*counter{}
	}
	c := &counter{Query: q}
	t.index[q.Package][q.Test] = append(t.index[q.Package][q.Test], c)
	return c
}

func (t tallier) take(body string) {
	var h heading
	var watched map[string][]*counter
	for line := range strings.SplitSeq(body, "\n") {
		switch kind, rest, _ := strings.Cut(line, " "); {
		case kind == "package":
			h = parseHeading(rest)
			watched = t.enter(h)
		case watched == nil:
		case kind == "fail":
			name, rest, _ := strings.Cut(rest, " ")
			verdict, detail, _ := strings.Cut(rest, " ")
			for _, c := range watched[name] {
				c.fail(h, result.Verdict(verdict), detail)
			}
		case kind == "pass":
			for name := range strings.SplitSeq(rest, " ") {
				for _, c := range watched[name] {
					c.pass(h.platform)
				}
			}
		}
	}
}

// enter returns a package's counters, unless this run of it was counted before.
func (t tallier) enter(h heading) map[string][]*counter {
	watched := t.index[h.path]
	if watched == nil || t.seen[packageRun{h.path, h.started}] {
		return nil
	}
	// A copy, or the key would keep the whole record in memory.
	t.seen[packageRun{strings.Clone(h.path), h.started}] = true
	return watched
}

func (c *counter) pass(platform string) {
	if c.Counts == nil || c.Counts(platform) {
		c.ring[c.Runs%maxRecent] = 0
		c.Runs++
		c.Streak++
	}
}

func (c *counter) fail(h heading, verdict result.Verdict, detail string) {
	if c.Counts != nil && !c.Counts(h.platform) {
		return
	}
	// A subtest's passes are recorded only once it is listed. Its top-level
	// test's stand in for the earlier ones, or every new entry would seem to
	// fail every time.
	if c.Runs == 0 && c.top != nil {
		c.Runs = c.top.Runs - c.top.Failures
	}
	kind := slices.Index(verdicts, verdict)
	if kind < 1 {
		kind = len(verdicts) - 1
	}
	c.ring[c.Runs%maxRecent] = byte(kind)
	c.Runs++
	c.Failures++
	c.Streak, c.LastFailed, c.detail = 0, time.Unix(0, h.started).UTC(), detail
}

func (c *counter) finish() Tally {
	for i := max(0, c.Runs-maxRecent); i < c.Runs; i++ {
		c.Recent = append(c.Recent, verdicts[c.ring[i%maxRecent]])
	}
	_ = json.Unmarshal([]byte(c.detail), &c.Last) // empty if it never failed
	return c.Tally
}
