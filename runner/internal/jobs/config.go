package jobs

import (
	"io"
	"time"

	"github.com/gotestq/gotestq/runner/internal/change"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Config has what each step is handed. runner.Options explains the settings.
type Config struct {
	Selection Selection
	Reruns    Reruns
	Entries   Entries
	Change    change.Options
	Listener  Listener
}

// Selection says which tests are this run's, and how they are spread over processes.
type Selection struct {
	Skip                []result.TestID
	Only                map[string][]string
	Shard, Shards       int
	Split               []string
	Timings, Remembered map[string]float64
	Earlier             []*result.Run
	TrustCache          bool
}

// Reruns says how failures are run again.
type Reruns struct {
	Retries      int
	SpareRetries int
	NoReplay     bool
	MaxFailures  int
	Budget       time.Duration
	Isolate      bool
	// Conditions is the trial that every process starts from: the user's coverage, and any pins.
	Conditions trial.Trial
}

// Entries answers for the quarantine and its history, which the runner does not know.
// Only StuckOnDefault may be nil.
type Entries struct {
	Excuses        func(id result.TestID, symptoms []string) bool
	ExcusesAll     func(id result.TestID) bool
	StuckOnDefault func(id result.TestID, symptoms []string, origin result.Origin) bool
	Diagnoses      func(id result.TestID) []*result.Diagnosis
}

// Listener follows the run. No field is nil.
type Listener struct {
	Event    func(*result.Event)
	Progress func(result.Progress)
	Settled  func(*result.Package)
	Stderr   io.Writer
}
