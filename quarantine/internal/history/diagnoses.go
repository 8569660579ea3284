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
	return s.put(when, seal(string(body)+"\n"), diagnosisSuffix)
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

// Of returns the latest diagnosis of a test, of its parent or of a subtest of
// it, or nil. One that found no cause does not displace one that did.
func (all Diagnoses) Of(id result.TestID) (found *result.Diagnosis) {
	for _, d := range slices.Backward(all[id.Package]) {
		switch {
		case !d.Covers(id) && !id.Covers(d.TestID):
		case d.Cause != result.CauseUnknown:
			return d
		case found == nil:
			found = d
		}
	}
	return found
}

// Causes returns the latest diagnosis of each cause, for each name that Of looks at.
func (all Diagnoses) Causes(id result.TestID) (found []*result.Diagnosis) {
	for _, d := range slices.Backward(all[id.Package]) {
		newer := func(other *result.Diagnosis) bool { return other.Test == d.Test && other.Cause == d.Cause }
		if (d.Covers(id) || id.Covers(d.TestID)) && !slices.ContainsFunc(found, newer) {
			found = append(found, d)
		}
	}
	return found
}
