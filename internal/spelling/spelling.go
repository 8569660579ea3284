// Package spelling finds the name that a person most likely meant, for messages
// that ask "did you mean". How near is near enough is for the caller to say.
package spelling

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the name that the fewest edits turn typed into, and their
// number. Case costs nothing. Without names it returns "".
func Nearest(typed string, names []string) (best string, edits int) {
	for _, name := range names {
		d := levenshtein.Distance(strings.ToLower(typed), strings.ToLower(name), nil)
		if best == "" || d < edits || d == edits && name < best {
			best, edits = name, d
		}
	}
	return best, edits
}
