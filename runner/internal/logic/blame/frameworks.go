package blame

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/gotestq/gotestq/runner/internal/logic/framework"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// appendReported adds the failures that a framework reported. plain is how they read
// without it.
func (r *reading) appendReported(failures []failure, reported []framework.Failure, plain string) []failure {
	for _, f := range reported {
		switch {
		case f.Reason != "":
			failures = append(failures, r.fromFramework(f, plain))
		case f.Vague != "":
			unread := said(plain)
			unread.vague = f.Vague
			failures = append(failures, unread)
		}
	}
	return failures
}

// fromFramework names a failure by the user's own lines among those that led to it:
// the one that the test was at, else the innermost.
func (r *reading) fromFramework(reported framework.Failure, plain string) failure {
	f := failure{statement: reported.Statement, plain: cmp.Or(reported.Plain, plain), vague: reported.Vague}
	var shown framework.Place
	if len(reported.At) > 0 {
		shown = reported.At[0]
	}
	for _, at := range reported.At {
		statement := r.Source.Statement(at.File, at.Line)
		if statement.Text == "" || reported.Statement != "" {
			continue
		}
		if f.statement == "" || statement.Function == "" {
			f.statement, shown = statement.Text, at
		}
		if statement.Function == "" {
			break
		}
	}
	if f.text = reported.Reason; shown.File != "" {
		f.text = fmt.Sprintf("%s:%d: %s", filepath.Base(shown.File), shown.Line, reported.Reason)
	}
	f.headline, f.at = f.text, r.Source.At(shown.File, shown.Line)
	return f
}

// specs turns the failures of a framework's own tests into failed subtests.
func (r *reading) specs(test string, suite *trial.Detail, reported []framework.Failure) (cases []trial.Case) {
	failures := map[string][]failure{}
	for _, f := range reported {
		if f.Spec == "" {
			continue
		}
		name := test + "/" + f.Spec
		if failures[name] == nil {
			cases = append(cases, trial.Case{Name: name, Outcome: result.OutcomeFail, Repeats: 1, Detail: &trial.Detail{
				Output: cmp.Or(f.Output, f.Reason), Seeds: suite.Seeds, Ended: suite.Ended, Explicit: true,
				Spec: true, CutShort: f.CutShort, Declared: r.Source.At(f.Declared.File, f.Declared.Line),
			}})
		}
		failures[name] = append(failures[name], r.fromFramework(f, lastWords(suite)))
	}
	for _, c := range cases {
		r.name(c.Detail, failures[c.Name]...)
	}
	return cases
}
