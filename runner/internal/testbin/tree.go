package testbin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// Tree says which copy of the checkout a suite is in. The zero Tree is a copy of the
// checkout as it is.
type Tree struct {
	// Commit, if set, is the one whose tracked files the copy has.
	Commit string
	// DropUntracked leaves out the files that git neither tracks nor ignores.
	DropUntracked bool
	// Undo are writes that the copy lacks.
	Undo []trial.Change
}

var (
	// ErrNoCopy is in the error for a copy that could not be made, or built in.
	ErrNoCopy = errors.New("no copy")
	// ErrNoTests means that the package has no tests in that tree, or is not there at all.
	ErrNoTests = errors.New("the package has no tests there")
)

// copyError has the words of its cause alone.
type copyError struct{ cause error }

func (e copyError) Error() string   { return e.cause.Error() }
func (e copyError) Unwrap() []error { return []error{ErrNoCopy, e.cause} }

// In returns the suite as a copy has it, to be closed. It gets binaries of its own,
// since a test may find its files by the paths that are compiled into it.
func (s *Suite) In(ctx context.Context, t Tree) (*Suite, error) {
	c, release, err := s.openCopy(ctx, t)
	if err != nil {
		return nil, copyError{err}
	}
	moved, err := s.openIn(ctx, c, s.Package.Dir)
	if errors.Is(err, ErrNoTests) && t.Commit != "" {
		moved, err = s.openFormer(ctx, c, t.Commit)
	}
	if err != nil {
		release()
		return nil, copyError{err}
	}
	moved.Skips = s.Skips
	moved.release = sync.OnceFunc(release)
	return moved, nil
}

func (s *Suite) openCopy(ctx context.Context, t Tree) (*checkout.Copy, func(), error) {
	repo, err := s.Repository(ctx, s.Package.Dir)
	if err != nil && t.Commit != "" {
		return nil, nil, err
	}
	newCopy := func() (*checkout.Copy, error) {
		spec := checkout.Spec{Commit: t.Commit, DropUntracked: t.DropUntracked, Undo: t.Undo, Spared: s.MachineDirs()}
		return checkout.NewCopy(ctx, repo, s.Root, spec)
	}
	key := copyKey{repo: repo, commit: t.Commit, dropUntracked: t.DropUntracked}
	if len(t.Undo) > 0 {
		key.own = new(int) // the test is about to make those writes again
	}
	return s.shared.copies.open(ctx, key, newCopy)
}

// openFormer finds a package that has been moved since a commit.
func (s *Suite) openFormer(ctx context.Context, c *checkout.Copy, commit string) (*Suite, error) {
	repo, err := s.Repository(ctx, s.Package.Dir)
	if err != nil {
		return nil, err
	}
	former, err := repo.FormerDir(ctx, commit, s.Package.Dir)
	if err != nil {
		return nil, err
	}
	if former == "" {
		return nil, ErrNoTests
	}
	return s.openIn(ctx, c, former)
}

// openIn takes the package's directory as the checkout would have it.
func (s *Suite) openIn(ctx context.Context, c *checkout.Copy, atHome string) (*Suite, error) {
	dir := c.Path(atHome)
	if dir == atHome {
		return nil, fmt.Errorf("%s is no part of the checkout", s.Package.ImportPath)
	}
	if c.Lacks() {
		if err := s.supplyInputs(ctx, c); err != nil {
			return nil, err
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return gotext.IsTestFile(entry.Name()) }) {
		return nil, ErrNoTests
	}
	return s.Workspace.in(c, dir).Open(ctx, dir) // by its directory, since the module's path may have changed
}

// supplyInputs gives a copy those of its large files that the build reads.
func (s *Suite) supplyInputs(ctx context.Context, c *checkout.Copy) error {
	inputs, err := s.Inputs(ctx, s.Target())
	if err != nil {
		return err
	}
	const vendor = string(filepath.Separator) + "vendor" + string(filepath.Separator)
	var paths []string
	for _, file := range inputs.Files {
		if module, _, vendored := strings.Cut(file, vendor); vendored {
			file = module + vendor
		}
		paths = append(paths, c.Path(file))
	}
	_, err = c.Supply(ctx, paths)
	return err
}

