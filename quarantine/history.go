package quarantine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gotestq/gotestq/internal/secret"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/quarantine/internal/history"
	"github.com/gotestq/gotestq/quarantine/internal/repo"
	"github.com/gotestq/gotestq/runner/result"
)

// History is the record of a repository's past runs and diagnoses.
type History struct {
	file  *File
	store func() history.Store
	// newest gives the records as they were when it was first asked, or since
	// the last write.
	newest func() *history.Newest
}

// OpenHistory returns the history of f's repository that is kept in dir, else
// in $GOTESTQ_HISTORY, else in the user's cache. Repositories can share such a
// directory. Nothing is read or made until it is needed.
func OpenHistory(dir string, f *File) *History {
	dir = cmp.Or(dir, os.Getenv("GOTESTQ_HISTORY"))
	if cache, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(cache, "gotestq", "history")
	}
	h := &History{file: f, store: sync.OnceValue(func() history.Store {
		if dir == "" {
			return history.Store{}
		}
		return history.Store{Dir: filepath.Join(dir, repo.Identity(f.root))}
	})}
	h.forgetNewest()
	return h
}

func (h *History) forgetNewest() {
	h.newest = sync.OnceValue(func() *history.Newest { return &history.Newest{Store: h.store()} })
}

// stuckAfter is how many first passes in a row a listed test has to fail for its
// passing reruns to be put down to their fresh directories.
const stuckAfter = 5

// keepsFailing reports whether this failure is the last of stuckAfter in a row.
func (h *History) keepsFailing(test result.Test, platform string, pkg *result.Package) bool {
	if h == nil || !inFirstPass(test, result.OutcomeFail) {
		return false
	}
	var started time.Time // a shard may have recorded this very run
	if len(pkg.Processes) > 0 {
		started = pkg.Processes[0].Started
	}
	return h.newest().FailedLast(stuckAfter-1, test.TestID, platform, started)
}

// Record counts the run's first-pass results that were not cached: those of
// all top-level tests, and of subtests that failed or are listed.
func (h *History) Record(d *Decision) error {
	// The signal may be what made a test fail.
	if d.Run.Signal != 0 {
		return nil
	}
	var packages []history.Package
	commit := sync.OnceValue(func() string { return h.file.commitOf(d.Run) }) // a green run starts no git
	for _, pkg := range d.Run.Packages {
		if pkg.Cached {
			continue
		}
		if part := h.file.recordOf(d.Run, pkg); len(part.Passed)+len(part.Failures) > 0 {
			for i := range part.Failures {
				part.Failures[i].Commit = commit()
			}
			packages = append(packages, part)
		}
	}
	if len(packages) == 0 {
		return nil
	}
	defer h.forgetNewest()
	return h.write(func(s history.Store) error { return s.Add(d.Run.Started, secret.Mask(h.file.secrets, packages)) })
}

func (h *History) write(put func(history.Store) error) error {
	err := errors.New("there is no cache directory")
	if h.store().Dir != "" {
		err = put(h.store())
	}
	if err != nil {
		return fmt.Errorf("the history cannot be written (%w); name another directory with --history or GOTESTQ_HISTORY", err)
	}
	return nil
}

func (l listing) recordOf(run *result.Run, pkg *result.Package) history.Package {
	part := history.Package{Path: pkg.Path, Platform: run.Platform, Started: run.Started, Elapsed: pkg.Elapsed, Flags: run.Flags}
	if len(pkg.Processes) > 0 && !pkg.Processes[0].Started.IsZero() {
		part.Started = pkg.Processes[0].Started
	}
	listed := func(name string) bool { return len(l.byName[result.TestID{Package: pkg.Path, Test: name}]) > 0 }
	pass := func(name string) {
		if testname.IsTop(name) || listed(name) {
			part.Passed = append(part.Passed, name)
		}
	}
	for _, plain := range pkg.Plain {
		if !plain.Skipped {
			pass(plain.Name)
		}
	}
	var failed []result.Test
	for _, test := range pkg.Notable {
		if test.Test != "" && inFirstPass(test, result.OutcomeFail) {
			failed = append(failed, test)
		} else if inFirstPass(test, result.OutcomePass) {
			pass(test.Test)
		}
	}
	// TestMain has a result only when it fails.
	if len(part.Passed) > 0 && listed(result.TestMain) && !slices.ContainsFunc(pkg.Notable, failing) {
		pass(result.TestMain)
	}
	slices.Sort(part.Passed)
	part.Passed, part.Failures = slices.Compact(part.Passed), l.failuresOf(run, failed)
	return part
}

func inFirstPass(test result.Test, outcome result.Outcome) bool {
	return slices.ContainsFunc(test.Attempts, func(a result.Attempt) bool { return a.Kind == result.KindFirst && a.Outcome == outcome })
}

// maxUnlisted bounds the failed subtests of a package that are recorded without
// being listed, so that one mass failure does not push all else out of the history.
const maxUnlisted = 200

// failuresOf lends a parent that only inherited its failure the details of a subtest's.
func (l listing) failuresOf(run *result.Run, failed []result.Test) (failures []history.Failure) {
	if len(failed) == 0 {
		return nil
	}
	causes := map[result.TestID]result.Test{}
	for _, test := range slices.Backward(failed) {
		for id := test.TestID; id.Test != "" && !test.Inherited; id = parent(id) {
			causes[id] = test
		}
	}
	unlisted := 0
	for _, test := range failed {
		if !testname.IsTop(test.Test) && len(l.byName[test.TestID]) == 0 {
			if unlisted++; unlisted > maxUnlisted {
				continue
			}
		}
		cause := test
		if below, ok := causes[test.TestID]; ok && test.Inherited {
			cause = below
		}
		conditions := result.Conditions{Seed: run.Seed, Flags: run.Flags, Seeds: cause.Seeds, Symptoms: cause.Symptoms}
		detail := history.Detail{Conditions: conditions, Repro: cause.Repro}
		failures = append(failures, history.Failure{Test: test.Test, Verdict: test.Verdict, Detail: detail})
	}
	return failures
}

// Timings returns the seconds that each package's first pass took lately.
func (h *History) Timings() map[string]float64 { return h.store().Timings() }

// Conditions returns those of the test's latest recorded failure, if it has one.
func (h *History) Conditions(id result.TestID) (result.Conditions, bool) {
	tallies, _ := h.store().Tally([]history.Query{{TestID: id}})
	return tallies[0].Last.Conditions, tallies[0].Failures > 0
}

// Remember keeps a diagnosis, for status, sync and verify.
func (h *History) Remember(d result.Diagnosis) error {
	d = secret.Mask(h.file.secrets, d)
	return h.write(func(s history.Store) error { return s.Remember(time.Now(), d) })
}
