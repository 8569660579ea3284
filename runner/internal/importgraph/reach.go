package importgraph

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/gotext"
)

// Reach returns the named packages with tests that some changed files reach. For each
// it gives the number of imports between its tests and the nearest change: 0 for its
// own sources, tests, testdata and embedded files. A go.mod, go.sum or go.work reaches
// all, from further away than any import.
//
// The paths are absolute, and need not exist any more. A directory stands for the
// packages in and below it.
func (g *Graph) Reach(changedFiles []string) map[string]int {
	reached := g.distances(changedFiles)
	maps.DeleteFunc(reached, func(path string, _ int) bool { return !g.byPath[path].hasTests() })
	return reached
}

// Affected returns the packages of Reach, and those that it leaves out only for having
// no tests, which go test still compiles and vets. They are sorted.
func (g *Graph) Affected(changedFiles []string) []string {
	return slices.Sorted(maps.Keys(g.distances(changedFiles)))
}

// change is what some files alter directly.
type change struct {
	// built are the packages whose own build is altered, and so their importers' too.
	built []*Package
	// tested are those whose tests alone are.
	tested []*Package
	// modules is true if any build may be altered.
	modules bool
}

// distances has the distance of each named package that the files reach.
func (g *Graph) distances(files []string) map[string]int {
	var c change
	for _, file := range files {
		for _, name := range g.names(file) {
			g.addFile(&c, name)
		}
		g.addDirectory(&c, g.resolve(file))
	}

	distances := map[string]int{}
	record := func(p *Package, distance int) {
		if known, ok := distances[p.ImportPath]; ok && known <= distance {
			return
		}
		if p.isNamed() {
			distances[p.ImportPath] = distance
		}
	}
	for _, p := range c.tested {
		record(p, 0)
	}
	for p, distance := range g.withImporters(c.built) {
		record(p, distance)
		for _, importer := range g.testImporters[p.ImportPath] {
			record(importer, distance+1)
		}
	}
	if c.modules {
		for _, p := range g.byPath {
			record(p, len(g.byPath)+1) // no chain of imports is as long
		}
	}
	return distances
}

// withImporters returns some packages and all that import them, however indirectly,
// each with the least number of imports between.
func (g *Graph) withImporters(packages []*Package) map[*Package]int {
	distances := map[*Package]int{}
	for distance := 0; len(packages) > 0; distance++ {
		var next []*Package
		for _, p := range packages {
			if _, seen := distances[p]; seen {
				continue
			}
			distances[p] = distance
			next = append(next, g.importers[p.ImportPath]...)
		}
		packages = next
	}
	return distances
}

// addDirectory counts the packages in and below a path, as for a directory that was
// renamed or a submodule that moved on.
func (g *Graph) addDirectory(c *change, path string) {
	c.built = append(c.built, g.packagesWithin(path)...)
}

func (g *Graph) addFile(c *change, file string) {
	if g.isModuleFile(file) {
		c.modules = true
		return
	}
	if g.isSource(file) {
		owners := g.byDir[filepath.Dir(file)]
		if gotext.IsTestFile(file) {
			c.tested = append(c.tested, owners...)
		} else {
			c.built = append(c.built, owners...)
		}
	}

	// Any directory above the file may embed it, or have it in its testdata.
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := filepath.ToSlash(file[len(dir)+1:])
		for _, p := range g.byDir[dir] {
			if embeds(p.EmbedPatterns, name) {
				c.built = append(c.built, p)
			}
			if embeds(p.TestEmbedPatterns, name) || embeds(p.XTestEmbedPatterns, name) {
				c.tested = append(c.tested, p)
			}
		}
		if name == "testdata" || strings.HasPrefix(name, "testdata/") {
			c.tested = append(c.tested, g.readersOfTestdata(dir)...)
		}
	}
}

// readersOfTestdata returns the packages that may read the testdata in dir: that of
// the tests beside it or, if there are none, all below, which may share it.
func (g *Graph) readersOfTestdata(dir string) []*Package {
	if within(g.dir, filepath.Join(dir, "testdata")) {
		return nil // the user's whole module is someone's testdata
	}
	if slices.ContainsFunc(g.byDir[dir], (*Package).hasTests) {
		return g.byDir[dir]
	}
	return g.packagesWithin(dir)
}

func (g *Graph) packagesWithin(root string) []*Package {
	var found []*Package
	for dir, packages := range g.byDir {
		if within(dir, root) {
			found = append(found, packages...)
		}
	}
	return found
}

// embeds reports whether a pattern of go:embed names the file, or a directory above it.
func embeds(patterns []string, name string) bool {
	for _, pattern := range patterns {
		pattern = strings.TrimPrefix(pattern, "all:")
		for prefix := name; prefix != "."; prefix = path.Dir(prefix) {
			if matches, _ := path.Match(pattern, prefix); matches {
				return true
			}
		}
	}
	return false
}
