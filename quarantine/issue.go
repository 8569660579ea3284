package quarantine

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gotestq/gotestq/internal/shell"
	"github.com/gotestq/gotestq/quarantine/internal/entry"
	"github.com/gotestq/gotestq/runner/result"
)

// maxSection keeps the few sections of an issue within GitHub's 65,536
// characters, even if a section is all backticks and needs fences as long.
const maxSection = 3000

// issueText is Markdown in which all that came from a test or from the file
// stands in code blocks, where it cannot mention, link or issue commands.
type issueText struct{ strings.Builder }

var mentions = regexp.MustCompile(`^@[\w./-]+(?: @[\w./-]+)*$`)

func issueBody(s Standing) string {
	t := new(issueText)
	t.section("This test is in quarantine, so its known failures do not fail the build", s.Package+" "+s.Test)
	if owner := s.Owner; len(owner) <= maxSection && mentions.MatchString(owner) {
		fmt.Fprintf(t, "Owner: %s\n\n", owner)
	} else {
		t.section("Owner", owner)
	}
	t.section("Reason", s.Reason)
	t.evidence(s)
	if !s.Expires.IsZero() {
		fmt.Fprintf(t, "The entry expires on %s. ", entry.Day(s.Expires))
	}
	t.section("Once the test is fixed, this lets it out", verifyCommand(s.TestID))
	return t.String()
}

func relapseComment(s Standing) string {
	t := new(issueText)
	t.WriteString("This test has failed again, and is in quarantine.\n\n")
	t.evidence(s)
	return t.String()
}

func (t *issueText) evidence(s Standing) {
	if s.Failures > 0 {
		fmt.Fprintf(t, "It failed in %d of %d recorded runs, last on %s.\n\n", s.Failures, s.Runs, entry.Day(s.LastFailed))
	}
	if len(s.Symptoms) == 0 {
		s.Symptoms = s.Conditions.Symptoms
	}
	t.section("Symptoms", strings.Join(s.Symptoms, "\n"))
	if s.Diagnosis != nil && s.Diagnosis.Cause != result.CauseUnknown {
		t.section("Cause", fmt.Sprintf("%s: %s\n%s", s.Diagnosis.Cause, s.Diagnosis.Summary, s.Diagnosis.Repro))
	}
	stress := shell.Command(nil, append([]string{"gotestq", "stress", s.Package, s.Test}, s.Flags...)...)
	t.section("To repeat it", strings.TrimSpace(s.Repro+"\n"+stress))
}

func (t *issueText) section(heading, text string) {
	if text == "" {
		return
	}
	if len(text) > maxSection {
		text = strings.ToValidUTF8(text[:maxSection], "") + " ..."
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	fmt.Fprintf(t, "%s:\n\n%s\n%s\n%[2]s\n\n", heading, fence, text)
}
