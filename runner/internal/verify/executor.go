package verify

import (
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/fault"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// Version is a test together with the code that it runs.
type Version int

// The versions. A trial with a fault always runs in a copy of the checkout.
const (
	ThisTest Version = iota // the user's checkout
	OldTest                 // the old test, on today's code
	OldCode                 // the old test, on the old code
)

// Executor runs the test for [FindSleep] and [PlantFaults]. A trial.Unavailable error means
// that a version cannot be built in that way.
type Executor interface {
	Run(Version, trial.Trial) (Run, error)
	// Faults lists all that are planted in a version.
	Faults(Version) ([]fault.Fault, error)
}

// Run is an observation with what only those two need.
type Run struct {
	trial.Observation
	Marks trial.Marks
	// Took is the time from the test's start until it reported its failure, or else ended.
	Took time.Duration
}

// session adds up the time of some runs. After an error no run has a result, so loops end
// without checking for one.
type session struct {
	executor Executor
	spent    time.Duration
	err      error
}

func (s *session) run(v Version, t trial.Trial) Run {
	if s.err != nil {
		return Run{}
	}
	var r Run
	r, s.err = s.executor.Run(v, t)
	s.spent += r.Elapsed
	return r
}

func (r Run) passed() bool { return trial.Failure{}.In(r.Observation) == trial.Passed }

func (r Run) failed() bool { return trial.Failure{}.In(r.Observation) == trial.Failed }

// noticed is failed, and also true if the process ended before the test had a result.
func (r Run) noticed() bool { return r.failed() || trial.Failure{}.In(r.Observation) == trial.NoResult }

func (r Run) hung() bool { return r.Timeout > 0 }

// IsCrash reports whether a symptom is no assertion's.
func IsCrash(symptom string) bool {
	for _, start := range []string{"panic", "fatal error", "data race"} {
		if strings.HasPrefix(symptom, start) {
			return true
		}
	}
	return false
}
