package history

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// Remember stores a diagnosis.
func (s Store) Remember(when time.Time, d result.Diagnosis) error {
	body, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return s.put(when, seal(recordFormat, 1, string(body)+"\n"), diagnosisSuffix)
}

// Diagnoses are those of each package, oldest first.
type Diagnoses map[string][]*result.Diagnosis

// Diagnoses returns all that were remembered.
func (s Store) Diagnoses() (Diagnoses, []string) {
	all := Diagnoses{}
	warnings := s.read(diagnosisSuffix, maxRecords, func(body string) {
		if d := new(result.Diagnosis); json.Unmarshal([]byte(body), d) == nil {
			all[d.Package] = append(all[d.Package], d)
		}
	})
	return all, warnings
}

// Of returns the diagnoses of a test, of its parent and of its subtests: the
// latest for each name and cause, the newest first.
func (all Diagnoses) Of(id result.TestID) (found []*result.Diagnosis) {
	for _, d := range slices.Backward(all[id.Package]) {
		newer := func(other *result.Diagnosis) bool { return other.Test == d.Test && other.Cause == d.Cause }
		if (d.Covers(id) || id.Covers(d.TestID)) && !slices.ContainsFunc(found, newer) {
			found = append(found, d)
		}
	}
	return found
}

// Latest picks the one to show from what Of gave, or nil. One that found no
// cause does not displace one that did.
func Latest(found []*result.Diagnosis) *result.Diagnosis {
	if len(found) == 0 {
		return nil
	}
	withCause := slices.IndexFunc(found, func(d *result.Diagnosis) bool { return d.Cause != result.CauseUnknown })
	return found[max(0, withCause)]
}
