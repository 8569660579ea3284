package runner

import (
	"io"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// Options say how Run judges. The zero value reruns nothing.
type Options struct {
	// Root is the folder that positions are relative to.
	Root string
	Seed int64
	// Retries is the most reruns alone, and the most replays, for one failure.
	Retries int
	// NoReplay trusts a pass alone.
	NoReplay bool
	// MaxFailures is how many unlisted top-level tests may fail and still be rerun.
	MaxFailures int
	// Budget is the time for all reruns. If 0, it is ten minutes, or twice the
	// first pass if that is more.
	Budget time.Duration

	// Excuses, if set, reports whether a failure with these symptoms is known.
	// Without symptoms it asks whether the test is listed at all. It is called
	// from several goroutines.
	Excuses func(id result.TestID, symptoms []string) bool
	// Skip lists tests that must not run.
	Skip []result.TestID

	// Shard, from 1, of Shards, picks one part of the packages, if Shards is not 0.
	Shard, Shards int
	// Timings are the packages' seconds, the same for all shards, to balance them.
	Timings map[string]float64
	// Remembered are this machine's own, which only decide what starts first.
	Remembered map[string]float64

	// Since is a git ref. Tests added or changed since then get extra runs.
	Since string
	// Isolate gives each package a fresh environment in the first pass too.
	Isolate bool
	// PinRand seeds math/rand and math/rand/v2 from Seed.
	PinRand bool

	// Event, Progress and Settled, if set, are called one at a time as the run
	// goes. A package's last event is not sent: Settled, once for each package,
	// stands for it.
	Event    func(*result.Event)
	Progress func(result.Progress)
	Settled  func(*result.Package)
	// Stderr, if set, gets go's own messages.
	Stderr io.Writer
}

func (o *Options) fillIn() {
	if o.Excuses == nil {
		o.Excuses = func(result.TestID, []string) bool { return false }
	}
	if o.Event == nil {
		o.Event = func(*result.Event) {}
	}
	if o.Progress == nil {
		o.Progress = func(result.Progress) {}
	}
	if o.Settled == nil {
		o.Settled = func(*result.Package) {}
	}
	if o.Stderr == nil {
		o.Stderr = io.Discard
	}
}
