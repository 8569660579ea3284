package checkout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/runner/internal/gotext"
)

// Differences says how the checkout differs from a commit. Its paths are absolute.
type Differences struct {
	// Tracked are the files whose content or mode differs, or that only one side has.
	Tracked []string
	// Untracked are those that git neither tracks nor ignores.
	Untracked []string
}

// Differences goes by content, also for files that git has been told not to look at.
func (r *Repository) Differences(ctx context.Context, commit string) (Differences, error) {
	differing, err := r.differing(ctx, r.git(), commit)
	if err != nil {
		return Differences{}, err
	}
	untracked, err := list(ctx, r.git(), "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return Differences{}, err
	}
	var d Differences
	for _, name := range slices.Sorted(maps.Keys(differing)) {
		d.Tracked = append(d.Tracked, filepath.Join(r.Top, name))
	}
	for _, name := range untracked {
		d.Untracked = append(d.Untracked, filepath.Join(r.Top, name))
	}
	return d, nil
}

// differing returns the tracked files of repo, which is r or a submodule, that differ
// from a commit. The value is the commit's blob, or empty if it has none.
func (r *Repository) differing(ctx context.Context, repo git.Repo, commit string) (map[string]string, error) {
	dir, err := r.scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	repo, err = withTrueIndex(ctx, repo, dir)
	if err != nil {
		return nil, err
	}
	fields, err := list(ctx, repo, "diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules=untracked", commit, "--")
	if err != nil {
		return nil, lacksObjects(commit, err)
	}
	differing := map[string]string{}
	for pair := range slices.Chunk(fields, 2) {
		var oldMode, newMode, oldBlob string
		if _, err := fmt.Sscanf(pair[0], ":%s %s %s", &oldMode, &newMode, &oldBlob); err != nil || len(pair) < 2 {
			return nil, fmt.Errorf("cannot read %q from git diff-index", pair[0])
		}
		if oldMode == "000000" || oldMode == submoduleMode {
			oldBlob = ""
		}
		differing[pair[1]] = oldBlob
	}
	return differing, nil
}

const submoduleMode = "160000"

// withTrueIndex returns repo with a copy of its index in dir, which is up to date and
// assumes no file unchanged. The user's own index must not be written.
func withTrueIndex(ctx context.Context, repo git.Repo, dir string) (git.Repo, error) {
	own, err := repo.Line(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return repo, err
	}
	if !filepath.IsAbs(own) {
		own = filepath.Join(repo.Dir, own)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return repo, err
	}
	defer root.Close()
	// With its time, by which git knows which files may have changed while it was written.
	if err := copyFile(root, "index", own); err != nil {
		return repo, err
	}
	repo = withEnv(repo, "GIT_INDEX_FILE="+filepath.Join(dir, "index"))

	entries, err := list(ctx, repo, "ls-files", "-z", "-v")
	if err != nil {
		return repo, err
	}
	var hidden []string
	for _, entry := range entries {
		tag, name, _ := strings.Cut(entry, " ")
		if tag != "h" && tag != "s" && tag != "S" {
			continue
		}
		// A sparse checkout leaves files out, and that is no change.
		if _, err := os.Lstat(filepath.Join(repo.Dir, name)); err == nil || tag == "h" {
			hidden = append(hidden, name)
		}
	}
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err := feed(ctx, repo, hidden, "update-index", flag); err != nil {
			return repo, err
		}
	}
	_, err = list(ctx, repo, "update-index", "-q", "--unmerged", "--ignore-missing", "--refresh")
	return repo, err
}

func lacksObjects(commit string, err error) error {
	return fmt.Errorf(`the files of %.7s cannot be read (%w); if this is a partial clone, `+
		`fetch them with "git fetch --refetch --no-filter"`, commit, err)
}

// Text returns a file of the checkout as a commit has it, or false if that lacks it.
func (r *Repository) Text(ctx context.Context, commit, path string) (string, bool) {
	name, err := filepath.Rel(r.Top, Resolved(path))
	if err != nil {
		return "", false
	}
	text, err := r.git().Output(ctx, "cat-file", "blob", commit+":"+filepath.ToSlash(name))
	return text, err == nil
}

// OldTests has, for each directory in which a change touched test files, those files'
// text before the change. A new file has none.
type OldTests map[string]map[string]string

// In returns the touched files of a directory, by name, or nil.
func (o OldTests) In(dir string) map[string]string { return o[Resolved(dir)] }

// movedTests maps each test file that was moved since a commit to its path there.
func (r *Repository) movedTests(ctx context.Context, commit string) (map[string]string, error) {
	fields, err := list(ctx, r.git(), "diff-index", "--name-status", "-z", "--find-renames", "--diff-filter=R",
		commit, "--", "*_test.go")
	if err != nil {
		return nil, lacksObjects(commit, err)
	}
	oldPaths := map[string]string{}
	for ; len(fields) >= 3; fields = fields[3:] {
		oldPaths[filepath.Join(r.Top, fields[2])] = filepath.Join(r.Top, fields[1])
	}
	return oldPaths, nil
}

// FormerDir returns the directory that most of a directory's test files were in at a commit,
// or "" if none was moved.
func (r *Repository) FormerDir(ctx context.Context, commit, dir string) (string, error) {
	oldPaths, err := r.movedTests(ctx, commit)
	if err != nil {
		return "", err
	}
	dir = Resolved(dir)
	files := map[string]int{}
	former := ""
	for _, path := range slices.Sorted(maps.Keys(oldPaths)) {
		if filepath.Dir(path) != dir {
			continue
		}
		oldDir := filepath.Dir(oldPaths[path])
		files[oldDir]++
		if files[oldDir] > files[former] {
			former = oldDir
		}
	}
	return former, nil
}

// OldTests reads the test files among d from its commit. One that was only moved has
// the text of its old name.
func (r *Repository) OldTests(ctx context.Context, commit string, d Differences) (OldTests, error) {
	oldPaths, err := r.movedTests(ctx, commit)
	if err != nil {
		return nil, err
	}
	old := OldTests{}
	for _, path := range slices.Concat(d.Tracked, d.Untracked) {
		if !gotext.IsTestFile(path) {
			continue
		}
		dir := filepath.Dir(path)
		if old[dir] == nil {
			old[dir] = map[string]string{}
		}
		old[dir][filepath.Base(path)], _ = r.Text(ctx, commit, cmp.Or(oldPaths[path], path))
	}
	for _, path := range oldPaths { // its tests are in the new file, and not twice
		delete(old[filepath.Dir(path)], filepath.Base(path))
	}
	return old, ctx.Err()
}
