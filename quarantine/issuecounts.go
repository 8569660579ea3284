package quarantine

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/gotestq/gotestq/quarantine/internal/entry"
)

// An issue's counts stand between two hidden marks, so that they can be replaced
// while all that people wrote stays. The first mark says what they were made from.
var (
	countsInIssue = regexp.MustCompile(`(?s)<!-- gotestq-counts runs=(\d+) failed=(\d+) -->.*?<!-- /gotestq-counts -->`)
	// unmarkedCounts are those in an issue from the first release.
	unmarkedCounts = regexp.MustCompile(`(?m)^It failed in \d+ of \d+ recorded runs, last on [\d-]+\.`)
)

// knowsMore reports whether the history has a later failure than an issue tells
// of, or a tenth more runs. So passes cost few edits, and a machine with little
// history does not undo the counts of one with much.
func knowsMore(s Standing, body string) bool {
	var runs, failed int64
	if mark := countsInIssue.FindStringSubmatch(body); mark != nil {
		runs, _ = strconv.ParseInt(mark[1], 10, 32)
		failed, _ = strconv.ParseInt(mark[2], 10, 64)
	}
	return s.Runs > 0 && (s.LastFailed.Unix() > failed && int64(s.Runs) > runs/2 || 10*int64(s.Runs) > 11*runs)
}

func (t *Tracker) withCounts(body string, s Standing) string {
	for _, old := range []*regexp.Regexp{countsInIssue, unmarkedCounts} {
		if at := old.FindStringIndex(body); at != nil {
			return body[:at[0]] + t.markedCounts(s) + body[at[1]:]
		}
	}
	return body + "\n\n" + t.markedCounts(s)
}

func (t *Tracker) markedCounts(s Standing) string {
	return fmt.Sprintf("<!-- gotestq-counts runs=%d failed=%d -->\n\n%s\n\n<!-- /gotestq-counts -->", s.Runs, max(0, s.LastFailed.Unix()), t.counts(s))
}

// counts needs no escapes: the history gives a commit and a job's address only in
// forms that are harmless in Markdown.
func (t *Tracker) counts(s Standing) string {
	if s.Runs == 0 {
		return "No run of it is recorded yet."
	}
	text := fmt.Sprintf("It failed in %d of %d recorded runs", s.Failures, s.Runs)
	if last := s.LastFailure; last != nil {
		text += ", last on " + entry.Day(s.LastFailed)
		if link := t.client.CommitLink(last.Commit); last.Commit != "" && link != "" && !last.Modified {
			text += fmt.Sprintf(" at [%.7s](%s)", last.Commit, link)
		} else if last.Commit != "" && !last.Modified {
			text += " at " + last.Commit
		}
		if last.URL != "" {
			text += fmt.Sprintf(" in [this job](%s)", last.URL)
		}
	}
	return text + "."
}