// in returns a workspace that differs from w in its checkout alone. pkgDir is a
// directory that the copy is sure to have.
func (w *Workspace) in(c *checkout.Copy, pkgDir string) *Workspace {
	tool := *w.Go
	tool.Dir = c.Path(w.Go.Dir)
	if _, err := os.Stat(tool.Dir); err != nil || tool.Dir == w.Go.Dir {
		tool.Dir = pkgDir
	}
	tool.Extra = slices.Concat(tool.Extra, c.Env(os.Environ()), w.ToolEnv())

	line := w.Line
	line.Packages = rewriteAll(c, line.Packages)
	line.Binary = rewriteAll(c, line.Binary)
	line.Flags = slices.Clone(line.Flags)
	for i, f := range line.Flags {
		line.Flags[i].Value = c.Rewrite(f.Value)
	}

	moved := w.WithLine(line)
	moved.Go = &tool
	moved.Root = c.Path(w.Root)
	moved.copy = c
	moved.goFiles = indexGoFiles(moved.Root)
	moved.patched = &lazy[goCommand]{}
	return moved
}

func rewriteAll(c *checkout.Copy, words []string) []string {
	rewritten := slices.Clone(words)
	for i, word := range rewritten {
		rewritten[i] = c.Rewrite(word)
	}
	return rewritten
}

// Commit is the full name of the commit that the suite's copy has, if any.
func (s *Suite) Commit() string {
	if s.copy == nil {
		return ""
	}
	return s.copy.Commit
}

// Mentions reports whether any test file has the name of a test's top-level function.
// Unlike Source, it is not misled by a syntax error or a build constraint.
func (s *Suite) Mentions(test string) bool {
	if test == result.TestMain {
		return true
	}
	entries, _ := os.ReadDir(s.Package.Dir)
	for _, entry := range entries {
		if !gotext.IsTestFile(entry.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(s.Package.Dir, entry.Name()))
		if err != nil || bytes.Contains(text, []byte(testname.Top(test))) {
			return true
		}
	}
	return false
}

// Doubt is checkout.Copy's, for a suite in a copy whose tests opened those paths.
func (s *Suite) Doubt(ctx context.Context, opened []string) error {
	inputs, err := s.Inputs(ctx, s.Target())
	if err != nil {
		return err
	}
	return s.copy.Doubt(inputs.Files, opened, inputs.Modules)
}

// copies are those that some suite has open. Packages that need the same one at the same
// time share it.
type copies struct {
	mu    sync.Mutex
	byKey map[copyKey]*sharedCopy
}

type copyKey struct {
	repo          *checkout.Repository
	commit        string
	dropUntracked bool
	// own, if not nil, keeps it from being shared.
	own *int
}

type sharedCopy struct {
	lazy[*checkout.Copy]
	users int
}

func (cs *copies) open(ctx context.Context, key copyKey, newCopy func() (*checkout.Copy, error)) (*checkout.Copy, func(), error) {
	cs.mu.Lock()
	if cs.byKey == nil {
		cs.byKey = map[copyKey]*sharedCopy{}
	}
	shared := cs.byKey[key]
	if shared == nil {
		shared = &sharedCopy{}
		cs.byKey[key] = shared
	}
	shared.users++
	cs.mu.Unlock()

	release := func() { cs.release(key, shared) }
	c, err := shared.get(ctx, newCopy)
	if err != nil {
		release()
		return nil, nil, err
	}
	return c, release, nil
}

func (cs *copies) release(key copyKey, shared *sharedCopy) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	shared.users--
	if shared.users > 0 || cs.byKey[key] != shared {
		return
	}
	delete(cs.byKey, key)
	if shared.value != nil {
		shared.value.Remove()
	}
}

func (cs *copies) removeAll() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, shared := range cs.byKey {
		if shared.value != nil {
			shared.value.Remove()
		}
	}
	cs.byKey = nil
}
