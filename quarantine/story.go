package quarantine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/quarantine/internal/entry"
	"github.com/gotestq/gotestq/quarantine/internal/history"
	"github.com/gotestq/gotestq/runner/result"
)

// Story is what is known of one test, listed or not.
type Story struct {
	// Standing has its runs on all platforms, and its entry if it is Listed. That may
	// be a parent's.
	Standing
	Listed bool
	// ListedSubtests are those of its subtests that have entries of their own.
	ListedSubtests []string `secret:"name"`
	// FirstFailure is nil if it never failed. PassedAt is the last commit of the
	// default branch at which it passed before that.
	FirstFailure *Failure
	PassedAt     string `secret:"public"`
	// Branches and Platforms are in order of failures. The branches that a total does
	// not tell apart have no name, and runs of a tree with changes count as "(modified)".
	Branches, Platforms []Count
	// InPlaceOf is the subtest that was asked about, if only its parent has a record.
	InPlaceOf string `secret:"name"`

	// entry is the name under which it is Listed.
	entry result.TestID
}

// Count is a test's record on one branch or platform.
type Count struct {
	Name     string `json:"name" secret:"public"`
	Runs     int    `json:"runs"`
	Failures int    `json:"failures"`
}

// Stories tells of a test. Without a package it tells of each recorded or listed
// test of that name, which may then start with its package, as in cart.TestTotal.
// A subtest that has failed or is listed is also found by the last part of its name.
func (f *File) Stories(
	ctx context.Context, p Policy, h *History, asked result.TestID,
) (stories []Story, warnings []string) {
	r := storyReader{
		listing:  f.listing,
		policy:   p,
		branches: f.branches(ctx),
	}
	ids := []result.TestID{asked}
	if asked.Package == "" {
		r.view, warnings = h.store().View()
		ids = r.findNamed(asked.Test)
	} else {
		r.view, warnings = h.store().ViewFor([]history.Query{{TestID: asked}})
	}
	var diagnosisWarnings []string
	r.diagnoses, diagnosisWarnings = h.store().Diagnoses()

	for _, id := range ids {
		s := r.story(id)
		if s.Runs == 0 && !f.lists(id) && !testname.IsTop(id.Test) {
			s = r.story(topLevel(id))
			s.InPlaceOf = id.Test
		}
		stories = append(stories, s)
	}
	return stories, append(warnings, diagnosisWarnings...)
}

// storyReader is one call of Stories.
type storyReader struct {
	listing
	policy    Policy
	branches  branches
	view      *history.View
	diagnoses history.Diagnoses
}

// qualifiedName matches a name, perhaps behind its package. go test runs only functions
// with these prefixes.
var qualifiedName = regexp.MustCompile(`^(?:(.+?)\.)??((?:Test|Example|Fuzz|Benchmark)[^./]*(?:/.*)?)$`)

// findNamed returns the tests that a typed name can mean, in order.
func (r storyReader) findNamed(typed string) []result.TestID {
	if ids := r.findByFullName(typed); len(ids) > 0 {
		return ids
	}
	ending := "/" + typed
	ids := r.view.FindEnding(ending)
	for _, e := range r.doc.Entries {
		if strings.HasSuffix(e.Test, ending) {
			ids = append(ids, e.TestID)
		}
	}
	slices.SortFunc(ids, compareNames)
	return slices.Compact(ids)
}

func (r storyReader) findByFullName(typed string) []result.TestID {
	parts := qualifiedName.FindStringSubmatch(typed)
	if parts == nil {
		return nil
	}
	pkg := parts[1]
	test := parts[2]

	ids := r.view.Find(test)
	for _, e := range r.doc.Entries {
		if e.Test == test {
			ids = append(ids, e.TestID)
		}
	}
	if len(ids) == 0 { // most subtests have no record of their own
		for _, top := range r.view.Find(testname.Top(test)) {
			ids = append(ids, result.TestID{Package: top.Package, Test: test})
		}
	}
	slices.SortFunc(ids, compareNames)
	ids = slices.Compact(ids)
	if pkg == "" {
		return ids
	}
	return slices.DeleteFunc(ids, func(id result.TestID) bool { return pkg != id.Package && typed != id.String() })
}

func (r storyReader) story(id result.TestID) Story {
	e := entry.Entry{TestID: id}
	covering := r.covering(id, anyEntry)
	if len(covering) > 0 {
		e = r.entry(covering[0])
	}
	outcomes := r.view.Outcomes(history.Query{TestID: id})
	past := r.branches.pastOf(outcomes)

	s := Story{
		Standing:       newStanding(r.policy, e, past, r.diagnoses),
		Listed:         len(covering) > 0,
		entry:          e.TestID,
		ListedSubtests: r.subtestsListed(id),
		FirstFailure:   failureOf(past.ours.First),
		PassedAt:       r.branches.lastPassBeforeFailure(outcomes),
		Branches:       countBy(outcomes, branchOf),
		Platforms:      countBy(outcomes, func(run *history.Run) string { return run.Platform }),
	}
	if s.Listed { // the advice is about the entry, so it goes by the entry's name
		s.Attention, s.Advice = s.need(r.policy, past.ours.Streak)
	}
	s.TestID = id
	if s.Advice == "" {
		s.Advice = s.nextStep(past.ours)
	}
	return s
}

func (l listing) subtestsListed(id result.TestID) []string {
	var names []string
	for _, e := range l.doc.Entries {
		if e.TestID != id && id.Covers(e.TestID) {
			names = append(names, e.Test)
		}
	}
	return names
}

// lastPassBeforeFailure returns a commit of the default branch, or "".
func (b branches) lastPassBeforeFailure(outcomes []history.Outcome) string {
	first := slices.IndexFunc(outcomes, func(o history.Outcome) bool { return o.Failed() && b.have(o.Run) })
	if first < 0 {
		return ""
	}
	for _, o := range slices.Backward(outcomes[:first]) {
		if o.Verdict == result.Pass && o.Run.On(b.main) {
			return o.Run.Commit
		}
	}
	return ""
}

// nextStep is for a test whose entry, if it has one, needs nothing.
func (s Story) nextStep(t history.Tally) string {
	switch {
	case t.Failures == 0:
		return ""
	case t.Last.Verdict == result.Broken && t.Streak == 0:
		return "it failed every attempt in its last run; find the commit: " + command("bisect", s.TestID)
	case !s.knowsCause():
		return "find the cause: " + command("diagnose", s.TestID)
	case s.Listed:
		return "fix it, and then: " + verifyCommand(s.TestID)
	}
	return "it is not listed; unless it has been fixed, find the commit: " + command("bisect", s.TestID)
}

func branchOf(run *history.Run) string {
	if run.Modified {
		return "(modified)"
	}
	return run.Branch
}

func countBy(outcomes []history.Outcome, nameOf func(*history.Run) string) []Count {
	var counts []Count
	indexes := map[string]int{}
	for _, o := range outcomes {
		if o.Verdict == result.Unrun {
			continue
		}
		name := nameOf(o.Run)
		i, seen := indexes[name]
		if !seen {
			i = len(counts)
			indexes[name] = i
			counts = append(counts, Count{Name: name})
		}
		counts[i].Runs += o.Count
		if o.Failed() {
			counts[i].Failures += o.Count
		}
	}
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(b.Failures-a.Failures, b.Runs-a.Runs, strings.Compare(a.Name, b.Name))
	})
	return counts
}
