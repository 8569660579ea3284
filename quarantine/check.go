package quarantine

import (
	"fmt"
	"slices"

	"github.com/gotestq/gotestq/quarantine/internal/entry"
	"github.com/gotestq/gotestq/runner/result"
)

// graceDays is how long a new entry may go without an owner or a filed issue.
const graceDays = 7

// Problem is a way in which an entry has gone stale.
type Problem struct {
	result.TestID
	Line int
	// Message is the fact and the remedy, to follow the test's name.
	Message string
	// Warning is true if the entry is too new for this to be held against it.
	Warning bool
}

// Check returns the problems of all entries, in the file's order. Vanished says
// why a test cannot be found in the source, or "" if it can.
func (f *File) Check(p Policy, vanished func(result.TestID) string) (problems []Problem) {
	for i, e := range f.doc.Entries {
		report := func(warning bool, format string, args ...any) {
			problems = append(problems, Problem{e.TestID, e.Line, fmt.Sprintf(format, args...), warning})
		}
		if why := vanished(e.TestID); why != "" {
			report(false, "%s", why)
			continue
		}
		if first := f.firstOverlap(i); first != i {
			report(false, "is already listed on line %d; join the two entries", f.doc.Entries[first].Line)
		}
		if p.expired(e) {
			report(false, "expired on %s; fix the test and remove the entry, or move the date", entry.Day(e.Expires))
		}
		// A day's slack for a date that was typed east of Greenwich.
		young := !e.Added.After(p.today().AddDate(0, 0, 1)) && !p.today().After(e.Added.AddDate(0, 0, graceDays))
		if e.Owner == "" {
			report(young, `has no owner; add a line such as owner: "@acme/team"`)
		}
		if !filed(e.Issue) {
			report(young, `has no filed issue; run "gotestq sync", or put the issue's link in the entry`)
		}
	}
	return problems
}

// firstOverlap returns the first entry with the name of entry i and a platform
// in common with it, which may be i itself.
func (l listing) firstOverlap(i int) int {
	e := l.doc.Entries[i]
	twins := l.byName[e.TestID]
	return twins[slices.IndexFunc(twins, func(k int) bool {
		return e.Overlaps(l.doc.Entries[k])
	})]
}
