// Package importgraph says which packages' tests a changed file reaches. It serves
// both --watch and --since, so that they agree. It is pure: package gotool asks go
// and the file system for the facts.
//
// Suppose api imports core, and the tests of web import api. A change to core's
// source, or to a file that it embeds, reaches all three: core at distance 0, api at
// 1 and web at 2. A change to core's tests or to its testdata reaches core alone,
// since no other package is built from those.
//
// Files are matched by directory and name, and not against go's lists of files, so
// one that has been deleted counts like one that was edited.
package importgraph

import (
	"maps"
	"slices"
)

// Package is what go list says of one.
type Package struct {
	ImportPath string
	Dir        string
	// Match is not empty if the user's patterns name the package.
	Match []string
	// Module is nil in the standard library, and outside any module.
	Module *Module

	Imports, TestImports, XTestImports []string

	// The names of files are relative to Dir.
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles     []string
	CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles []string
	SwigFiles, SwigCXXFiles, SysoFiles               []string

	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
}

// Module is the module that holds a package.
type Module struct {
	// Dir is empty for a vendored module.
	Dir string
	// Main is true for the module that go works in, and for those of its workspace.
	Main bool
}

// Root returns the directory of the package's module, or else its own.
func (p *Package) Root() string {
	if p.Module == nil || p.Module.Dir == "" {
		return p.Dir
	}
	return p.Module.Dir
}

func (p *Package) isNamed() bool { return len(p.Match) > 0 }

func (p *Package) testFiles() []string { return slices.Concat(p.TestGoFiles, p.XTestGoFiles) }

func (p *Package) hasTests() bool { return len(p.testFiles()) > 0 }

func (p *Package) testImports() []string { return slices.Concat(p.TestImports, p.XTestImports) }

// Link is a symbolic link among a package's sources, or in a testdata directory.
type Link struct {
	// Path is the name by which the package knows the file or directory.
	Path string
	// Target is where that really is. A change there counts as a change to Path.
	Target string
}

// Listing is what a graph is made from.
type Listing struct {
	// Dir is go's working directory.
	Dir string
	// Packages has each package once. Those that cannot change may be left out.
	Packages []Package
	// Downloaded has the imports of those that were left out for being in the module cache.
	Downloaded map[string][]string
	Links      []Link
	// Resolve follows the links in a path, which need not exist. If it is nil, paths
	// are taken as they are.
	Resolve func(path string) string
}

// Graph is the packages that the user named, and all that their tests are built from.
// It never changes, so goroutines can share it.
type Graph struct {
	// dir is go's working directory, resolved. It may itself be in some testdata.
	dir     string
	links   []Link
	resolve func(path string) string

	byPath map[string]*Package
	// byDir is keyed by resolved directories. One can hold two packages, where files
	// are named on the command line.
	byDir map[string][]*Package
	// importers has the packages that import each path, and testImporters those whose
	// tests do.
	importers, testImporters map[string][]*Package
	downloaded               map[string][]string
}

// New makes the graph of a listing.
func New(listing Listing) *Graph {
	g := &Graph{
		links:         listing.Links,
		resolve:       listing.Resolve,
		byPath:        map[string]*Package{},
		byDir:         map[string][]*Package{},
		importers:     map[string][]*Package{},
		testImporters: map[string][]*Package{},
		downloaded:    listing.Downloaded,
	}
	if g.resolve == nil {
		g.resolve = func(path string) string { return path }
	}
	g.dir = g.resolve(listing.Dir)
	for i := range listing.Packages {
		g.add(&listing.Packages[i])
	}
	return g
}

func (g *Graph) add(p *Package) {
	g.byPath[p.ImportPath] = p
	dir := g.resolve(p.Dir)
	g.byDir[dir] = append(g.byDir[dir], p)
	for _, path := range p.Imports {
		g.importers[path] = append(g.importers[path], p)
	}
	for _, path := range p.testImports() {
		g.testImporters[path] = append(g.testImporters[path], p)
	}
}

// Named returns the import paths of the packages that the user named, sorted.
func (g *Graph) Named() []string {
	var paths []string
	for path, p := range g.byPath {
		if p.isNamed() {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Dirs returns the directories of the packages and of their modules, sorted, so that
// each comes before those within it.
func (g *Graph) Dirs() []string {
	dirs := map[string]bool{}
	for _, p := range g.byPath {
		dirs[p.Root()] = true
		dirs[p.Dir] = true
	}
	return slices.Sorted(maps.Keys(dirs))
}

// Links returns the links by which packages have files that lie elsewhere.
func (g *Graph) Links() []Link { return g.links }
