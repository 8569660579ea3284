// Package gotext treats Go source as words and offsets. Its users compare code whatever its
// layout, and add to a file without moving any of its lines. It is pure.
package gotext

import (
	"cmp"
	"go/scanner"
	"go/token"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// tokens yields each token of a text, which need not be a whole file, with its spelling.
func tokens(text string, mode scanner.Mode) iter.Seq2[token.Token, string] {
	return func(yield func(token.Token, string) bool) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, mode)
		for {
			_, kind, word := s.Scan()
			if word == "" || kind == token.SEMICOLON {
				word = kind.String()
			}
			if kind == token.EOF || !yield(kind, word) {
				return
			}
		}
	}
}

// Words returns what a text says to the go command. Two texts that differ only in their
// layout, or in comments for people, have the same.
func Words(text string) []string {
	usesC := strings.Contains(text, `import "C"`)
	inOutput := false // of an example
	var words []string
	for kind, word := range tokens(text, scanner.ScanComments) {
		switch kind {
		case token.SEMICOLON, token.COMMA:
			continue
		case token.COMMENT:
			inOutput = inOutput || strings.Contains(strings.ToLower(word), "output:") && strings.Contains(text, "func Example")
			if !usesC && !inOutput && !strings.HasPrefix(word, "//go:") {
				continue
			}
		default:
			inOutput = false
		}
		words = append(words, word)
	}
	return words
}

// OneLine returns an expression or a statement without its line breaks and comments.
func OneLine(code string) string {
	var words []string
	for kind, word := range tokens(code, 0) {
		if kind == token.STRING && strings.Contains(word, "\n") {
			word = strconv.Quote(strings.Trim(word, "`"))
		}
		words = append(words, word)
	}
	return strings.TrimSuffix(strings.Join(words, " "), " ;")
}

// Insertion is text to add before the byte at an offset.
type Insertion struct {
	Offset int
	Text   string
}

// Insert makes some insertions. Those at one offset keep their order.
func Insert(text []byte, insertions []Insertion) []byte {
	insertions = slices.Clone(insertions)
	slices.SortStableFunc(insertions, func(a, b Insertion) int { return cmp.Compare(a.Offset, b.Offset) })
	var out []byte
	done := 0
	for _, insertion := range insertions {
		out = append(out, text[done:insertion.Offset]...)
		out = append(out, insertion.Text...)
		done = insertion.Offset
	}
	return append(out, text[done:]...)
}

// IsTestFile reports whether go builds a file of that name only into tests.
func IsTestFile(name string) bool { return strings.HasSuffix(name, "_test.go") }
