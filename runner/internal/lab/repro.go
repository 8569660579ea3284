package lab

import (
	"fmt"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/suite"
)

// Repro returns a shell command that runs a test under a setup until it fails,
// at most so many times. It is a go test command where that will do. timeout,
// if not 0, is the limit that the test should run into.
func (l *Lab) Repro(test string, setup experiment.Setup, runs int, timeout time.Duration) string {
	s, t := l.suiteFor(setup, setup.Seed), trialFor([]string{test}, setup)
	s.Binary = l.anyBinary()
	if timeout > 0 {
		t.Flags["timeout"] = timeout.String()
	}
	r := suite.Repro{Trial: t, Own: ownFlags(setup), Test: test, Alone: setup.Alone()}
	if len(r.Own) > 0 || runs > 1 {
		if setup.Copies < 2 {
			r.Own = append(r.Own, "-p=1") // as it was found
		}
		// Repeats and copies are runs of their own to stress.
		if r.Runs = runs * max(1, setup.Copies); setup.Sharing != experiment.Process {
			r.Runs *= max(1, setup.Times)
		}
	}
	return s.ReproCommand(r)
}

// ownFlags returns the flags of stress for what go test cannot set up.
func ownFlags(setup experiment.Setup) (flags []string) {
	add := func(needed bool, flag string) {
		if needed {
			flags = append(flags, flag)
		}
	}
	add(setup.Sharing == experiment.Folders, "--shared")
	add(setup.Copies > 1, fmt.Sprint("-p=", setup.Copies))
	add(setup.Load, "--load")
	add(setup.PinRand && setup.Seed != 0, "--pin-rand")
	add(setup.Delay.Pause > 0, fmt.Sprintf("--delay=%s=%s", setup.Delay.Site, setup.Delay.Pause))
	return flags
}

// anyBinary returns one that has been built. They all take the same seeds.
func (l *Lab) anyBinary() *suite.Binary {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, b := range l.builds {
		if b.binary != nil {
			return b.binary
		}
	}
	return nil
}

// TakesSeed reports whether the tests may read GOTESTQ_SEED.
func (l *Lab) TakesSeed() bool {
	s := l.suiteFor(experiment.Setup{}, 1)
	s.Binary = l.anyBinary()
	return s.TakesSeed()
}
