package cli

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// printable keeps text from a file or a server on one line, and from steering
// the terminal or a CI runner.
func printable(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text), "##[", "## [")
}

func (c *call) warnAll(warnings []string) {
	for _, warning := range warnings {
		c.warn("%s", printable(warning))
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func runeColumns(r rune) int {
	if r > unicode.MaxASCII {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			return 2
		}
	}
	return 1
}

func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

// fold breaks text into lines of at most that many columns, at spaces if it can.
func fold(text string, most int) (lines []string) {
	for text = strings.TrimSpace(text); text != ""; {
		if strings.HasPrefix(text, "::") { // which starts a command in GitHub Actions
			text = ": " + text[1:]
		}
		end, used := len(text), 0
		for i, r := range text {
			if used += runeColumns(r); used > most {
				if end = strings.LastIndexByte(text[:i+1], ' '); end <= 1 {
					end = i
				}
				break
			}
		}
		lines, text = append(lines, strings.TrimSpace(text[:end])), strings.TrimSpace(text[end:])
	}
	return lines
}
