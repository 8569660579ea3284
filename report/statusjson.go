package report

import (
	"io"
	"time"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner/result"
)

type statusJSON struct {
	Version int                `json:"version"`
	Tests   []entryJSON        `json:"tests"`
	History *quarantine.Age    `json:"history,omitempty"`
	Trends  *quarantine.Trends `json:"trends,omitempty"`
}

type entryJSON struct {
	result.TestID
	Owner      string            `json:"owner"`
	Issue      string            `json:"issue"`
	Filed      bool              `json:"filed"`
	Reason     string            `json:"reason"`
	Symptoms   []string          `json:"symptoms"`
	Flags      []string          `json:"flags"`
	Cause      result.Cause      `json:"cause"`
	Repro      string            `json:"repro"`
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

// WriteStatusJSON is [Status.WriteJSON] for the entries alone.
func WriteStatusJSON(w io.Writer, standings []quarantine.Standing) error {
	return Status{Standings: standings}.WriteJSON(w)
}

// WriteJSON writes the quarantine for other programs.
func (status Status) WriteJSON(w io.Writer) error {
	tests := make([]entryJSON, len(status.Standings))
	for i, s := range status.Standings {
		tests[i] = newEntryJSON(s)
	}
	return writeIndentedJSON(w, statusJSON{1, tests, status.Age, status.Trends})
}

// newEntryJSON gives an empty list as [], so that readers need no case for null.
func newEntryJSON(s quarantine.Standing) entryJSON {
	e := entryJSON{
		TestID: s.TestID, Owner: s.Owner, Issue: s.Issue, Filed: s.Filed, Reason: s.Reason,
		Symptoms: append([]string{}, s.Symptoms...), Platforms: append([]string{}, s.Platforms...),
		Flags: append([]string{}, s.Flags...), Cause: s.Cause, Repro: s.CauseRepro,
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
