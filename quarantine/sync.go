package quarantine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/secret"
	"github.com/gotestq/gotestq/quarantine/internal/entry"
	"github.com/gotestq/gotestq/quarantine/internal/tracker"
	"github.com/gotestq/gotestq/quarantine/internal/yamlfile"
	"github.com/gotestq/gotestq/runner/result"
)

const (
	// maxPerSync bounds the issues that one call files, and those it closes, so
	// that a mistake does not flood a team.
	maxPerSync = 20
	// maxPages leaves most of a CI token's 1,000 requests an hour to others.
	maxPages = 300
)

// syncer is one call of Sync.
type syncer struct {
	*Tracker
	SyncOptions
	tell func(string)

	issues   []tracker.Issue
	byNumber map[int]tracker.Issue
	byURL    map[string]int
	byTest   map[string]tracker.Issue // by testMark
	inUse    map[int]bool
	filed    int
}

func (s *syncer) run(ctx context.Context, standings []Standing) error {
	if len(standings) == 0 && !s.Close {
		return nil
	}
	if err := s.survey(ctx); err != nil {
		return err
	}
	linked := map[result.TestID]bool{}
	for _, entry := range standings {
		var err error
		if entry.Filed {
			err = s.review(ctx, entry)
		} else if !linked[entry.TestID] {
			linked[entry.TestID], err = true, s.provide(ctx, entry)
		}
		if err != nil {
			return err
		}
	}
	if waiting := s.filed - maxPerSync; waiting > 0 {
		s.tell(fmt.Sprintf("%d more need an issue; one call files at most %d, so run it again", waiting, maxPerSync))
	}
	if s.Close {
		return s.closeUnlisted(ctx, standings)
	}
	return nil
}

func (s *syncer) survey(ctx context.Context) error {
	issues, all, err := s.client.List(ctx, maxPages)
	if err != nil {
		return err
	}
	if !all {
		s.tell(fmt.Sprintf("only the newest %d issues were read, so a test's older issue may be missed", maxPages*tracker.PageSize))
	}
	s.issues, s.byTest = issues, byTest(issues)
	s.byNumber, s.byURL, s.inUse = map[int]tracker.Issue{}, map[string]int{}, map[int]bool{}
	for _, issue := range issues {
		s.byNumber[issue.Number], s.byURL[issue.URL] = issue, issue.Number
	}
	return nil
}

// byTest picks one issue for each test, the same on every machine: an open one
// before a closed one, and then the oldest.
func byTest(issues []tracker.Issue) map[string]tracker.Issue {
	rank := map[tracker.State]int{tracker.Open: 0, tracker.Completed: 1, tracker.Dropped: 2}
	chosen := map[string]tracker.Issue{}
	for _, issue := range issues {
		test, _, _ := strings.Cut(issue.Mark, " ")
		if rival, ok := chosen[test]; !ok || cmp.Or(rank[issue.State]-rank[rival.State], issue.Number-rival.Number) < 0 {
			chosen[test] = issue
		}
	}
	return chosen
}

// did tells of a step, in the words for a plan if it was not taken.
func (s *syncer) did(done, planned, format string, args ...any) {
	if s.DryRun {
		done = "would " + planned
	}
	s.tell(done + " " + fmt.Sprintf(format, args...))
}

// provide gives an entry the issue that its test has had, or else a new one.
func (s *syncer) provide(ctx context.Context, entry Standing) error {
	issue, exists := s.byTest[testMark(entry.TestID)]
	if !exists {
		return s.create(ctx, entry)
	}
	// An entry from before the issue was closed is no relapse: its link just
	// never reached this copy of the file.
	relapsed := entry.Added.IsZero() || entry.Added.AddDate(0, 0, 1).After(issue.ClosedAt) || entry.LastFailed.After(issue.ClosedAt)
	if err := s.handleClosed(ctx, entry, issue, relapsed); err != nil {
		return err
	}
	s.did("linked", "link", "%s to %s", entry, issue.URL)
	return s.link(ctx, entry.TestID, issue)
}

