package investigate

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/revision"
	"github.com/gotestq/gotestq/runner/internal/testbin"
)

// newName returns what a top-level test that the package lacks is called now, or "". It
// goes by the test's text in the last commit that had it.
func newName(ctx context.Context, s *testbin.Suite, test string) string {
	now := revision.Files{}
	for _, name := range s.Package.TestFiles() {
		now[name], _ = os.ReadFile(filepath.Join(s.Package.Dir, name))
	}
	repo := git.Repo{Dir: s.Package.Dir}
	if name := revision.NewName(test, testFilesAt(ctx, repo, "HEAD"), now); name != "" {
		return name
	}
	declaration := "func " + regexp.QuoteMeta(test) + `\(`
	removedBy, _ := repo.Line(ctx, "log", "-1", "--no-show-signature", "--format=%H", "-G"+declaration, "--", ".")
	if removedBy == "" {
		return ""
	}
	return revision.NewName(test, testFilesAt(ctx, repo, removedBy+"^"), now)
}

// testFilesAt returns those of repo's directory at a commit, or none if git fails.
func testFilesAt(ctx context.Context, repo git.Repo, commit string) revision.Files {
	listed, _ := repo.Output(ctx, "ls-tree", "-z", "--name-only", commit, "--", ".")
	files := revision.Files{}
	for _, name := range git.Names(listed) {
		if gotext.IsTestFile(name) {
			text, _ := repo.Output(ctx, "cat-file", "blob", commit+":./"+name)
			files[name] = []byte(text)
		}
	}
	return files
}
