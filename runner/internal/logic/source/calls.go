package source

import (
	"go/ast"
	"go/token"
	"iter"
	"path/filepath"
	"slices"
)

// Role is what a line does when it prints a message.
type Role int

// The roles. Go 1.26 prints t.Log and t.Error alike, so only the source tells
// them apart.
const (
	Unknown Role = iota
	Logs
	Fails
)

var (
	logging = []string{"Log", "Logf", "Skip", "Skipf"}
	failing = []string{"Error", "Errorf", "Fatal", "Fatalf"}
)

// calls is a call graph by bare names, without types. It errs on the side of
// finding a path.
type calls struct {
	mentions map[string][]string // by function
	byLine   map[place][]string  // the functions called as statements
}

type place struct {
	file string
	line int
}

func (p *Package) readCalls() *calls {
	c := &calls{mentions: map[string][]string{}, byLine: map[place][]string{}}
	for _, name := range slices.Concat(p.files.Tests, p.files.Others) {
		fset, file := p.parse(name, 0)
		if file == nil {
			continue
		}
		for _, decl := range file.Decls {
			c.read(fset, name, decl)
		}
	}
	return c
}

func (c *calls) read(fset *token.FileSet, file string, decl ast.Decl) {
	var mentioned []string
	ast.Inspect(decl, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			mentioned = append(mentioned, Callee(node))
		case *ast.ExprStmt:
			if call, ok := node.X.(*ast.CallExpr); ok {
				at := place{file, fset.Position(call.Lparen).Line}
				c.byLine[at] = append(c.byLine[at], Callee(call))
			}
		}
		return true
	})
	if fn, ok := decl.(*ast.FuncDecl); ok {
		slices.Sort(mentioned)
		c.mentions[fn.Name.Name] = append(c.mentions[fn.Name.Name], slices.Compact(mentioned)...)
	}
}

// Callee returns the bare name of the function or method that a call calls.
func Callee(call *ast.CallExpr) string {
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.SelectorExpr:
		return fun.Sel.Name
	}
	return ""
}

// Reaches reports whether a function may call one of the targets, by way of
// the package's own functions.
func (p *Package) Reaches(function string, targets ...string) bool {
	for reached := range reachable(p.calls().mentions, function) {
		if slices.Contains(targets, reached) {
			return true
		}
	}
	return false
}

func reachable(mentions map[string][]string, function string) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{function: true}
		for queue := []string{function}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, next := range mentions[queue[0]] {
				if !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
}

// Role says what the line that printed a message does.
func (p *Package) Role(file string, line int) Role {
	role := Unknown
	for _, called := range p.calls().byLine[place{filepath.Base(file), line}] {
		logs, fails := p.Reaches(called, logging...), p.Reaches(called, failing...)
		switch {
		case fails && !logs:
			return Fails
		case logs && !fails:
			role = Logs
		}
	}
	return role
}
