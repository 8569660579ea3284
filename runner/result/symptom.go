package result

import "github.com/gotestq/gotestq/internal/symptom"

// Symptom returns the start of a failure message without what varies from one
// time to the next: line numbers, other numbers, addresses, times and temporary
// paths. A symptom is its own symptom, so typed ones can be passed through it too.
//
// It makes a symptom of a message alone. Those in [Test] also name the statement
// that failed, and need not be passed through it.
func Symptom(message string) string { return symptom.Plain(message) }
