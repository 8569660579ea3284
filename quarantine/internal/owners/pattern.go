package owners

import (
	"fmt"
	"strings"

	"github.com/hmarr/codeowners"
)

// maxPattern is longer than any path that a file system takes.
const maxPattern = 4096

// pattern matches paths. It is compiled only when a path comes close, since a
// large repository has thousands and a run asks about a few files.
type pattern struct {
	text     string // in the library's alphabet
	literal  string // a piece that every matching path holds
	compiled codeowners.Ruleset
}

func newPattern(typed string, gitLab bool) pattern {
	var text, piece strings.Builder
	var literal string
	escaped := false
	for _, r := range typed {
		switch {
		case r == '\\' && !escaped:
			escaped = true
			continue
		case r == '/', !escaped && (r == '*' || r == '?'):
			text.WriteRune(r)
			piece.Reset()
		default:
			text.WriteString(spell(string(r)))
			if piece.WriteRune(r); piece.Len() > len(literal) {
				literal = piece.String()
			}
		}
		escaped = false
	}
	p := pattern{text: text.String(), literal: literal}
	switch {
	case gitLab && p.text == "/":
		p.text = "*"
	case gitLab && !strings.HasPrefix(p.text, "/") && !strings.HasPrefix(p.text, "**/"):
		p.text = "**/" + p.text
	}
	return p
}

func (p *pattern) matches(path string) bool {
	// On GitHub a lone slash matches nothing, and the library panics on it.
	if p.text == "/" || !strings.Contains(path, p.literal) {
		return false
	}
	if p.compiled == nil {
		p.compiled, _ = codeowners.ParseFile(strings.NewReader(p.text))
	}
	found, err := p.compiled.Match(spell(path))
	return found != nil && err == nil
}

// spell writes text with the few characters that the library allows in a
// pattern, so that a directory named café can have an owner.
func spell(text string) string {
	var spelled strings.Builder
	for _, r := range text {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("./@_+-", r) {
			spelled.WriteRune(r)
		} else {
			fmt.Fprintf(&spelled, "(%x)", r)
		}
	}
	return spelled.String()
}
