package importgraph

import (
	"path/filepath"
	"slices"
)

// Sources returns the source files that the tests of one named package are built from,
// as far as they are its own or of a main module. Files in C and assembly count, and
// embedded files do not. Its test files come first, then its other files, and then
// those of what it imports, the nearest first. The paths are absolute and as go names
// them, which is how an overlay has to.
func (g *Graph) Sources(importPath string) []string {
	tested := g.byPath[importPath]
	if tested == nil {
		return nil
	}
	files := slices.Concat(tested.paths(tested.testFiles()), tested.paths(tested.sourceFiles()))

	seen := map[string]bool{importPath: true}
	queue := slices.Concat(tested.Imports, tested.testImports())
	for i := 0; i < len(queue); i++ {
		p := g.byPath[queue[i]]
		if p == nil || seen[p.ImportPath] {
			continue
		}
		seen[p.ImportPath] = true
		queue = append(queue, p.Imports...)
		if p.Module != nil && p.Module.Main {
			files = append(files, p.paths(p.sourceFiles())...)
		}
	}
	return files
}

// GoFiles returns those of all the user's packages, with the tests of the named ones, in no order.
func (g *Graph) GoFiles() []string {
	var files []string
	for _, p := range g.byPath {
		if p.isUsers() {
			files = append(files, p.paths(slices.Concat(p.GoFiles, p.CgoFiles))...)
		}
		if p.isNamed() {
			files = append(files, p.paths(p.testFiles())...)
		}
	}
	return files
}

func (p *Package) sourceFiles() []string {
	return slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.MFiles, p.HFiles, p.FFiles, p.SFiles,
		p.SwigFiles, p.SwigCXXFiles, p.SysoFiles)
}

func (p *Package) paths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(p.Dir, name)
	}
	return paths
}
