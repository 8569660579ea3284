package importgraph

import "slices"

// execPath is the package by which a Go program starts another.
const execPath = "os/exec"

// StartingPrograms returns the named packages whose tests may start another program, which
// can read or build any file without go's knowledge.
//
// That is so if they, or code of the user's that they are built from, import os/exec. A
// library that does so counts only where tests or their helpers import it, as they do
// testscript. The programs that other libraries start, such as a cloud's credential helper,
// are not the project's.
func (g *Graph) StartingPrograms() map[string]bool {
	libraries := g.librariesStartingPrograms()
	startsForTest := func(path string) bool { return path == execPath || libraries[path] }

	helpers := g.helpers("")
	var starters []*Package
	found := map[string]bool{}
	for _, p := range g.byPath {
		starts := slices.Contains(p.Imports, execPath) || helpers[p] && slices.ContainsFunc(p.Imports, startsForTest)
		if starts && p.isUsers() {
			starters = append(starters, p)
		}
		if slices.ContainsFunc(p.testImports(), startsForTest) {
			found[p.ImportPath] = true
		}
	}
	for p := range g.withImporters(starters) {
		found[p.ImportPath] = true
		for _, importer := range g.testImporters[p.ImportPath] {
			found[importer.ImportPath] = true
		}
	}
	for path := range found {
		if p := g.byPath[path]; !p.isNamed() || !p.hasTests() {
			delete(found, path)
		}
	}
	return found
}

func (p *Package) isUsers() bool { return p.isNamed() || p.Module == nil || p.Module.Main }

// librariesStartingPrograms returns the packages of other modules that import os/exec,
// however indirectly.
func (g *Graph) librariesStartingPrograms() map[string]bool {
	importers := map[string][]string{}
	add := func(library string, imports []string) {
		for _, path := range imports {
			importers[path] = append(importers[path], library)
		}
	}
	for library, imports := range g.downloaded {
		add(library, imports)
	}
	for _, p := range g.byPath {
		if !p.isUsers() { // vendored, or replaced by a directory
			add(p.ImportPath, p.Imports)
		}
	}

	found := map[string]bool{}
	queue := slices.Clone(importers[execPath])
	for i := 0; i < len(queue); i++ {
		if !found[queue[i]] {
			found[queue[i]] = true
			queue = append(queue, importers[queue[i]]...)
		}
	}
	return found
}
