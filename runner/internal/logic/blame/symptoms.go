package blame

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/logic/source"
	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

const maxHeadline = 300

// describe names an ordinary failure.
func (r *reading) describe(d *trial.Detail) {
	texts := r.failures(d)
	if d.Suite {
		texts = append(texts, failedSpecs(d.Output)...)
	}
	if d.Explicit = len(texts) > 0; !d.Explicit {
		texts = []string{lastWords(d)}
	}
	d.Headline, d.Symptoms = headline(texts[0]), r.symptoms(texts)
}

// failures returns the messages that report a failure, and sets d.At. Where
// the source does not tell a helper's error from its log, the last message
// counts, and so does the last from each other line of a test file.
func (r *reading) failures(d *trial.Detail) []string {
	var chosen, unsure []trial.Message
	for _, m := range d.Messages {
		switch role := r.Source.Role(m.File, m.Line); {
		case role == source.Logs && !isTestify(m) || isRaceMessage(m) || m.Child || isChatter(m):
		case role == source.Fails || isTestify(m):
			chosen = append(chosen, m)
		default:
			unsure = append(slices.DeleteFunc(unsure, func(earlier trial.Message) bool {
				return !strings.HasSuffix(earlier.File, "_test.go") || earlier.File == m.File && earlier.Line == m.Line
			}), m)
		}
	}
	slices.Reverse(unsure)
	chosen = append(chosen, unsure...)
	var texts []string
	for _, m := range chosen {
		if d.At.File == "" {
			d.At = r.Source.At(m.File, m.Line)
		}
		texts = append(texts, spell(m))
	}
	return texts
}

// isChatter spots loggers that write through t.Log, and rapid's trace.
func isChatter(m trial.Message) bool {
	name := filepath.Base(m.File)
	return strings.Contains(name, "log") && !strings.HasSuffix(name, "_test.go") ||
		strings.HasPrefix(m.Lines[0], "[rapid] draw ")
}

func isTestify(m trial.Message) bool {
	return len(m.Lines) > 1 && strings.HasPrefix(strings.TrimSpace(m.Lines[1]), "Error Trace:")
}

// spell puts a message on one line.
func spell(m trial.Message) string {
	lines := m.Lines
	first := strings.TrimSpace(lines[0])
	switch {
	case isTestify(m):
		lines = testifyGist(lines)
	case first == "" || strings.HasSuffix(first, ":"):
		// The news is below, as with a go-cmp diff.
		rest := slices.DeleteFunc(slices.Clone(lines[1:]), func(line string) bool { return strings.TrimSpace(line) == "" })
		if slices.ContainsFunc(rest, isChange) {
			rest = slices.DeleteFunc(rest, func(line string) bool { return !isChange(line) })
		}
		lines = append([]string{first}, rest[:min(len(rest), 3)]...)
	default:
		lines = lines[:1]
	}
	return fmt.Sprintf("%s:%d: %s", filepath.Base(m.File), m.Line, strings.Join(strings.Fields(strings.Join(lines, " ")), " "))
}

func isChange(line string) bool { return strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") }

func testifyGist(lines []string) []string {
	var gist []string
	wanted := false
	for _, line := range lines {
		label, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch label {
		case "Error", "Messages":
			wanted, line = true, rest
		case "Diff", "Test":
			wanted = false
		}
		if wanted {
			gist = append(gist, line)
		}
	}
	return gist
}

var failedSpec = regexp.MustCompile(`\[(?:FAIL|PANICKED!|TIMEDOUT)\](?:\x1b?\[[0-9;]*m)* .*`)

func failedSpecs(output string) []string {
	_, summary, _ := strings.Cut(output, "Summarizing ")
	return failedSpec.FindAllString(summary, 10)
}

// lastWords names a failure that came with no error message.
func lastWords(d *trial.Detail) string {
	if strings.HasPrefix(d.Output, "got:\n") {
		return strings.Join(strings.Fields(d.Output), " ")
	}
	if len(d.Messages) > 0 {
		return spell(d.Messages[len(d.Messages)-1])
	}
	if line := lastLine(d.Output); line != "" {
		return line
	}
	return "failed without a message"
}

// goRemark matches what go test and the testing package add to a process's text.
var goRemark = regexp.MustCompile(`^(?:exit status (?:\d+|0x[0-9a-f]+)|coverage: .*|-test\.shuffle -?\d+|testing: warning: no tests to run|exec: WaitDelay .*)$`)

func ownLines(output string) []string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !goRemark.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func lastLine(output string) string {
	if lines := ownLines(output); len(lines) > 0 {
		return lines[len(lines)-1]
	}
	return ""
}

func (r *reading) symptoms(texts []string) []string {
	var symptoms []string
	for _, text := range texts {
		if symptom := result.Symptom(r.Paths.Replace(text)); !slices.Contains(symptoms, symptom) {
			symptoms = append(symptoms, symptom)
		}
	}
	return symptoms
}

func headline(text string) string {
	if len(text) > maxHeadline {
		return strings.ToValidUTF8(text[:maxHeadline], "") + "…"
	}
	return text
}