func (s *syncer) create(ctx context.Context, entry Standing) error {
	if s.filed++; s.filed > maxPerSync {
		return nil
	}
	if s.DryRun {
		s.tell(fmt.Sprintf("would file an issue for %s in %s", entry, s.client.Project))
		return nil
	}
	sent := secret.Mask(s.file.secrets, entry)
	own, err := s.client.Create(ctx, tracker.Draft{
		Title: issueTitle(sent.TestID), Body: issueBody(sent),
		Mark: s.mark(entry.TestID), Labels: s.file.doc.Settings.IssueLabels,
	})
	// A second look finds the issue whose reply was lost, and the one that
	// another machine filed at the same moment.
	newest, _, _ := s.client.List(ctx, 1)
	if err == nil {
		newest = append(newest, own)
	}
	issue, exists := byTest(newest)[testMark(entry.TestID)]
	if !exists {
		return cmp.Or(err, fmt.Errorf("the tracker dropped the mark from %s; put that link in the entry of %s by hand", own.URL, entry))
	}
	s.tell(fmt.Sprintf("filed %s for %s", issue.URL, entry))
	if failed := s.link(ctx, entry.TestID, issue); failed != nil || err != nil || issue.Number == own.Number {
		return failed
	}
	return s.client.Move(ctx, own.Number, tracker.Dropped, fmt.Sprintf("Duplicate of #%d", issue.Number))
}

// link writes an issue's link into the test's entries that have none.
func (s *syncer) link(ctx context.Context, id result.TestID, issue tracker.Issue) error {
	if s.DryRun {
		return nil
	}
	return s.file.change(ctx, func(now listing) (*yamlfile.Doc, error) {
		changed := map[int]entry.Entry{}
		for _, i := range now.byName[id] {
			if e := now.doc.Entries[i]; !filed(e.Issue) {
				e.Issue = issue.URL
				changed[i] = e
			}
		}
		return now.doc.Update(changed)
	})
}

// review looks at the issue that an entry links to, if it is on this tracker.
func (s *syncer) review(ctx context.Context, entry Standing) (err error) {
	number := cmp.Or(s.byURL[entry.Issue], s.client.Number(entry.Issue))
	if number == 0 {
		return nil
	}
	s.inUse[number] = true
	issue, known := s.byNumber[number]
	if !known {
		if issue, err = s.client.Get(ctx, number); err != nil {
			return err
		}
		s.byNumber[number] = issue
	}
	if issue.Number == 0 {
		s.tell(fmt.Sprintf("%s links to %s, which is gone; take the link out to get a new issue", entry, entry.Issue))
		return nil
	}
	// Others' issues, and a decision not to fix, are not ours to overrule.
	relapsed := issue.Mark != "" && issue.State == tracker.Completed && entry.LastFailed.After(issue.ClosedAt)
	return s.handleClosed(ctx, entry, issue, relapsed)
}

func (s *syncer) handleClosed(ctx context.Context, entry Standing, issue tracker.Issue, relapsed bool) error {
	switch {
	case issue.State == tracker.Open:
		return nil
	case !relapsed:
		s.tell(fmt.Sprintf("%s is still listed, but %s is closed; if the test is fixed: %s", entry, issue.URL, verifyCommand(entry.TestID)))
		return nil
	}
	if err := s.move(ctx, issue, tracker.Open, relapseComment(secret.Mask(s.file.secrets, entry))); err != nil {
		return err
	}
	s.did("reopened", "reopen", "%s, since %s has failed again", issue.URL, entry)
	return nil
}

func (s *syncer) move(ctx context.Context, issue tracker.Issue, to tracker.State, why string) error {
	issue.State = to
	s.byNumber[issue.Number] = issue
	if s.DryRun {
		return nil
	}
	return s.client.Move(ctx, issue.Number, to, why)
}

func (s *syncer) closeUnlisted(ctx context.Context, standings []Standing) error {
	listed := map[string]bool{}
	for _, entry := range standings {
		listed[s.mark(entry.TestID)] = true
	}
	closed := 0
	for _, issue := range slices.Backward(s.issues) {
		ours := strings.HasSuffix(issue.Mark, " file="+s.scope)
		if !ours || listed[issue.Mark] || s.inUse[issue.Number] || s.byNumber[issue.Number].State != tracker.Open {
			continue
		}
		if closed++; closed > maxPerSync {
			s.tell(fmt.Sprintf("more are left to close; one call closes at most %d, so run it again", maxPerSync))
			break
		}
		if err := s.move(ctx, issue, tracker.Completed, "This test is no longer in quarantine."); err != nil {
			return err
		}
		s.did("closed", "close", "%s, since its test is no longer listed", issue.URL)
	}
	return nil
}
