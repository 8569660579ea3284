// Package trial has the words that stand between deciding what to run and running it.
//
// A [Trial] describes a run of one package's tests, such as "TestPay after TestLogin,
// with -race". Package testbin carries it out and returns a [Process]. An [Outcome]
// then says how one test fared in it, given the [Failure] that is being looked for.
//
// Trials are plain values. So the two arms of a comparison can be made to differ in
// exactly one field, and a simulation can stand in for go.
package trial

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// Trial describes one run of a package's tests, within the user's own selection and
// with the user's own flags. Unless it says otherwise, that is one process in fresh
// directories.
type Trial struct {
	// Kind is what the reports call its attempts.
	Kind result.Kind

	// Tests are those that it is for. A subtest among them takes the place of the
	// user's own -run. A search for one test's cause leaves this to its driver.
	Tests []string
	// Among are other tests to run in the same process, and Everyone stands for all.
	Among    []string
	Everyone bool
	// Omit names tests or subtests to leave out.
	Omit []string
	// Shuffle, if not 0, is the seed of -shuffle.
	Shuffle int64
	// InOrder turns the user's -shuffle off.
	InOrder bool

	// Times is how often the tests run, if more than once, and Copies how many
	// processes run at once, if more than one. Sharing says what they have in common.
	Times, Copies int
	Sharing       Sharing
	// OwnDirs asks for the user's own home and temp directories, as go test has them.
	OwnDirs bool

	// Seed, if not 0, is GOTESTQ_SEED. With PinRand, math/rand has it too.
	Seed    int64
	PinRand bool
	// Seeds are seeds that a test printed, as NAME=value or -flag=value.
	Seeds []string
	// Pin says which of Go's own choices follow the seed.
	Pin Pin
	// Redraw, if not 0, numbers another seed for a pinned map order and select.
	// math/rand gets that one too only with RedrawRand.
	Redraw     int
	RedrawRand bool
	// Clock, unless zero, is the time at which the wall clock starts.
	Clock time.Time

	CPU   int    // GOMAXPROCS, or 0 for the machine's
	Zone  string // TZ, or empty for the machine's
	Load  bool   // other work competes for the processors
	Delay Delay  // a line that is reached late
	Wait  Delay  // a line of a test file, or EveryLine, before which the test waits

	// Fault is a mistake in the code under test.
	Fault Fault
	// Variables follows the package-level variables of the user's code, and Restore
	// names those that are put back after each test.
	Variables bool
	Restore   []string

	Race  bool // adds -race
	Cover bool // keeps the user's coverage flags, which are otherwise dropped
	Vet   bool // vets the package, as go test would, if it has yet to be linked

	// Timeout, if not 0, takes the place of -timeout. Brief halves either, for a test
	// that has used up a whole one already.
	Timeout time.Duration
	Brief   bool
	// Exclusive asks that no other package runs meanwhile, since one may hold a
	// port or a lock.
	Exclusive bool
	// Undo, if not empty, asks for a copy of the checkout without these changes.
	Undo []Change
	// Watch asks for Process.Opened.
	Watch bool
}

// Sharing is what the repeats or copies of a test have in common.
type Sharing int

// The kinds of sharing.
const (
	ShareNothing Sharing = iota
	ShareDirs            // home and temp
	ShareProcess
)

func (s Sharing) String() string {
	switch s {
	case ShareDirs:
		return "in one home and temp directory"
	case ShareProcess:
		return "in one process"
	}
	return "in separate directories"
}

// Delay is a pause before the statement at a line.
type Delay struct {
	// Site is FILE:LINE, with the file as in a result.Position.
	Site  string
	Pause time.Duration
}

// EveryLine is the site of a Wait before each line of the test, at its first visit.
const EveryLine = "*"

// Fault asks for a binary with planted faults, unless it is zero, and turns one on.
type Fault struct {
	// ID is a fault.Fault's, or empty for none.
	ID   string
	When When
	// Counted, if set, is another fault, whose visits are marked in place of this one's.
	Counted string
}

// When says at which visits of its line a fault strikes.
type When string

// The choices. With Never its visits can still be counted.
const (
	Never  When = "never"
	Once   When = "once"
	Always When = "always"
)

// Alone reports whether no tests run but those that the trial is for.
func (t Trial) Alone() bool { return !t.Everyone && len(t.Among) == 0 }

// Runs reports whether the trial asks for a test by that name, or for all.
func (t Trial) Runs(test string) bool {
	return t.Everyone || slices.Contains(t.Tests, test) || slices.Contains(t.Among, test)
}

// For returns the same trial for some tests.
func (t Trial) For(tests ...string) Trial {
	t.Tests = tests
	return t
}

// Key is equal for equal trials. Simulations ask for millions, so it prints only the
// fields that are set.
func (t Trial) Key() string {
	var key []byte
	fields := reflect.ValueOf(&t).Elem()
	for i := range fields.NumField() {
		field := fields.Field(i)
		if field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0 {
			continue
		}
		key = fmt.Appendf(key, "%d:%#v ", i, field.Interface())
	}
	return string(key)
}

// String describes the conditions in a few words.
func (t Trial) String() string {
	parts := []string{t.neighbours()}
	add := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(t.Shuffle != 0, "-shuffle=%d", t.Shuffle)
	add(t.Pin.Any(), "%s", t.Pin)
	add(t.Seed != 0, "seed %d", t.Seed)
	add(len(t.Seeds) > 0, "%s", strings.Join(t.Seeds, " "))
	add(!t.Clock.IsZero(), "at %s", t.Clock.Format(time.RFC3339Nano))
	add(t.CPU != 0, "GOMAXPROCS=%d", t.CPU)
	add(t.Zone != "", "TZ=%s", t.Zone)
	add(t.OwnDirs, "in your own home and temp directory")
	add(t.Race, "-race")
	add(t.Load, "under load")
	add(t.Delay.Pause != 0, "%s late by %s", t.Delay.Site, t.Delay.Pause)
	add(t.Wait.Site != "", "waiting before %s", t.Wait.Site)
	add(len(t.Restore) > 0, "restoring %s", strings.Join(t.Restore, " and "))
	return strings.Join(parts, ", ")
}

func (t Trial) neighbours() string {
	const mostNamed = 3
	switch {
	case t.Copies > 1:
		return fmt.Sprintf("as %d copies at once %s", t.Copies, t.Sharing)
	case t.Times > 1 && !t.Alone():
		once := Trial{Among: t.Among, Everyone: t.Everyone}
		repeated := Trial{Times: t.Times, Sharing: t.Sharing}
		return once.neighbours() + ", " + repeated.neighbours()
	case t.Times == 2:
		return "twice " + t.Sharing.String()
	case t.Times > 2:
		return fmt.Sprintf("%d times %s", t.Times, t.Sharing)
	case t.Everyone:
		return "with all tests"
	case len(t.Among) > mostNamed:
		return fmt.Sprintf("with %d other tests", len(t.Among))
	case len(t.Among) > 0:
		return "with " + strings.Join(t.Among, " and ")
	}
	return "alone"
}
