package change

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/importgraph"
	"github.com/gotestq/gotestq/runner/internal/testsource"
)

// This file is about what tests can get at unseen. go's cache, and its log of a test, know
// what the test opens within its module. They know nothing of other modules, of what TestMain
// or an init function reads, or of other processes.

// proseName matches the files that tests hardly ever read.
var proseName = regexp.MustCompile(`(?i)\.(?:md|rst|adoc)$|` +
	`^(?:licen[cs]e(?:-\w+)?|copying|notice|authors|codeowners|\.gitignore)(?:\.txt)?$`)

func isProse(path string) bool { return proseName.MatchString(filepath.Base(path)) }

// isData reports whether any test may be expected to depend on a file.
func isData(path string) bool { return !strings.HasSuffix(path, ".go") && !isProse(path) }

// fromTop returns a file's path within the repository, with slashes, and one in front.
func (b Base) fromTop(path string) string { return filepath.ToSlash(strings.TrimPrefix(path, b.top)) }

func (b Base) isInTestdata(path string) bool { return strings.Contains(b.fromTop(path), "/testdata/") }

// readers are the packages whose tests may depend on a changed file unseen.
type readers struct {
	all    bool
	byPath map[string]bool
}

func (c *Change) findReaders(base Base) readers {
	if len(base.Tracked) == 0 {
		return readers{}
	}
	graph, err := c.graph()
	if err != nil || base.changesSharedData(graph) {
		return readers{all: true}
	}
	return readers{byPath: base.readersByCode(graph)}
}

// readersByCode returns the packages whose own code shows that their tests may depend on a changed
// file unseen: they start programs, look outside their package, or name the prose that changed.
func (b Base) readersByCode(graph *importgraph.Graph) map[string]bool {
	var prose []string
	for _, path := range b.Tracked {
		if isProse(path) && !b.isInTestdata(path) {
			prose = append(prose, b.fromTop(path))
		}
	}

	var files []string
	if len(prose) > 0 {
		files = filesWhere(graph.GoFiles(), testsource.NamesOfFiles(prose).AreIn)
	}
	if len(prose) < len(b.Tracked) {
		files = append(files, filesWhere(graph.TestCode(), testsource.LooksOutside)...)
	}
	if slices.ContainsFunc(b.Tracked, b.isInTestdata) {
		shipped := slices.DeleteFunc(graph.GoFiles(), gotext.IsTestFile)
		files = append(files, filesWhere(shipped, testsource.NamesTestdata)...)
	}
	found := graph.StartingPrograms()
	for path := range graph.Reach(files) {
		found[path] = true
	}
	return found
}

// filesWhere also keeps those that cannot be read.
func filesWhere(paths []string, holds func(text []byte) bool) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		text, err := os.ReadFile(path)
		return err == nil && !holds(text)
	})
}

// mayDependUnseen reports whether a package's tests may depend on a changed file that they are
// not built from. Where that cannot be found out, the answer is yes.
func (b Base) mayDependUnseen(path string) bool {
	if b.Err != nil {
		return true
	}
	if b.Commit == "" {
		return false
	}
	found := b.readers()
	return found.all || found.byPath[path]
}

// changesSharedData reports whether data has changed that belongs to no one package. That takes in
// what one embeds, such as migrations, and CI's own files, which set variables and start services.
func (b Base) changesSharedData(graph *importgraph.Graph) bool {
	return slices.ContainsFunc(b.Tracked, func(path string) bool {
		return isData(path) && !b.isInTestdata(path) && !isBuildInput(graph, path)
	})
}

func isBuildInput(graph *importgraph.Graph, path string) bool {
	return graph.IsModuleFile(path) || graph.IsSource(path) && len(graph.Affected([]string{path})) > 0
}

// Uncached says whose cached passes the change makes doubtful, under Options.Since or with the
// base of a CI event. It returns nil if it is nobody's.
//
// The packages that it reaches are among them. A pass of this very code may be in the cache from
// before a rebase, or from another branch, where the data was not the same.
func (c *Change) Uncached() func(path string) bool {
	repo := git.Repo{Dir: c.w.Go.Dir}
	var base Base
	switch {
	case c.since != nil:
		base = *c.since
	case c.opts.Base != checkout.OfEvent:
		return nil
	case repo.IsOnDefaultBranch(c.ctx):
		base = c.Base("")
	default: // an earlier push of this branch may have broken what the cache has a pass of
		return func(string) bool { return true }
	}
	if base.Err == nil && len(base.Tracked) == 0 {
		return nil
	}
	reached, _ := c.reach(base.Tracked) // mayDependUnseen meets the same error
	return func(path string) bool {
		_, isReached := reached[path]
		return isReached || base.mayDependUnseen(path)
	}
}

// OnlyTestsOf reports whether, under Options.Since, no changed file reaches a package other
// than its test files.
func (c *Change) OnlyTestsOf(path string) bool {
	if c.distances == nil {
		return false
	}
	_, reached := c.Distance(path)
	return !reached && !c.Base("").mayDependUnseen(path)
}
