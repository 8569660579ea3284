package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/lab"
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/result"
)

// openSubject finds the package of the one test that a command is about.
func openSubject(ctx context.Context, w *suite.Workspace, pattern string) (*suite.Suite, error) {
	if strings.HasSuffix(pattern, ".go") {
		return nil, &UsageError{Message: pattern + " is a file; name its package, as in ./cart"}
	}
	s, err := w.Open(ctx, pattern)
	if err == nil && len(s.Package.TestFiles()) == 0 {
		err = &UsageError{Message: s.Package.ImportPath + " has no test files" + tagsHint(s)}
	}
	return s, err
}

func tagsHint(s *suite.Suite) string {
	if slices.ContainsFunc(s.Package.IgnoredGoFiles, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		return " (build constraints leave out some files; -tags may bring them in)"
	}
	return ""
}

// checkTest returns an error if the package would not start the test.
func checkTest(s *suite.Suite, test string) error {
	switch top := testname.Top(test); {
	case test == result.TestMain:
		return nil
	case !slices.Contains(s.Source.Tests, top):
		return &UsageError{Message: fmt.Sprintf("%s has no test %s%s%s", s.Package.ImportPath, top, tagsHint(s), lab.Suggest(top, s.Source.Tests))}
	case !s.Line.Filter().Selects(test):
		return &UsageError{Message: fmt.Sprintf("go test would not run %s with these flags; see to -run, -skip, -count and -bench", test)}
	}
	return nil
}

// buildSubject makes the first binary. It comes before the check of the test's
// name, which a syntax error can hide.
func buildSubject(ctx context.Context, l *lab.Lab, test string, setup experiment.Setup) error {
	err := l.Build(ctx, setup)
	if refusal, refused := errors.AsType[*gotool.Refusal](err); refused {
		return &UsageError{Message: fmt.Sprintf("the tests of %s do not build:\n%v", l.Package.ImportPath, refusal)}
	}
	if err != nil || test == "" {
		return err
	}
	return checkTest(l.Suite, test)
}

// absentError is for a subtest that its parent did not start. It runs the whole
// parent, to learn the names that there are.
func absentError(ctx context.Context, l *lab.Lab, test string, setup experiment.Setup) error {
	setup.Everyone, setup.Among = false, []string{testname.Top(test)}
	o, err := l.Run(ctx, test, setup)
	if err != nil {
		return err
	}
	if !o.Absent {
		o.Headline = "it starts only in some runs, or only with its siblings; name " + testname.Top(test) + " instead"
	}
	return &UsageError{Message: fmt.Sprintf("%s %s: %s", l.Package.ImportPath, test, o.Headline)}
}

// withRecorded adds the flags of a recorded failure that the user has not set.
// They come from a cache folder, so any that could do harm, as -exec could, is
// dropped. So is -timeout, since the lab knows sooner when a test hangs.
func withRecorded(line goargs.Line, flags []string) goargs.Line {
	for _, flag := range flags {
		parsed, err := goargs.Split([]string{flag}, func([]string, bool) (int, error) { return 0, nil })
		if err != nil || len(parsed.Conditions()) != 1 {
			continue
		}
		f := parsed.Flags[0]
		if _, set := line.Lookup(f.Name); !set && f.Name != "timeout" {
			line = line.With(f.Name, f.Value)
		}
	}
	return line
}

// takeFailure moves what a failure depended on from a line into a setup, so
// that experiments can vary it.
func takeFailure(line goargs.Line, recorded result.Conditions) (goargs.Line, experiment.Setup) {
	setup := experiment.Setup{Race: line.On("race"), Seed: recorded.Seed, Seeds: experiment.HarmlessSeeds(recorded.Seeds)}
	if shuffle := line.Value("shuffle"); shuffle == "on" {
		setup.Shuffle = lab.NewSeed()
	} else {
		setup.Shuffle, _ = strconv.ParseInt(shuffle, 10, 64)
	}
	return neutral(line, "shuffle", "off"), setup
}

// neutral takes a flag out of force. One from GOFLAGS has to be overridden, or
// it would come back in a command that the user repeats.
func neutral(line goargs.Line, name, value string) goargs.Line {
	line = line.Without(name)
	if _, set := line.Lookup(name); set {
		return line.With(name, value)
	}
	return line
}

// namesIn returns the names of those tests that are in a package.
func namesIn(pkg string, ids []result.TestID) (names []string) {
	for _, id := range ids {
		if id.Package == pkg {
			names = append(names, id.Test)
		}
	}
	return names
}

// apartFrom drops the names that would take one of the tests along if omitted,
// or a part of one.
func apartFrom(names, tests []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(tests, func(test string) bool { return testname.Within(test, name) || testname.Within(name, test) })
	})
}

// teller passes on a line of progress, if anyone listens.
type teller func(line string)

func (t teller) tell(format string, args ...any) {
	if t != nil {
		t(fmt.Sprintf(format, args...))
	}
}

// tellTraces passes on what has changed in a lab's package, if anything has.
func (t teller) tellTraces(l *lab.Lab) {
	if traces := l.Traces(); traces != "" {
		t.tell("%s", traces)
	}
}
