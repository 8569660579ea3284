package quarantine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gotestq/gotestq/quarantine/internal/history"
	"github.com/gotestq/gotestq/quarantine/internal/repo"
	"github.com/gotestq/gotestq/runner/result"
)

// History is the record of a repository's past runs and diagnoses.
type History struct {
	file  *File
	store func() history.Store
}

// OpenHistory returns the history of f's repository that is kept in dir, else
// in $GOTESTQ_HISTORY, else in the user's cache. Repositories can share such a
// folder. Nothing is read or made until it is needed.
func OpenHistory(dir string, f *File) *History {
	dir = cmp.Or(dir, os.Getenv("GOTESTQ_HISTORY"))
	if cache, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(cache, "gotestq", "history")
	}
	return &History{f, sync.OnceValue(func() history.Store {
		if dir == "" {
			return history.Store{}
		}
		return history.Store{Dir: filepath.Join(dir, repo.Identity(f.root))}
	})}
}

// Record counts the run's first-pass results that were not cached: those of
// all top-level tests, and of subtests that failed or are listed.
func (h *History) Record(d *Decision) error {
	// The signal may be what made a test fail.
	if d.Run.Signal != 0 {
		return nil
	}
	var packages []history.Package
	for _, pkg := range d.Run.Packages {
		if pkg.Cached {
			continue
		}
		if part := h.file.recordOf(d.Run, pkg); len(part.Passed)+len(part.Failures) > 0 {
			packages = append(packages, part)
		}
	}
	if len(packages) == 0 {
		return nil
	}
	return h.write(func(s history.Store) error { return s.Add(d.Run.Started, packages) })
}

func (h *History) write(put func(history.Store) error) error {
	err := errors.New("there is no cache folder")
	if h.store().Dir != "" {
		err = put(h.store())
	}
	if err != nil {
		return fmt.Errorf("the history cannot be written (%w); name another folder with --history or GOTESTQ_HISTORY", err)
	}
	return nil
}

func (l listing) recordOf(run *result.Run, pkg *result.Package) history.Package {
	part := history.Package{Path: pkg.Path, Platform: run.Platform, Started: run.Started, Elapsed: pkg.Elapsed}
	if len(pkg.Processes) > 0 && !pkg.Processes[0].Started.IsZero() {
		part.Started = pkg.Processes[0].Started
	}
	listed := func(name string) bool { return len(l.byName[result.TestID{Package: pkg.Path, Test: name}]) > 0 }
	pass := func(name string) {
		if !strings.Contains(name, "/") || listed(name) {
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
// being listed, so that one outage does not push all else out of the history.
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
	secrets := result.FindSecrets(os.Environ())
	unlisted := 0
	for _, test := range failed {
		if strings.Contains(test.Test, "/") && len(l.byName[test.TestID]) == 0 {
			if unlisted++; unlisted > maxUnlisted {
				continue
			}
		}
		cause := test
		if below, ok := causes[test.TestID]; ok && test.Inherited {
			cause = below
		}
		conditions := result.Conditions{Seed: run.Seed, Flags: run.Flags, Seeds: cause.Seeds, Symptoms: cause.Symptoms}
		detail := history.Detail{Conditions: maskConditions(secrets, conditions), Repro: secrets.Mask(cause.Repro)}
		// The runner has masked the name. Masking a password such as "postgres" in
		// it as well would hide the failure from its entry.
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
	secrets := result.FindSecrets(os.Environ())
	d.Summary, d.Repro = secrets.Mask(d.Summary), secrets.Mask(d.Repro)
	d.Culprits, d.Conditions = maskAll(secrets, d.Culprits), maskConditions(secrets, d.Conditions)
	d.Message, d.Notes = secrets.Mask(d.Message), maskAll(secrets, d.Notes)
	d.Evidence = slices.Clone(d.Evidence)
	for i := range d.Evidence {
		d.Evidence[i].Condition = secrets.Mask(d.Evidence[i].Condition)
	}
	return h.write(func(s history.Store) error { return s.Remember(time.Now(), d) })
}

func maskConditions(secrets result.Secrets, c result.Conditions) result.Conditions {
	c.Flags, c.Seeds, c.Symptoms = maskAll(secrets, c.Flags), maskAll(secrets, c.Seeds), maskAll(secrets, c.Symptoms)
	return c
}

func maskAll(secrets result.Secrets, texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = secrets.Mask(text)
	}
	return texts
}
