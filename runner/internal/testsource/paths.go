package testsource

import (
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"
)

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
// format. It leaves out comments, and addresses on the web.
func (names FileNames) AreIn(source []byte) bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		_, kind, literal := s.Scan()
		if kind == token.EOF {
			return false
		}
		if kind != token.STRING {
			continue
		}
		text, _ := strconv.Unquote(literal) // code that does not compile has no tests
		if !strings.Contains(text, "://") && names.haveEndOf(text) {
			return true
		}
	}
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
