package failure

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/framework"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/testsource"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// fromReported converts the failures that a framework reported, but for those that only
// sum up others. plain is how they read without the framework.
func (r *reading) fromReported(test string, reported []framework.Failure, plain string) []failure {
	var failures []failure
	for _, told := range reported {
		switch {
		case told.Reason != "":
			f := r.fromFramework(told, plain)
			if told.Stock != "" {
				statement := r.Source.Statement(told.At[0].File, told.At[0].Line)
				f.vague = r.alikeCalls(test, statement, told.Reason, told.Stock)
			}
			failures = append(failures, f)
		case told.Vague != "":
			f := fromText(plain)
			f.vague = told.Vague
			failures = append(failures, f)
		}
	}
	return failures
}

// fromFramework names a failure by the user's own lines among those that led to it.
func (r *reading) fromFramework(reported framework.Failure, plain string) failure {
	statement := reported.Statement
	var locals []string
	var shown framework.Place
	if statement == "" {
		statement, locals, shown = r.callPath(reported.At)
	}
	if shown.File == "" && len(reported.At) > 0 {
		shown = reported.At[0]
	}
	text := reported.Reason
	if shown.File != "" {
		text = withPlace(shown.File, shown.Line, text)
	}
	return failure{
		text:      text,
		headline:  text,
		statement: statement,
		locals:    locals,
		at:        r.Source.At(shown.File, shown.Line),
		plain:     cmp.Or(reported.Plain, plain),
		vague:     reported.Vague,
	}
}

// withPlace writes a message as t.Error does.
func withPlace(file string, line int, text string) string {
	return fmt.Sprintf("%s:%d: %s", filepath.Base(file), line, text)
}

// callPath names the innermost of the user's lines in a stack, and those of test files
// that led to it. Neither end will do alone: a test may call one helper twice, and a
// helper may have two assertions. shown is the line that the test was at, else the
// innermost.
func (r *reading) callPath(stack []framework.Place) (text string, locals []string, shown framework.Place) {
	var statements []testsource.Statement
	shownIsInTest := false
	for _, at := range stack {
		s := r.Source.Statement(at.File, at.Line)
		if s.Text == "" {
			continue // it is not the user's
		}
		if slices.ContainsFunc(statements, func(inner testsource.Statement) bool { return inner.Text == s.Text }) {
			continue // the depth of a recursion may vary
		}
		innermost := len(statements) == 0
		if !innermost && !gotext.IsTestFile(at.File) {
			continue
		}
		inTest := s.Function == ""
		if innermost || inTest && !shownIsInTest {
			shown = at
			shownIsInTest = inTest
		}
		statements = append(statements, s)
	}
	text, locals = testsource.Path(statements)
	return text, locals, shown
}

// failedSpecs turns the failures of a framework's own tests into failed subtests.
func (r *reading) failedSpecs(test string, suite *trial.Detail, reported []framework.Failure) []trial.Case {
	var cases []trial.Case
	failures := map[string][]failure{}
	for _, told := range reported {
		if told.Spec == "" {
			continue
		}
		name := test + "/" + told.Spec
		if failures[name] == nil {
			cases = append(cases, r.specCase(name, suite, told))
		}
		f := r.fromFramework(told, lastWords(suite))
		// By its name, "GET /users/me" is a subtest of "GET /users", whose entry is not for it.
		if _, rest, found := strings.Cut(told.Spec, "/"); found {
			f.statement = "(/" + rest + ") " + f.statement
		}
		failures[name] = append(failures[name], f)
	}
	for _, c := range cases {
		r.setSymptoms(c.Detail, failures[c.Name]...)
	}
	return cases
}

func (r *reading) specCase(name string, suite *trial.Detail, told framework.Failure) trial.Case {
	return trial.Case{
		Name:    name,
		Outcome: result.OutcomeFail,
		Repeats: 1,
		Detail: &trial.Detail{
			Output:   cmp.Or(told.Output, told.Reason),
			Seeds:    suite.Seeds,
			Spec:     true,
			CutShort: told.CutShort,
			Declared: r.Source.At(told.Declared.File, told.Declared.Line),
			Ended:    suite.Ended,
			Explicit: true,
		},
	}
}
