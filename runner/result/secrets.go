package result

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// minSecret spares values such as 1 and true, whose masking would hide no
// secret and garble every message.
const minSecret = 6

// Secrets are texts that must not be stored or sent, longest first.
type Secrets []string

// FindSecrets picks the values of the secret-looking variables in environ:
// those named *TOKEN*, *SECRET*, *PASSWORD* or *_KEY.
func FindSecrets(environ []string) Secrets {
	var found Secrets
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if !looksSecret(strings.ToUpper(name)) {
			continue
		}
		// t.Log indents each line of a key, so the whole would never match.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minSecret {
				quoted := strconv.Quote(line)
				found = append(found, line, quoted[1:len(quoted)-1], url.QueryEscape(line))
			}
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(found)
}

func looksSecret(name string) bool {
	return strings.Contains(name, "TOKEN") || strings.Contains(name, "SECRET") ||
		strings.Contains(name, "PASSWORD") || strings.HasSuffix(name, "_KEY")
}

// Mask replaces each secret in text with ***.
func (s Secrets) Mask(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// InNames returns the secrets to mask in the names of tests and packages too. A
// short one such as "postgres" is more likely the name's own word, which entries
// and commands have to match.
func (s Secrets) InNames() Secrets {
	const long = 12
	if short := slices.IndexFunc(s, func(secret string) bool { return len(secret) < long }); short >= 0 {
		return s[:short]
	}
	return s
}
