package quarantine

import (
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// Standing is an entry seen together with its history.
type Standing struct {
	result.TestID
	Owner, Issue, Reason string
	// Filed is true if Issue is a real issue and not a link that would make one.
	Filed               bool
	Symptoms, Platforms []string
	Skip                bool
	Added, Expires      time.Time // zero if the entry has none
	Expired             bool

	// Runs and Failures count first-pass results that were not cached.
	Runs, Failures int
	// Recent are the latest runs, oldest first: Pass, Flaky, Broken or Failed.
	Recent     []result.Verdict
	LastFailed time.Time
	// Conditions are those of the latest recorded failure.
	Conditions result.Conditions
	// Diagnosis is the latest one, or nil.
	Diagnosis *result.Diagnosis

	// Attention is a word or two on what the entry needs, such as "stuck",
	// "expiring" or "ready to verify", or empty. Advice is the step to take.
	Attention, Advice string
}
