package failure

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gotestq/gotestq/internal/symptom"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/framework"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/testsource"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// ownFailures returns those that a test has reported so far.
func (r *reading) ownFailures(test string, d *trial.Detail) []failure {
	return r.failures(test, d, framework.Failures(d, r.Source))
}

// failures picks a test's errors out of its messages, the surest first. reported are
// those that frameworks found in the same output.
func (r *reading) failures(test string, d *trial.Detail, reported []framework.Failure) []failure {
	var failures []failure
	var unsure []*trial.Message
	for i := range d.Messages {
		m := &d.Messages[i]
		explained := slices.DeleteFunc(slices.Clone(reported), func(f framework.Failure) bool { return f.Message != m })
		if len(explained) > 0 {
			failures = append(failures, r.fromReported(test, explained, r.plainFor(d, m))...)
			continue
		}
		if m.Child || isRaceMessage(*m) || r.isLibraryLog(m) {
			continue
		}
		switch r.Source.Role(m.File, m.Line) {
		case testsource.Fails:
			failures = append(failures, r.fromMessage(test, m))
		case testsource.Unknown:
			unsure = r.keepUnsure(unsure, m)
		}
	}
	for _, m := range slices.Backward(unsure) {
		failures = append(failures, r.fromMessage(test, m))
	}

	printed := slices.DeleteFunc(slices.Clone(reported), func(f framework.Failure) bool {
		return f.Message != nil || f.Spec != ""
	})
	return append(failures, r.fromReported(test, printed, lastWords(d))...)
}

// keepUnsure adds a message of which the source does not tell whether it is a helper's
// error or its log. The last such message counts, and so does the last from each other
// line of the user's.
func (r *reading) keepUnsure(unsure []*trial.Message, m *trial.Message) []*trial.Message {
	unsure = slices.DeleteFunc(unsure, func(earlier *trial.Message) bool {
		return samePlace(earlier, m) || !r.isUsers(earlier)
	})
	return append(unsure, m)
}

func samePlace(a, b *trial.Message) bool { return a.File == b.File && a.Line == b.Line }

// isUsers reports whether a message came from the user's code, and not a library's.
func (r *reading) isUsers(m *trial.Message) bool {
	return gotext.IsTestFile(m.File) || r.Source.Has(m.File, m.Line)
}

// isLibraryLog spots rapid's trace, and libraries' loggers that write through t.Log.
func (r *reading) isLibraryLog(m *trial.Message) bool {
	if strings.HasPrefix(m.Lines[0], "[rapid] draw ") {
		return true
	}
	return strings.Contains(filepath.Base(m.File), "log") && !r.isUsers(m)
}

// plainFor returns the text that stands for m without a framework's help: that of the
// last message from its place, unless m is plainly an error.
func (r *reading) plainFor(d *trial.Detail, m *trial.Message) string {
	if isTestify(*m) || r.Source.Role(m.File, m.Line) == testsource.Fails {
		return plainMessage(*m)
	}
	for _, later := range slices.Backward(d.Messages) {
		if samePlace(&later, m) {
			return plainMessage(later)
		}
	}
	return plainMessage(*m)
}

var stackStart = regexp.MustCompile(`^\s*goroutine \d+ \[`)

func (r *reading) fromMessage(test string, m *trial.Message) failure {
	lines := m.Lines
	if i := slices.IndexFunc(lines, stackStart.MatchString); i > 0 {
		lines = lines[:i] // a dump of goroutines differs each time
	}
	whole := strings.Join(lines, " ")
	statement := r.Source.Statement(m.File, m.Line)

	f := fromText(plainMessage(*m))
	f.statement = statement.Text
	f.locals = statement.Locals
	f.at = r.Source.At(m.File, m.Line)
	if len(lines) > 1 && !slices.ContainsFunc(lines[1:], isChange) { // of a diff, the changes say it all
		f.text = withPlace(m.File, m.Line, whole)
	}
	if why := r.alikeCalls(test, statement, whole, statement.Words); why != "" {
		f.vague = why + "; t.Helper() in it would tell them apart"
	}
	// With t.Helper, every error of a helper has the line of its caller.
	for _, helper := range r.Source.CalledAt(m.File, m.Line) {
		if r.isRepeatedIn(helper, whole) {
			f.vague = helper + " fails with the same words in several places; give each its own"
		}
	}
	return f
}

// isRepeatedIn reports whether a function has several errors that would each give a message.
func (r *reading) isRepeatedIn(function, message string) bool {
	return slices.ContainsFunc(r.Source.RepeatedErrors(function), func(stock string) bool {
		return addsOnlyNumbers(message, stock) && addsOnlyNumbers(verb.ReplaceAllString(stock, " "), message)
	})
}

// verb is one of a format, or an escape, in a literal.
var verb = regexp.MustCompile(`%[^a-zA-Z]*[a-zA-Z]|\\.`)

// addsOnlyNumbers reports whether each word of a message is among the stock words.
func addsOnlyNumbers(message, stock string) bool {
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for word := range strings.FieldsFuncSeq(symptom.Plain(message), isNoLetter) {
		if !strings.Contains(stock, strings.TrimSuffix(word, "N")) { // N was a number
			return false
		}
	}
	return true
}

// alikeCalls says why a failure in a helper could be that of any of its calls: its
// message adds nothing but numbers to the stock words, which are always there. It
// returns "" if that is not so.
func (r *reading) alikeCalls(test string, s testsource.Statement, message, stock string) string {
	if s.Helper == "" || stock == "" {
		return ""
	}
	if !addsOnlyNumbers(message, stock) {
		return ""
	}
	calls := r.Source.Calls(testname.Top(test), s.Helper)
	if calls <= 1 {
		return ""
	}
	return fmt.Sprintf("%s fails in the same words for each of its %d calls", s.Helper, calls)
}

// unexplained names a failure that came with no error message.
func (r *reading) unexplained(test string, d *trial.Detail) failure {
	if len(d.Messages) > 0 && !isExampleMismatch(d) {
		return r.fromMessage(test, &d.Messages[len(d.Messages)-1])
	}
	f := fromText(lastWords(d))
	calls := r.Source.Calls(testname.Top(test), "Fail", "FailNow")
	if calls > 1 && lastLine(d.Output) == "" {
		f.vague = fmt.Sprintf("it gave no message, and has %d places that fail without one; use t.Error there", calls)
	}
	return f
}
