// Package fault plants small mistakes in Go source, to learn whether a test notices them.
// It is pure.
//
// A link for each fault would take minutes. So all faults of a file are planted at once,
// each behind a switch that one process turns on:
//
//	sum += 5
//
// becomes, on the same line,
//
//	if gotestqFault("1f0c…") {} else if gotestqFault("9ab2…") { sum += 6 } else { sum += 5 }
//
// Whoever builds the result declares gotestqFault, and the other names with that prefix, in its package.
package fault

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/gotext"
)

// Fault is one mistake that can be switched on.
type Fault struct {
	// ID is the same in another version of the file, if the function still has the statement.
	ID string
	// Site is FILE:LINE, and What the mistake in a few words.
	Site, What string
	// Function tells the declaration that it is in from all others.
	Function string
	// LeavesOut is true if a statement is not carried out.
	LeavesOut bool
	// Panics is true for the one at the start of each function, which does only that.
	Panics bool
}

func (f Fault) String() string { return f.Site + ", " + f.What }

// Caution says what a line has to go without. Planting goes by syntax, so only the compiler
// knows that a string cannot be subtracted, or that 256 is no byte.
type Caution int

// The levels, each stricter than the one before.
const (
	AllFaults Caution = iota
	NoNewValues
	NoFaults
)

// Plant returns a file with its faults. name is the FILE of their sites. Test code gets none,
// but what it removes or overwrites is guarded as in all others: faulty code may hand it any path.
func Plant(name string, text []byte, caution func(line int) Caution) ([]byte, []Fault) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return text, nil // the compiler will say why
	}
	p := &planter{name: name, text: text, lines: fset.File(syntax.Pos()), caution: caution, seen: map[string]int{}}
	if !IsTestCode(name, text) && !ast.IsGenerated(syntax) {
		for _, decl := range syntax.Decls {
			p.plantDeclaration(decl)
		}
	}
	p.guardFiles(syntax)
	return gotext.Insert(text, p.insertions), p.faults
}

// IsTestCode reports whether a Go file holds tests, or helpers that can fail one.
func IsTestCode(name string, text []byte) bool {
	if gotext.IsTestFile(name) {
		return true
	}
	syntax, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
	if syntax == nil {
		return false
	}
	for _, spec := range syntax.Imports {
		path := spec.Path.Value
		if path == `"testing"` || strings.Contains(path, "/testify/") || strings.Contains(path, "/gomega") {
			return true
		}
	}
	return false
}

// planter is the state of one call of Plant.
type planter struct {
	name    string
	text    []byte
	lines   *token.File
	caution func(line int) Caution

	// function names the declaration in hand. seen counts the faults in it that read alike.
	function string
	seen     map[string]int

	insertions []gotext.Insertion
	faults     []Fault
}

// variant is what stands in for a statement or a condition while a fault is on.
type variant struct {
	code, what string
}

func (p *planter) source(node ast.Node) string {
	return string(p.text[p.lines.Offset(node.Pos()):p.lines.Offset(node.End())])
}

func (p *planter) line(node ast.Node) int { return p.lines.PositionFor(node.Pos(), false).Line }

func (p *planter) insert(at token.Pos, text string) {
	p.insertions = append(p.insertions, gotext.Insertion{Offset: p.lines.Offset(at), Text: text})
}

// switchFor notes a fault, and returns the expression that is true while it is on.
func (p *planter) switchFor(node ast.Node, v variant) string {
	code := strings.Join(strings.Fields(p.source(node)), " ")
	key := strings.Join([]string{p.name, p.function, code, v.what}, "\n")
	p.seen[key]++
	f := Fault{
		ID:        fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, key, p.seen[key]))),
		Site:      fmt.Sprintf("%s:%d", p.name, p.line(node)),
		What:      fmt.Sprintf("`%s` %s", shorten(code), v.what),
		Function:  p.name + " " + p.function,
		LeavesOut: v.code == "",
		Panics:    v.code == panicCode,
	}
	p.faults = append(p.faults, f)
	return fmt.Sprintf("gotestqFault(%q)", f.ID)
}

func shorten(code string) string {
	const mostShown = 60
	if letters := []rune(code); len(letters) > mostShown {
		return string(letters[:mostShown]) + "…"
	}
	return code
}
