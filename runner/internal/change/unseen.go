package change

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/testsource"
)

// This file is about the files that tests can read behind go's back. go's cache, and its log
// of a test, know what the test opens within its module. They do not know what TestMain, an
// init function or a child process reads.

// forPeople matches the files that tests hardly ever read.
var forPeople = regexp.MustCompile(`(?i)\.(?:md|rst|adoc)$|/\.github/|` +
	`/(?:licen[cs]e|notice|authors|codeowners|\.gitignore|\.gitlab-ci)[^/]*$`)

func isProse(path string) bool { return forPeople.MatchString(filepath.ToSlash(path)) }

// isData reports whether any test may be expected to read a file.
func isData(path string) bool { return !strings.HasSuffix(path, ".go") && !isProse(path) }

// findReaders returns the packages whose tests may read some changed files, though those are
// no data: the tests that start programs, and those whose code names the prose that changed.
func (c *Change) findReaders(top string, changed []string) (map[string]bool, error) {
	if len(changed) == 0 {
		return nil, nil
	}
	graph, err := c.graph()
	if err != nil {
		return nil, err
	}
	readers := graph.StartingPrograms()

	var prose []string
	for _, path := range changed {
		if isProse(path) {
			prose = append(prose, filepath.ToSlash(strings.TrimPrefix(path, top)))
		}
	}
	if len(prose) == 0 {
		return readers, nil
	}
	names := testsource.NamesOfFiles(prose)
	naming := slices.DeleteFunc(graph.GoFiles(), func(path string) bool {
		text, err := os.ReadFile(path)
		return err == nil && !names.AreIn(text)
	})
	for path := range graph.Reach(naming) {
		readers[path] = true
	}
	return readers, nil
}

// Uncached says whose cached passes the change makes doubtful, under Options.Since. It returns
// nil if it is nobody's.
//
// A changed file in testdata is doubtful for the packages that it reaches, any other data for
// all, and the rest for those that findReaders gives.
func (c *Change) Uncached() func(path string) bool {
	if c.uncached == nil {
		return nil
	}
	return c.uncached()
}

func (c *Change) findUncached() func(path string) bool {
	base := c.Base("")
	if len(base.Tracked) == 0 {
		return nil
	}
	all := func(string) bool { return true }
	graph, graphErr := c.graph()
	readers, err := base.readers()
	if graphErr != nil || err != nil {
		return all
	}
	doubtful := map[string]int{}
	for _, file := range base.Tracked {
		if !isData(file) && !isInTestdata(file) || graph.IsModuleFile(file) || graph.IsSource(file) {
			continue
		}
		reached := graph.Reach([]string{file})
		if len(reached) == 0 && isData(file) {
			return all
		}
		maps.Copy(doubtful, reached)
	}
	if len(doubtful)+len(readers) == 0 {
		return nil
	}
	return func(path string) bool {
		_, isDoubtful := doubtful[path]
		return isDoubtful || readers[path]
	}
}

func isInTestdata(path string) bool { return strings.Contains(filepath.ToSlash(path), "/testdata/") }

// OnlyTestsOf reports whether, under Options.Since, no changed file reaches a package other
// than its test files.
func (c *Change) OnlyTestsOf(path string) bool {
	if c.distances == nil {
		return false
	}
	if _, reached := c.Distance(path); reached {
		return false
	}
	isDoubtful := c.Uncached()
	return isDoubtful == nil || !isDoubtful(path)
}
