package testsource

import (
	"go/scanner"
	"go/token"
	"iter"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// This file reads the strings in Go source for the files and servers that it may use.

// A literal is a string in source.
type literal struct {
	text string
	// mayContinue is true behind a comma or a plus, where it may be the rest of a path.
	mayContinue bool
}

// literalsIn leaves out the paths of imports.
func literalsIn(source []byte) iter.Seq[literal] {
	return func(yield func(literal) bool) {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
		inImports := false
		var previous token.Token
		for {
			_, kind, quoted := s.Scan()
			if kind == token.EOF {
				return
			}
			if kind.IsKeyword() {
				inImports = kind == token.IMPORT
			}
			if kind == token.STRING && !inImports {
				text, _ := strconv.Unquote(quoted) // code that does not compile has no tests
				if !yield(literal{text: text, mayContinue: previous == token.COMMA || previous == token.ADD}) {
					return
				}
			}
			previous = kind
		}
	}
}

var (
	// upwards matches a path that leaves a directory, or that leads to testdata by way of another.
	upwards = regexp.MustCompile(`(?:^|/)\.\.(?:/|$)|(?:^|[^.])/testdata(?:/|$)`)
	// address matches that of a server on this machine or in a container beside it, and the
	// name of a variable that has one. Port 0 is for a server that the test starts itself.
	address = regexp.MustCompile(`(?:localhost|127\.0\.0\.1|\[::1\])(?::[^0]|:$|/|$)|^\w+://[\w-]+:[1-9]|` +
		`^(?:[A-Z0-9]+_)*(?:URL|URI|ADDR|ADDRESS|HOST|PORT|ENDPOINT|SERVER)$`)
	dialCall = regexp.MustCompile(`\.Dial\w*\(`)
)

// LooksOutside reports whether test code seems to use more than its package and that one's
// testdata: files elsewhere, or a server that something else has started.
func LooksOutside(source []byte) bool {
	for l := range literalsIn(source) {
		if upwards.MatchString(l.text) || address.MatchString(l.text) {
			return true
		}
		if l.mayContinue && (l.text == "testdata" || strings.HasPrefix(l.text, "testdata/")) {
			return true
		}
	}
	return dialCall.Match(source)
}

// NamesTestdata reports whether Go source has a string with that word.
func NamesTestdata(source []byte) bool {
	for l := range literalsIn(source) {
		if strings.Contains(l.text, "testdata") {
			return true
		}
	}
	return false
}

// FileNames are the words by which code could get at some files.
type FileNames map[string]bool

// NamesOfFiles returns the name and the extension of each file, and the names of the
// directories above it. The paths have slashes.
func NamesOfFiles(paths []string) FileNames {
	names := FileNames{}
	for _, file := range paths {
		for name := range strings.SplitSeq(file, "/") {
			names[name] = true
		}
		names[path.Ext(file)] = true
	}
	delete(names, "")
	return names
}

// AreIn reports whether Go source has a string that may be a path to one of the files. That
// takes in "../README.md", a directory such as "../docs", and the ".md" of a pattern or a
// format. It leaves out addresses on the web.
func (names FileNames) AreIn(source []byte) bool {
	for l := range literalsIn(source) {
		isOnWeb := strings.Contains(l.text, "http://") || strings.Contains(l.text, "https://")
		if !isOnWeb && names.haveEndOf(l.text) {
			return true
		}
	}
	return false
}

func (names FileNames) haveEndOf(text string) bool {
	dir, name := path.Split(strings.TrimRight(text, "/"))
	if !strings.ContainsAny(name, "*?[%") {
		return names[name]
	}
	if extension := path.Ext(name); extension != "" && extension != ".*" {
		return names[extension]
	}
	stem := strings.TrimRight(name, ".*")
	for known := range names {
		if stem != "" && strings.HasPrefix(known, stem) {
			return true
		}
	}
	return stem == "" && names[path.Base(dir)]
}
