package stream

import (
	"regexp"
	"strings"
	"time"
)

// maxReport is enough for the first stacks of a crash, which name the test.
const maxReport = 24 << 10

var signalLine = regexp.MustCompile(`^SIG[A-Z]+: `)

// reports follows the whole process's output for the runtime's own reports,
// since go test credits their text to whichever test it heard from last. It
// only collects: text means nothing unless the process also died or a test
// failed.
type reports struct {
	lines   lines
	now     time.Time
	crash   []byte
	crashAt time.Time
	races   []byte
	inRace  bool
	last    string
}

func (r *reports) add(text string, now time.Time) {
	r.now = now
	r.lines.add(text, r.line)
}

func (r *reports) line(line string) {
	if line != "" {
		r.last = line
	}
	if at := crashStart(line); at >= 0 {
		line = line[at:]
		r.crash, r.crashAt = make([]byte, 0, 512), r.now
	}
	if r.crash != nil && len(r.crash) < maxReport {
		r.crash = append(append(r.crash, line...), '\n')
	}
	r.inRace = line == "WARNING: DATA RACE" || r.inRace && line != "=================="
	if r.inRace && len(r.races) < maxReport {
		r.races = append(append(r.races, line...), '\n')
	}
}

// crashStart also looks behind output that lacked its newline, but not in
// indented lines: those are logged, or continue a report.
func crashStart(line string) int {
	if line == "" || line[0] == ' ' || line[0] == '\t' {
		return -1
	}
	if line[0] == 'S' && signalLine.MatchString(line) {
		return 0
	}
	if at := strings.Index(line, "panic: "); at >= 0 {
		return at
	}
	return strings.Index(line, "fatal error: ")
}

// survived forgets a crash report after which the process went on.
func (r *reports) survived() { r.crash, r.last = nil, "" }
