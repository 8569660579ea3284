package investigate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/spelling"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/gotool"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Request names the test that a command is about.
type Request struct {
	// Package is a pattern for one package, and Test a name as go test reports it.
	Package, Test string
	// Recorded gives the conditions of the test's latest failure.
	Recorded func(result.TestID) result.Conditions
}

// Setting is what the commands have in common. No function is nil.
type Setting struct {
	Budget time.Duration
	// Skip are tests that must not run as neighbours.
	Skip []result.TestID
	// Progress is told what is being tried, and Warn what has changed in a package's directory.
	Progress, Warn func(string)
}

// lookUp names a test and fetches the conditions of its latest failure. Their
// -tags may be what gives the package its tests, so it is opened only afterwards.
func lookUp(ctx context.Context, w *testbin.Workspace, req Request) (result.TestID, result.Conditions, error) {
	if strings.HasSuffix(req.Package, ".go") {
		return result.TestID{}, result.Conditions{}, testbin.Usagef("%s is a file; name its package, as in ./cart", req.Package)
	}
	s, err := w.Open(ctx, req.Package)
	if err != nil {
		return result.TestID{}, result.Conditions{}, err
	}
	id := result.TestID{Package: s.Package.ImportPath, Test: req.Test}
	return id, req.Recorded(id), nil
}

// openSubject finds the package of the one test that a command is about.
func openSubject(ctx context.Context, w *testbin.Workspace, pattern string) (*testbin.Suite, error) {
	s, err := w.Open(ctx, pattern)
	if err == nil && len(s.Package.TestFiles()) == 0 {
		err = testbin.Usagef("%s has no test files%s", s.Package.ImportPath, tagsHint(s))
	}
	return s, err
}

func tagsHint(s *testbin.Suite) string {
	if slices.ContainsFunc(s.Package.IgnoredGoFiles, gotext.IsTestFile) {
		return " (build constraints leave out some files; -tags may bring them in)"
	}
	return ""
}

// build makes a binary, and words the compiler's refusal for the user. It comes before
// checkTest, since a syntax error can hide a test's name.
func build(ctx context.Context, s *testbin.Suite, t trial.Trial) error {
	err := s.Build(ctx, t)
	if refusal, refused := errors.AsType[*gotool.Refusal](err); refused {
		return testbin.Usagef("the tests of %s do not build:\n%v", s.Package.ImportPath, refusal)
	}
	return err
}

// checkTest returns an error if the package would not start the test.
func checkTest(s *testbin.Suite, test string) error {
	if test == "" || test == result.TestMain {
		return nil
	}
	if top := testname.Top(test); !slices.Contains(s.Source.Tests, top) {
		return testbin.Usagef("%s has no test %s%s%s", s.Package.ImportPath, top, tagsHint(s), suggest(top, s.Source.Tests))
	}
	if !s.Line.Filter().Selects(test) {
		return testbin.Usagef("go test would not run %s with these flags; see to -run, -skip, -count and -bench", test)
	}
	return nil
}

// suggest returns a clause that offers the name nearest to a mistyped one.
func suggest(typed string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	nearest, _ := spelling.Nearest(typed, names)
	return "; the nearest name is " + nearest
}

// isObstacle reports whether an error is about the code or the flags, and not the machine.
func isObstacle(err error) bool {
	return errors.As(err, new(*testbin.UsageError)) || errors.As(err, new(*gotool.Refusal))
}

// absentError is for a subtest that its parent did not start. It runs the whole
// parent, to learn the names that there are.
func absentError(ctx context.Context, e *executor, test string, t trial.Trial) error {
	t.Everyone = false
	t.Among = []string{testname.Top(test)}
	o, err := e.run(ctx, test, t)
	if err != nil {
		return err
	}
	if !o.Absent {
		o.Headline = "it starts only in some runs, or only with its siblings; name " + testname.Top(test) + " instead"
	}
	return testbin.Usagef("%s %s: %s", e.suite.Package.ImportPath, test, o.Headline)
}

// toOmit returns the tests of a package that are to be skipped or that end the
// process, less those that would take one of the wanted along, or a part of one.
func toOmit(pkg string, skip []result.TestID, crashers []string, wanted ...string) []string {
	names := slices.Clone(crashers)
	for _, id := range skip {
		if id.Package == pkg {
			names = append(names, id.Test)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(wanted, func(test string) bool {
			return testname.Within(test, name) || testname.Within(name, test)
		})
	})
}
