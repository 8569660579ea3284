package lab

import (
	"fmt"
	"slices"
	"time"

	"github.com/gotestq/gotestq/runner/internal/experiment"
	"github.com/gotestq/gotestq/runner/internal/goargs"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/internal/trial"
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
	own := ownFlags(setup)
	if len(own) == 0 && runs == 1 {
		variables, args := s.ReproParts(t)
		if setup.Seed == 0 {
			variables = slices.DeleteFunc(variables, func(v string) bool { return v == "GOTESTQ_SEED=0" })
		}
		return s.Secrets.InNames().Mask(goargs.Shell(variables, append([]string{"go", "test"}, args...)))
	}

	if setup.Seed != 0 {
		own = append(own, fmt.Sprint("--seed=", setup.Seed))
	}
	if setup.Copies < 2 {
		own = append(own, "-p=1") // as it was found
	}
	// Repeats and copies are runs of their own to stress.
	if runs *= max(1, setup.Copies); setup.Sharing != experiment.Process {
		runs *= max(1, setup.Times)
	}
	if own = append(own, fmt.Sprint("--runs=", runs)); runs > 1 {
		own = append(own, "-failfast")
	}
	if setup.Alone() { // stress selects the test itself
		t.Only = nil
		s.Line = s.Line.Without("run")
		delete(t.Flags, "run")
	} else if setup.Everyone && test != "" && s.Line.Value("run") == "" {
		t.Flags["run"] = "."
	}
	variables, args := s.ReproParts(t)
	variables = slices.DeleteFunc(variables, func(v string) bool { return v == fmt.Sprint("GOTESTQ_SEED=", setup.Seed) })
	return s.Secrets.InNames().Mask(goargs.Shell(variables, stressWords(s, own, args, test)))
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

// stressWords turns go test's arguments into a stress command.
func stressWords(s *suite.Suite, own, args []string, test string) []string {
	words := []string{"gotestq", "stress"}
	if args[0] == "-C" { // which has to come first
		words, args = append(words, args[:2]...), args[2:]
	}
	// The last place is the package's: a pattern before it may be "." too.
	target, end := s.Target(), len(args)
	if i := slices.Index(args, "-args"); i >= 0 {
		end = i
	}
	for args[end-1] != target[len(target)-1] {
		end--
	}
	head := slices.DeleteFunc(slices.Clone(args[:end]), func(arg string) bool { return arg == "-count=1" })
	if test != "" {
		head = append(head, test)
	}
	return slices.Concat(words, own, head, args[end:])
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
	variables, _ := s.ReproParts(trial.Trial{})
	return slices.Contains(variables, "GOTESTQ_SEED=1")
}
