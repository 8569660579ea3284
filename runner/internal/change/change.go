// Package change knows the change in hand: which commit came before it, which files
// differ, and which packages' tests those reach.
//
// Most runs pass, and need none of that. So all but the commit's name is found out when a
// failure first asks for it, once for all packages.
package change

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gotestq/gotestq/internal/ci"
	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/importgraph"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/result"
)

// None is the value of Options.Base that turns comparisons off.
const None = "none"

// Options are what the user said of the change.
type Options struct {
	// Base and Since are git refs, and Base may be None.
	Base, Since string
	// Quarantine is the path of the quarantine file, whose changes are no test's concern.
	Quarantine string
	// OldQuarantine, if set, is told that file's text at Since, if it differs from today's.
	OldQuarantine func(text string)
}

// Change is that of one run. Goroutines may share it.
type Change struct {
	ctx  context.Context
	w    *testbin.Workspace
	opts Options
	note func(format string, args ...any)

	origin func() result.Origin
	graph  func() (*importgraph.Graph, error)
	// These are nil without Options.Since. since is the commit that it names.
	since     *Base
	oldTests  checkout.OldTests
	distances func() map[string]int
	altered   func() alteration

	mu    sync.Mutex
	bases map[baseKey]func() Base
}

// baseKey tells apart the repositories of a workspace, and whether anything may be fetched.
type baseKey struct {
	repo    *checkout.Repository
	offline bool
}

// Base is the commit before the change.
type Base struct {
	// Commit is empty if there is nothing to compare with.
	Commit string
	// Differences lack the quarantine file and gotestq's own output.
	checkout.Differences
	// Name is the branch that the user gave for it, if any.
	Name string
	// oldTests reads the test files that differ, when it is first called.
	oldTests func() (checkout.OldTests, error)
	// readers remembers the answer of findReaders.
	readers func() readers
	// top is the root of the repository.
	top string
	// quarantineDiffers is true if the quarantine file does.
	quarantineDiffers bool
	// Err, if not nil, says why the base could not be had, and what would help. There may
	// well be a change to blame then.
	Err error
}

// Find starts to learn about the change, for as long as ctx lasts. It fails for a name that
// cannot be right, so that a slip shows at once and not in the rare run that needs the base.
// note takes sentences for the summary.
func Find(ctx context.Context, w *testbin.Workspace, opts Options, note func(string, ...any)) (*Change, error) {
	c := &Change{ctx: ctx, w: w, opts: opts, note: note, bases: map[baseKey]func() Base{}}
	c.origin = sync.OnceValue(c.findOrigin)
	go c.origin() // while go builds the tests
	c.graph = sync.OnceValues(func() (*importgraph.Graph, error) {
		return w.Go.Graph(ctx, w.Line.Pick(goflags.Listing), w.Line.Packages)
	})

	if opts.Base != "" && opts.Base != None {
		repo, err := w.Repository(ctx, "")
		if err == nil {
			err = repo.CheckRef(ctx, opts.Base)
		}
		if errors.Is(err, checkout.ErrUnknownRef) && ctx.Err() == nil {
			return c, testbin.Usagef("--base=%s: %v", opts.Base, err)
		}
	}
	if opts.Since == "" {
		return c, nil
	}
	if err := c.findSince(); err != nil && ctx.Err() == nil {
		if opts.Since == checkout.OfEvent {
			return c, testbin.Usagef("--ci has to know what the change is: %v", err)
		}
		return c, testbin.Usagef("--since=%s: %v", opts.Since, err)
	}
	return c, nil
}

// Origin says which code the run tests.
func (c *Change) Origin() result.Origin { return c.origin() }

// Named reports whether the user has named a base.
func (c *Change) Named() bool { return c.ref() != "" && c.ref() != None }

// Since reports whether the user has asked for the change's tests to be tried more often.
func (c *Change) Since() bool { return c.opts.Since != "" }

func (c *Change) ref() string { return cmp.Or(c.opts.Base, c.opts.Since) }

// Base returns the base of the package in a directory, and fetches it if need be.
func (c *Change) Base(dir string) Base { return c.base(dir, false) }

func (c *Change) base(dir string, offline bool) Base {
	if c.ref() == None {
		return Base{}
	}
	repo, err := c.w.Repository(c.ctx, dir)
	if errors.Is(err, checkout.ErrNoRepository) {
		return Base{}
	}
	if err != nil {
		return Base{Err: err}
	}
	key := baseKey{repo: repo, offline: offline}
	c.mu.Lock()
	find := c.bases[key]
	if find == nil {
		find = sync.OnceValue(func() Base { return c.findBase(repo, c.ref(), offline) })
		c.bases[key] = find
	}
	c.mu.Unlock()
	return find()
}

func (c *Change) findBase(repo *checkout.Repository, ref string, offline bool) Base {
	if offline {
		repo = repo.Offline()
	}
	edited := func() (bool, error) {
		head := c.compareWith(repo, "HEAD")
		return len(head.Tracked) > 0, head.Err
	}
	commit, err := repo.Base(c.ctx, ref, ci.FromEnv(), edited)
	if err != nil || commit == "" {
		return Base{Err: err}
	}
	if !offline {
		if err := repo.Provide(c.ctx, commit); err != nil {
			return Base{Err: err}
		}
	}
	if repo.Fetched() {
		c.note("this clone lacks the base, %.7s, so it was fetched from origin into scratch space", commit)
	}
	base := c.compareWith(repo, commit)
	if base.Err != nil {
		return base
	}
	base.top = repo.Top
	found := base
	base.oldTests = sync.OnceValues(func() (checkout.OldTests, error) {
		return repo.OldTests(c.ctx, commit, found.Differences)
	})
	base.readers = sync.OnceValue(func() readers { return c.findReaders(found) })
	if ref != checkout.OfEvent && branchName.MatchString(ref) && !strings.HasPrefix(commit, ref) {
		base.Name = ref
	}
	return base
}

// branchName leaves out HEAD~1 and its like.
var branchName = regexp.MustCompile(`^[a-z][\w./-]*$`)

func (c *Change) compareWith(repo *checkout.Repository, commit string) Base {
	d, err := repo.Differences(c.ctx, commit)
	if err != nil {
		return Base{Err: err}
	}
	quarantineDiffers := slices.ContainsFunc(slices.Concat(d.Tracked, d.Untracked), func(path string) bool {
		return filepath.Base(path) == filepath.Base(c.opts.Quarantine) && sameFile(path, c.opts.Quarantine)
	})
	d.Tracked = slices.DeleteFunc(d.Tracked, c.isQuarantineFile)
	d.Untracked = slices.DeleteFunc(d.Untracked, func(path string) bool {
		if info, err := os.Lstat(path); err == nil && checkout.IsOwnOutput(info) {
			return true
		}
		return c.isQuarantineFile(path) || c.isMachines(repo, path)
	})
	return Base{Commit: commit, Differences: d, quarantineDiffers: quarantineDiffers}
}

func (c *Change) isQuarantineFile(path string) bool {
	return filepath.Base(path) == ".quarantine.yaml" || sameFile(path, c.opts.Quarantine)
}

// isMachines reports whether a path is in a cache that the checkout holds.
func (c *Change) isMachines(repo *checkout.Repository, path string) bool {
	return slices.ContainsFunc(c.w.MachineDirs(), func(dir string) bool {
		return dir != "" && checkout.Within(path, dir) && !checkout.Within(repo.Top, checkout.Resolved(dir))
	})
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
