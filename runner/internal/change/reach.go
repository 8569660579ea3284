package change

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/gotool"
)

// findSince reads the old test files, and starts on the imports, which go lists while
// it builds the tests.
func (c *Change) findSince() error {
	repo, err := c.w.Repository(c.ctx, "")
	if err != nil {
		return fmt.Errorf("it needs git and a repository: %w", err)
	}
	var since Base
	if c.ref() == c.opts.Since {
		since = c.Base("")
	} else {
		since = c.findBase(repo, c.opts.Since, c.ref() == None)
	}
	if since.Err != nil || since.Commit == "" {
		return cmp.Or(since.Err, errors.New("this repository has no commit yet"))
	}
	c.since = &since
	if since.quarantineDiffers && c.opts.OldQuarantine != nil {
		text, _ := repo.Text(c.ctx, since.Commit, c.opts.Quarantine) // a new file has none
		c.opts.OldQuarantine(text)
	}
	c.oldTests, err = since.oldTests()
	if err != nil || c.ref() == None {
		return err
	}
	c.distances = sync.OnceValue(func() map[string]int {
		// Of a test file, only the tests that have changed get extra runs.
		distances, err := c.reach(slices.DeleteFunc(c.Base("").changed(), gotext.IsTestFile))
		if err != nil && c.ctx.Err() == nil {
			c.note("only new or changed tests got extra runs, since go could not list the imports: %.300v", err)
		}
		return distances
	})
	c.altered = sync.OnceValue(c.findAltered)
	go c.distances()
	return nil
}

// OldTests returns the test files of a directory that the change touched, as they were
// before it. It is nil if there are none, and without Options.Since.
func (c *Change) OldTests(dir string) map[string]string {
	if len(c.oldTests) == 0 {
		return nil
	}
	return c.oldTests.In(dir)
}

// TestsAt is OldTests for a base that is at hand, also without Options.Since. It is nil if
// git cannot tell.
func (c *Change) TestsAt(base Base, dir string) map[string]string {
	if base.oldTests == nil {
		return nil
	}
	old, _ := base.oldTests() // a renamed test is then a new one
	return old.In(dir)
}

// TouchesTests reports whether OldTests has anything for any directory.
func (c *Change) TouchesTests() bool { return len(c.oldTests) > 0 }

// Distance returns the number of imports from a package's tests to a changed file. It
// returns false if none reaches them, and without Options.Since.
func (c *Change) Distance(path string) (int, bool) {
	if c.distances == nil {
		return 0, false
	}
	distance, reached := c.distances()[path]
	return distance, reached
}

func (b Base) changed() []string { return slices.Concat(b.Tracked, b.Untracked) }

func (c *Change) reach(changed []string) (map[string]int, error) {
	if len(changed) == 0 {
		return nil, nil
	}
	graph, err := c.graph()
	if err != nil {
		return nil, err
	}
	return graph.Reach(changed), nil
}

// MayReach reports whether a changed file is among those that a package's tests are built
// from, or may read. Where that is not known without the network, or
// cannot be found out, the answer is yes.
func (c *Change) MayReach(p gotool.Package, opened []string) bool {
	base := c.base(p.Dir, !c.Since())
	if base.Err != nil {
		return true
	}
	return c.Reaches(base, p, opened)
}

// Reaches is MayReach for a base that is at hand.
func (c *Change) Reaches(base Base, p gotool.Package, opened []string) bool {
	if base.Commit == "" {
		return false
	}
	if c.w.Line.Value("overlay") != "" {
		return true
	}
	seen := map[string]bool{}
	for _, path := range opened {
		seen[checkout.Resolved(path)] = true
	}
	for _, path := range base.changed() {
		if seen[path] || seen[filepath.Dir(path)] {
			return true
		}
	}
	// Only a rerun tells what it opens, and the neighbour that reads a file may have had none.
	if slices.ContainsFunc(base.Tracked, isData) || base.mayDependUnseen(p.ImportPath) {
		return true
	}
	distances, err := c.reach(base.changed())
	_, reached := distances[p.ImportPath]
	return reached || err != nil
}

// Differs reports whether there is a change that could be to blame for a failure in a
// package. Any tracked file could be, since a child process may read it unseen. An
// untracked one, which is more often a stray report, has to reach the tests.
func (c *Change) Differs(base Base, p gotool.Package, opened []string) bool {
	return len(base.Tracked) > 0 || c.Reaches(base, p, opened)
}
