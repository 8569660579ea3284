package change

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/testsource"
)

// alteration is what a change may have altered outside test files.
type alteration struct {
	// names are those of Go declarations, in any package.
	names []string
	// byOthers has the packages that files other than Go source reach.
	byOthers map[string]int
}

// mostAltered is the number of changed Go files beyond which any test is taken to run one.
// Each costs a call of git.
const mostAltered = 200

// Altered returns the names by which a package's code can get to what the change altered
// outside test files. It returns false where names do not tell: for data, and for code behind
// other packages.
func (c *Change) Altered(path string) (names []string, known bool) {
	distance, reached := c.Distance(path)
	if !reached {
		return nil, true
	}
	if distance > 1 {
		return nil, false
	}
	altered := c.altered()
	if _, byOthers := altered.byOthers[path]; byOthers {
		return nil, false
	}
	return altered.names, true
}

func (c *Change) findAltered() alteration {
	base := c.Base("")
	var sources, others []string
	for _, path := range slices.DeleteFunc(base.changed(), gotext.IsTestFile) {
		if strings.HasSuffix(path, ".go") && !base.isInTestdata(path) {
			sources = append(sources, path)
		} else {
			others = append(others, path)
		}
	}
	repo, err := c.w.Repository(c.ctx, "")
	if err != nil || len(sources) > mostAltered {
		return alteration{byOthers: c.distances()}
	}

	touched := map[string]map[string]string{}
	for _, path := range sources {
		dir := filepath.Dir(path)
		if touched[dir] == nil {
			touched[dir] = map[string]string{}
		}
		touched[dir][filepath.Base(path)], _ = repo.Text(c.ctx, base.Commit, path) // a new file has none
	}
	var a alteration
	for dir, old := range touched {
		a.names = append(a.names, testsource.Altered(sourcesIn(dir), old)...)
	}
	a.byOthers, _ = c.reach(others) // Distance has had the same error
	return a
}

// sourcesIn returns the text of a directory's Go files, other than tests, by name.
func sourcesIn(dir string) map[string]string {
	texts := map[string]string{}
	entries, _ := os.ReadDir(dir) // it may have been removed
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") || gotext.IsTestFile(entry.Name()) {
			continue
		}
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			texts[entry.Name()] = string(text)
		}
	}
	return texts
}

// Testdata returns the files that the change touched in a package's testdata, by their
// names there. It returns none without Options.Since.
func (c *Change) Testdata(dir string) []string {
	if c.distances == nil {
		return nil
	}
	prefix := filepath.Join(checkout.Resolved(dir), "testdata") + string(filepath.Separator)
	var names []string
	for _, path := range c.Base("").changed() {
		if name, within := strings.CutPrefix(path, prefix); within {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}
