package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/safetext"
	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/report/internal/summary"
)

// WritePush says what a push of the history did, and what it kept back.
func WritePush(w io.Writer, e quarantine.Exchange) error {
	var text strings.Builder
	if e.Runs == 0 {
		text.WriteString("Nothing to push: no run here is new to the shared history.\n")
	} else {
		fmt.Fprintf(&text, "Pushed %s to refs/gotestq/history.\n", runs(e.Runs))
	}
	if e.Modified > 0 {
		fmt.Fprintf(&text, "Kept here: %s of a tree with uncommitted changes.\n", runs(e.Modified))
	}
	if e.Unplaced > 0 {
		fmt.Fprintf(&text, "Kept here: %s with no commit, as from an earlier gotestq.\n", runs(e.Unplaced))
	}
	return writeString(w, text.String())
}

// WritePull says what a pull of the history did.
func WritePull(w io.Writer, e quarantine.Exchange) error {
	if !e.Absent {
		return writeString(w, "Pulled the shared history: "+runs(e.Runs)+".\n")
	}
	if e.Runs == 0 {
		return writeString(w, "The remote has no history yet; \"gotestq history push\" in CI starts one.\n")
	}
	return writeString(w, "The remote has no history any more. What was pulled before stays: "+runs(e.Runs)+".\n")
}

func runs(n int) string { return safetext.Count(n, "run") }

// ageSentence says how old the history is.
func ageSentence(age quarantine.Age, now time.Time) string {
	newest := "No run is recorded"
	if !age.NewestRun.IsZero() {
		newest = "The latest recorded run was " + summary.Ago(age.NewestRun, now)
	}
	pulled := "no shared history has been pulled"
	if !age.Pulled.IsZero() {
		pulled = "the history was pulled " + summary.Ago(age.Pulled, now)
	}
	return newest + "; " + pulled + "."
}

func ageLines(age quarantine.Age, now time.Time) string {
	return ageSentence(age, now) + "\nTo refresh it: gotestq history pull\n"
}
