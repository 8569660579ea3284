package cli

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner/result"
)

var statusCommand = &command{
	name:     "status",
	operands: "[PATTERN] [flags]",
	summary:  "show what is quarantined, why, whose it is and until when",
	about: `Status shows each entry with its record from the history and the next step to
take, the most urgent first. It runs no test and uses no network.

PATTERN is a test's name, a ./folder, a piece of a name or of an import path,
or a regular expression.

Examples:
  gotestq status
  gotestq status TestCheckout
  gotestq status ./cart --owner=@acme/payments
  gotestq status --json
  gotestq status --html=status.html`,
	define: func(flags *flag.FlagSet) action {
		s := &statusFlags{store: defineStoreFlags(flags)}
		flags.StringVar(&s.owner, "owner", "", "show only the entries of `OWNER`; none shows those that have no owner")
		flags.BoolVar(&s.json, "json", false, "print JSON")
		flags.StringVar(&s.html, "html", "", "also write a self-contained web page to `FILE`")
		return s.show
	},
}

type statusFlags struct {
	store *storeFlags
	owner string
	json  bool
	html  string
}

func (s *statusFlags) show(_ context.Context, c *call) error {
	if len(c.operands) > 1 {
		return usagef("status takes one pattern, and got %d; put a name with spaces in quotes", len(c.operands))
	}
	file, history, err := s.store.openExisting(".")
	if err != nil {
		return err
	}
	all, warnings := file.Standings(quarantine.Policy{Now: c.now}, history)
	c.warnAll(warnings)
	shown, err := matchStandings(file, all, ".", strings.Join(c.operands, ""))
	if err != nil {
		return err
	}
	if s.owner != "" {
		shown = slices.DeleteFunc(slices.Clone(shown), func(entry quarantine.Standing) bool { return !ownedBy(entry, s.owner) })
	}
	if err := writeStatusPage(s.html, file, shown, c.now); err != nil {
		return err
	}
	switch {
	case s.json:
		return writeStatusJSON(c.stdout, shown)
	case len(all) == 0:
		_, err = fmt.Fprintln(c.stdout, "No test is in quarantine.")
	case len(shown) == 0:
		_, err = fmt.Fprintf(c.stdout, "No entry matches; %s lists %s.\n", file.Name(), counted(len(all), "test"))
	default:
		_, err = io.WriteString(c.stdout, statusTable(shown, c.now))
	}
	return err
}

func ownedBy(entry quarantine.Standing, owner string) bool {
	return entry.Owner == "" && owner == "none" || slices.ContainsFunc(strings.Fields(entry.Owner), func(one string) bool {
		return strings.EqualFold(strings.TrimPrefix(one, "@"), strings.TrimPrefix(owner, "@"))
	})
}

type statusJSON struct {
	Version int         `json:"version"`
	Tests   []entryJSON `json:"tests"`
}

type entryJSON struct {
	result.TestID
	Owner      string            `json:"owner"`
	Issue      string            `json:"issue"`
	Filed      bool              `json:"filed"`
	Reason     string            `json:"reason"`
	Symptoms   []string          `json:"symptoms"`
	Platforms  []string          `json:"platforms"`
	Mode       string            `json:"mode"`
	Added      string            `json:"added"`
	Expires    string            `json:"expires"`
	State      string            `json:"state"`
	Runs       int               `json:"runs"`
	Failures   int               `json:"failures"`
	Recent     []result.Verdict  `json:"recent"`
	LastFailed time.Time         `json:"lastFailed,omitzero"`
	Attention  string            `json:"attention"`
	Advice     string            `json:"advice"`
	Diagnosis  *result.Diagnosis `json:"diagnosis,omitempty"`
}

func writeStatusJSON(w io.Writer, standings []quarantine.Standing) error {
	status := statusJSON{Version: 1, Tests: make([]entryJSON, len(standings))}
	for i, s := range standings {
		status.Tests[i] = newEntryJSON(s)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(status)
}

// newEntryJSON gives an empty list as [], so that readers need no case for null.
func newEntryJSON(s quarantine.Standing) entryJSON {
	e := entryJSON{
		TestID: s.TestID, Owner: s.Owner, Issue: s.Issue, Filed: s.Filed, Reason: s.Reason,
		Symptoms: append([]string{}, s.Symptoms...), Platforms: append([]string{}, s.Platforms...),
		Mode: "run", State: "active",
		Runs: s.Runs, Failures: s.Failures, Recent: append([]result.Verdict{}, s.Recent...), LastFailed: s.LastFailed,
		Attention: s.Attention, Advice: s.Advice, Diagnosis: s.Diagnosis,
	}
	if s.Skip {
		e.Mode = "skip"
	}
	if s.Expired {
		e.State = "expired"
	}
	if !s.Added.IsZero() {
		e.Added = s.Added.Format(time.DateOnly)
	}
	if !s.Expires.IsZero() {
		e.Expires = s.Expires.Format(time.DateOnly)
	}
	return e
}
