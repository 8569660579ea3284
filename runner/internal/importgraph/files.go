package importgraph

import (
	"bytes"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// sourceExtensions are those of the files that go builds from.
var sourceExtensions = []string{
	".go", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".m", ".s", ".S", ".sx",
	".f", ".F", ".for", ".f90", ".swig", ".swigcxx", ".syso",
}

// moduleFiles can change the build of every package.
var moduleFiles = []string{"go.mod", "go.sum", "go.work", "go.work.sum"}

// IsSource reports whether go would build from a file at that path.
func (g *Graph) IsSource(file string) bool {
	return slices.ContainsFunc(g.names(file), g.isSource)
}

// IsModuleFile reports whether a file can change the build of every package.
func (g *Graph) IsModuleFile(file string) bool {
	return slices.ContainsFunc(g.names(file), g.isModuleFile)
}

// Holds reports whether the graph still holds now that a Go file has this text, so
// that go need not be asked again. An import that is gone only costs a needless run.
func (g *Graph) Holds(file string, text []byte) bool {
	if bytes.Contains(text, []byte("//go:embed")) {
		return false // its patterns may be new
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
	if err != nil {
		return false
	}
	for _, name := range g.names(file) {
		known, listed := g.importsAllowedIn(name)
		if !listed {
			return false
		}
		for _, spec := range parsed.Imports {
			if !slices.Contains(known, strings.Trim(spec.Path.Value, "`\"")) {
				return false
			}
		}
	}
	return true
}

// importsAllowedIn returns what a Go file can import without adding to the graph.
// listed is false if no package was built from that file.
func (g *Graph) importsAllowedIn(file string) (imports []string, listed bool) {
	name := filepath.Base(file)
	for _, p := range g.byDir[filepath.Dir(file)] {
		if slices.Contains(p.GoFiles, name) || slices.Contains(p.CgoFiles, name) {
			return p.Imports, true
		}
		if slices.Contains(p.testFiles(), name) {
			return slices.Concat(p.Imports, p.testImports()), true
		}
	}
	return nil, false
}

// names returns the paths by which packages may know a file: its own, in its resolved
// directory, and one for each link that leads to it or to a directory above it.
func (g *Graph) names(file string) []string {
	file = filepath.Join(g.resolve(filepath.Dir(file)), filepath.Base(file))
	names := []string{file}
	for _, link := range g.links {
		if within(file, link.Target) {
			names = append(names, link.Path+file[len(link.Target):])
		} else if within(link.Target, file) {
			names = append(names, link.Path)
		}
	}
	return names
}

func (g *Graph) isSource(file string) bool {
	name := filepath.Base(file)
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") {
		return false // go ignores these
	}
	return slices.Contains(sourceExtensions, filepath.Ext(name)) && !g.isTestdata(file)
}

func (g *Graph) isModuleFile(file string) bool {
	return slices.Contains(moduleFiles, filepath.Base(file)) && !g.isTestdata(file)
}

func (g *Graph) isTestdata(file string) bool {
	if len(g.byDir[filepath.Dir(file)]) > 0 {
		return false // a package there can be named, or imported
	}
	name, _ := filepath.Rel(g.dir, file)
	return strings.Contains("/"+filepath.ToSlash(name), "/testdata/")
}

// within reports whether a clean path is root, or below it.
func within(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	if !ok {
		return false
	}
	return rest == "" || rest[0] == filepath.Separator
}
