package result

import (
	"regexp"
	"slices"
	"strings"
)

// maxSymptom keeps an entry readable, and keeps a long dump that follows the
// message from making every failure look new.
const maxSymptom = 200

// varying lists what differs between two sightings of one failure. Order
// matters: each pattern sees what the earlier ones left.
var varying = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\[[0-9;]+m`), ""}, // Go 1.27 drops the ESC of printed colours
	{regexp.MustCompile(`[\s\p{Z}\p{Cc}]+`), " "},
	{regexp.MustCompile(`^ ?(?:\d{4}/\d\d/\d\d )?\d\d:\d\d:\d\d(?:\.\d+)? `), ""},
	{regexp.MustCompile(`^ ?(?:[A-Za-z]:)?[^ :]*[/\\]([^ :/\\]+\.go:)`), "$1"}, // -fullpath
	{regexp.MustCompile(`\.go(?::\d+)+`), ".go"},
	{regexp.MustCompile(`(^|[^\w./\\-])(?:(?:/private)?(?:/tmp|/var/tmp|/var/folders)/|[A-Za-z]:\\[^ ]*\\Temp\\)[^ :"',;)\]]*`), "${1}TMP"},
	{regexp.MustCompile(`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b0x[0-9a-fA-F]+\b|\b[0-9a-f]{12,}\b`), "N"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,5})?)?(?: m=[+-][\d.]+)?`), "N"},
	{regexp.MustCompile(`\[[0-9a-fA-F]*:[0-9a-fA-F:]*\]|\b\d+(?:\.\d+){3}\b`), "N"},
	{regexp.MustCompile(`\b(?:\d+(?:\.\d+)?(?:ns|µs|us|ms|s|m|h))+\b`), "N"},
}

var (
	word      = regexp.MustCompile(`-?[\w.]*\d[\w.]*`)
	number    = regexp.MustCompile(`^-\d+(?:\.\d+)*(?:e\d+)?|\d+(?:\.\d+)*(?:e\d+)?`)
	hexSuffix = regexp.MustCompile(`^[0-9a-f]{6,}$`)
	digest    = regexp.MustCompile(`^(?:[A-Za-z]*\d+[A-Za-z]+){2,}\d*$`)
)

// Symptom returns a failure message without what varies between sightings:
// line numbers, other numbers, addresses, times and temporary paths. A symptom
// is its own symptom, so typed ones can be passed through it too.
func Symptom(message string) string {
	// One replacement can uncover work for an earlier one. Every pass that
	// changes anything shortens the text or removes a digit, so this ends.
	for message = cut(message, 8*maxSymptom); ; {
		next := simplify(message)
		if next == message {
			return next
		}
		message = next
	}
}

func simplify(message string) string {
	for _, v := range varying {
		message = v.pattern.ReplaceAllString(message, v.with)
	}
	return strings.TrimSpace(cut(word.ReplaceAllStringFunc(message, withoutNumbers), maxSymptom))
}

func withoutNumbers(word string) string {
	switch {
	case strings.HasSuffix(word, ".go"):
		return word
	case digest.MatchString(word):
		return "N"
	}
	if at := strings.LastIndexAny(word, "_-") + 1; hexSuffix.MatchString(word[at:]) {
		word = word[:at] + "0" // as in 3fa9c1d2 and users_3fa9c1d2
	}
	return number.ReplaceAllString(word, "N")
}

func cut(text string, size int) string {
	return strings.ToValidUTF8(text[:min(len(text), size)], "")
}

const masked = "***"

var wholeMessage = regexp.MustCompile(`^(?:[^\s:]+\.go|panic|fatal error):(?: |$)`)

// SymptomMatches reports whether a listed symptom stands for the one that was seen.
// A secret may be masked in one and not in the other, as when only CI has it.
// A mask in the failure never stands for a whole phrase, or it would match all.
func SymptomMatches(listed, seen string) bool {
	pieces := strings.Split(listed, masked)
	if listed != "" && !wholeMessage.MatchString(listed) {
		pieces = slices.Concat([]string{""}, pieces, []string{""})
	}
	return fits(pieces, seen) || strings.Trim(seen, "* ") != "" && fits(strings.Split(seen, masked), listed)
}

// fits reports whether text is the pieces in order, with any text between them.
func fits(pieces []string, text string) bool {
	if len(pieces) == 1 {
		return pieces[0] == text
	}
	text, ok := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, text, ok = strings.Cut(text, piece)
		}
	}
	return ok && strings.HasSuffix(text, pieces[len(pieces)-1])
}
