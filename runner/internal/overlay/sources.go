package overlay

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/gotext"
)

// This file has what all additions to the user's own files share.

//go:embed inject/*.txt
var injected embed.FS

// Source is a Go file of the user's.
type Source struct {
	// Path is absolute. Name is the FILE in the FILE:LINE that names a site.
	Path, Name string
}

// TraceEnv returns the variable that makes a process note in a file which additions it
// reaches. Each line is a trial.Mark and a value, with a space between.
func TraceEnv(path string) []string { return []string{"GOTESTQ_TRACE=" + path} }

// parsed is a source with its syntax.
type parsed struct {
	Source
	text   []byte
	syntax *ast.File
	lines  *token.File
}

// parse reads the sources as go would see them. A file that does not parse is left for
// the compiler to report.
func (s *Set) parse(sources []Source) []parsed {
	var files []parsed
	for _, source := range sources {
		text, err := s.read(source.Path)
		if err != nil {
			continue
		}
		fset := token.NewFileSet()
		syntax, err := parser.ParseFile(fset, "", text, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		files = append(files, parsed{Source: source, text: text, syntax: syntax, lines: fset.File(syntax.Pos())})
	}
	return files
}

func (f parsed) isTest() bool { return gotext.IsTestFile(f.Path) }

func (f parsed) isExternalTest() bool {
	return f.isTest() && strings.HasSuffix(f.syntax.Name.Name, "_test")
}

// addHelpers gives the package of each file the named files of the directory inject.
func (s *Set) addHelpers(files []parsed, names ...string) error {
	for _, name := range names {
		text, err := injected.ReadFile("inject/" + name + ".go.txt")
		if err != nil {
			return err
		}
		packages := map[string]string{}
		for _, f := range files {
			packages[f.helperPath(name)] = f.syntax.Name.Name
		}
		for path, pkg := range packages {
			if err := s.Put(path, inPackage(text, pkg)); err != nil {
				return err
			}
		}
	}
	return nil
}

// helperPath names a file that is added to f's package.
func (f parsed) helperPath(name string) string {
	if f.isExternalTest() {
		name += "_test"
	}
	return filepath.Join(filepath.Dir(f.Path), "gotestq_"+name+".go")
}
