package importgraph

import "slices"

// HelperDirs returns the directories of the packages that serve only tests: other packages'
// tests import them, and no program or library is built from them. The tested package and the
// one at the root of a module never count. The graph has to name the whole module.
func (g *Graph) HelperDirs(tested string) []string {
	var dirs []string
	for p := range g.helpers(tested) {
		dirs = append(dirs, p.Dir)
	}
	slices.Sort(dirs)
	return dirs
}

// TestCode returns the test files of the named packages, and the Go files of the packages that
// serve only tests, in no order.
func (g *Graph) TestCode() []string {
	helpers := g.helpers("")
	var files []string
	for _, p := range g.byPath {
		if helpers[p] {
			files = append(files, p.paths(p.GoFiles)...)
		}
		if p.isNamed() {
			files = append(files, p.paths(p.testFiles())...)
		}
	}
	return files
}

func (g *Graph) helpers(tested string) map[*Package]bool {
	var queue []string
	for path, p := range g.byPath {
		isOther := func(importer *Package) bool { return importer != p }
		isImported := len(g.importers[path]) > 0 || slices.ContainsFunc(g.testImporters[path], isOther)
		if path == tested || p.Dir == p.Root() || !isImported && !slices.Contains(p.Imports, "testing") {
			queue = append(queue, path)
		}
	}
	isProduct := map[string]bool{}
	for i := 0; i < len(queue); i++ {
		if p := g.byPath[queue[i]]; p != nil && !isProduct[p.ImportPath] {
			isProduct[p.ImportPath] = true
			queue = append(queue, p.Imports...)
		}
	}
	helpers := map[*Package]bool{}
	for path, p := range g.byPath {
		if !isProduct[path] && p.Module != nil && p.Module.Main {
			helpers[p] = true
		}
	}
	return helpers
}
