package gotool

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/importgraph"
)

// graphFields are those of graphPackage. Asking for no others spares go much work.
const graphFields = "-json=ImportPath,Dir,Match,Module,ForTest,Standard,Imports,TestImports,XTestImports," +
	"GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,CFiles,CXXFiles,MFiles,HFiles,FFiles,SFiles," +
	"SwigFiles,SwigCXXFiles,SysoFiles,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns"

// graphPackage is a package as go list -deps -test gives it. One that is compiled anew
// for a test is listed again as a variant, with that test in brackets after its path.
type graphPackage struct {
	importgraph.Package
	// ForTest is the package whose test a variant is compiled for.
	ForTest  string
	Standard bool
}

// Graph lists the packages that the patterns name, and all that their tests are built
// from. It leaves out the files that nobody edits: the standard library and the module
// cache, unless they are named.
func (t *Tool) Graph(ctx context.Context, flags, patterns []string) (*importgraph.Graph, error) {
	listed, err := list[graphPackage](ctx, t, slices.Concat([]string{"-deps", "-test", graphFields}, flags), patterns)
	if err != nil {
		return nil, err
	}

	var packages []importgraph.Package
	index := map[string]int{}
	downloaded := map[string][]string{}
	for _, p := range listed {
		if p.isOfTestBinary() {
			continue
		}
		isVariant := p.ImportPath != withoutVariant(p.ImportPath)
		p.ImportPath = withoutVariant(p.ImportPath)
		for i, path := range p.Imports {
			p.Imports[i] = withoutVariant(path)
		}
		if !t.isEditable(p) {
			if !p.Standard {
				downloaded[p.ImportPath] = p.Imports
			}
			continue
		}
		i, seen := index[p.ImportPath]
		if !seen {
			index[p.ImportPath] = len(packages)
			packages = append(packages, p.Package)
		} else if !isVariant {
			packages[i] = p.Package
		}
	}

	return importgraph.New(importgraph.Listing{
		Dir:        t.Dir,
		Packages:   packages,
		Downloaded: downloaded,
		Links:      findLinks(packages),
		Resolve:    resolve,
	}), nil
}

func (t *Tool) isEditable(p graphPackage) bool {
	if p.Dir == "" {
		return false // go could not find it
	}
	if len(p.Match) > 0 {
		return true
	}
	return !p.Standard && !strings.HasPrefix(p.Dir, t.Env.GOMODCACHE+string(filepath.Separator))
}

// isOfTestBinary reports whether go made p from a package's test files, or as their main.
func (p graphPackage) isOfTestBinary() bool {
	if p.ForTest == "" {
		return len(p.Match) == 0 && strings.HasSuffix(p.ImportPath, ".test")
	}
	path := withoutVariant(p.ImportPath)
	return path == p.ForTest || path == p.ForTest+"_test"
}

func withoutVariant(importPath string) string {
	path, _, _ := strings.Cut(importPath, " ")
	return path
}
