package judge

import (
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// clockSlack allows for a file's time and an event's coming from two clocks.
const clockSlack = 50 * time.Millisecond

// try is a top-level test's part in one process.
type try struct {
	kind result.Kind
	// only and runSeed are the trial's.
	only     []string
	runSeed  int64
	original bool
	seeded   bool
	finished bool
	// gatesOpen is true if no flake failed in its process.
	gatesOpen bool
	// stoodIn is true for a pass in which a new name took a failed one's place.
	stoodIn bool
	// outcome is the top-level test's, but a pass in which an earlier failure
	// skipped or went missing is no pass.
	outcome result.Outcome
	// cases has the test and those subtests that have ever failed.
	cases  map[string]trial.Case
	leaves []*trial.Case
	// all has every subtest, and is dropped when nothing can need it.
	all   []trial.Case
	wrote []trial.File
	seeds []string
}

func (t *try) failed() bool { return t.outcome == result.OutcomeFail }

func (t *try) started() bool { return len(t.cases) > 0 }

func (t *try) any(has func(*trial.Detail) bool) bool {
	return slices.ContainsFunc(t.leaves, func(c *trial.Case) bool { return has(c.Detail) })
}

func (t *try) fatal() bool { return t.any(func(d *trial.Detail) bool { return d.Fatal }) }
func (t *try) hung() bool  { return t.any(func(d *trial.Detail) bool { return d.Hung }) }
func (t *try) late() bool  { return t.any(func(d *trial.Detail) bool { return d.Late }) }
func (t *try) raced() bool { return t.any(func(d *trial.Detail) bool { return d.Race }) }

// repeats reports whether every failure of earlier came back, the same way.
// Names count without their numbers, since some hold a port or a time.
func (t *try) repeats(earlier *try) bool {
	seen := map[string]bool{}
	for _, leaf := range t.leaves {
		seen[signature(leaf)] = true
	}
	return t.failed() && !slices.ContainsFunc(earlier.leaves, func(c *trial.Case) bool { return !seen[signature(c)] })
}

func signature(c *trial.Case) string {
	name := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, c.Name)
	return name + "\n" + strings.Join(c.Detail.Symptoms, "\n")
}

// record adds a try to the unit. cases is empty if the test never started.
func (u *unit) record(t trial.Trial, p *trial.Process, cases []trial.Case) *try {
	next := &try{
		kind: t.Kind, only: t.Only, runSeed: t.RunSeed, original: t.Original, seeded: len(t.Seeds) > 0, finished: p.Finished,
		outcome: result.OutcomeNone, cases: map[string]trial.Case{}, all: cases, wrote: p.Wrote, seeds: p.Seeds,
	}
	if len(cases) > 0 {
		next.outcome = cases[0].Outcome
	}
	if p.Outside != nil && len(cases) > 0 {
		next.seeds = mergeSeeds(next.seeds, p.Outside.Seeds)
	}
	var failures []trial.Case
	for _, c := range cases {
		if c.Outcome == result.OutcomeFail {
			failures = append(failures, c)
			next.seeds = mergeSeeds(next.seeds, c.Detail.Seeds)
			u.watch(c.Name)
		}
		if u.watched[c.Name] || c.Name == u.name {
			next.cases[c.Name] = c
		}
	}
	if len(failures) > 0 {
		// A test can pass over a failed subtest only by forgery. Believe the worse.
		next.outcome, next.leaves = result.OutcomeFail, trial.Leaves(failures)
		u.noteWrites(next)
	} else if next.outcome == result.OutcomePass && !u.answers(next) {
		next.outcome = result.OutcomeSkip
	}
	if next.outcome == result.OutcomePass && !next.finished && u.ref != nil && u.ref.late() {
		next.outcome = result.OutcomeNone // its goroutine had no time to strike
	}
	u.tries = append(u.tries, next)
	return next
}

func (u *unit) watch(name string) {
	if u.watched == nil {
		u.watched = map[string]bool{}
	}
	u.watched[name] = true
}

// release drops the full list of subtests of the last try, unless a result needs it.
func (u *unit) release() {
	if n := len(u.tries); n > 0 {
		if last := u.tries[n-1]; last != u.best && last != u.held && last != u.ref && !slices.Contains(u.refs, last) {
			last.all = nil
		}
	}
}

// answers reports whether a pass is a pass of what failed: each failed subtest
// passed, or one with a name never seen before took its place.
func (u *unit) answers(pass *try) bool {
	for _, ref := range u.refs {
		var standIns map[string]bool
		for _, leaf := range ref.leaves {
			c, ran := pass.cases[leaf.Name]
			if u.omits(leaf.Name) || c.Outcome == result.OutcomePass {
				continue
			}
			if standIns == nil {
				standIns = parentsOfNewNames(ref.all, pass.all)
			}
			if ran || !standIns[pass.nearest(leaf.Name)] {
				return false
			}
			pass.stoodIn = true
		}
	}
	return true
}

func parentsOfNewNames(before, after []trial.Case) map[string]bool {
	old := map[string]bool{}
	for _, c := range before {
		old[c.Name] = true
	}
	parents := map[string]bool{}
	for _, c := range after {
		if c.Outcome == result.OutcomePass && !old[c.Name] {
			for name := testname.Parent(c.Name); name != ""; name = testname.Parent(name) {
				parents[name] = true
			}
		}
	}
	return parents
}

// nearest returns name, or else its closest ancestor, that ran in this try.
func (t *try) nearest(name string) string {
	for ; !testname.IsTop(name); name = testname.Parent(name) {
		if _, ran := t.cases[name]; ran {
			break
		}
	}
	return name
}

// noteWrites keeps the files that a failed attempt may have left.
func (u *unit) noteWrites(failure *try) {
	var ended time.Time
	for _, c := range failure.cases {
		if c.Outcome == result.OutcomeFail && c.Detail.Ended.After(ended) {
			ended = c.Detail.Ended
		}
	}
	for _, file := range failure.wrote {
		// What came later is another test's, unless TestMain saves snapshots at exit.
		if (u.rules.ChecksAtExit || !file.Changed.After(ended.Add(clockSlack))) && !slices.Contains(u.wrote, file.Path) {
			u.wrote = append(u.wrote, file.Path)
		}
	}
}

func notRewritten(paths []string, again []trial.File) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(again, func(f trial.File) bool { return f.Path == path })
	})
}

func seedName(seed string) string {
	name, _, _ := strings.Cut(seed, "=")
	return name
}

// mergeSeeds returns both lists in one. Where they disagree, more wins.
func mergeSeeds(seeds, more []string) []string {
	if len(more) == 0 {
		return seeds
	}
	kept := slices.DeleteFunc(slices.Clone(seeds), func(seed string) bool {
		return slices.ContainsFunc(more, func(other string) bool { return seedName(other) == seedName(seed) })
	})
	return append(kept, more...)
}

func seedsAgree(a, b []string) bool {
	merged := mergeSeeds(a, b)
	return !slices.ContainsFunc(a, func(seed string) bool { return !slices.Contains(merged, seed) })
}
