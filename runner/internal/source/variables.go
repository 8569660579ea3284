package source

import (
	"go/ast"
	"go/token"
	"slices"
)

// Feeds reports whether one test may assign to a variable of the test files
// that another uses, also by way of helpers.
func (p *Package) Feeds(setter, reader string) bool {
	c := p.calls()
	var set []string
	for function := range reachable(c.reads, setter) {
		set = append(set, c.sets[function]...)
	}
	if set = slices.DeleteFunc(set, func(name string) bool { return !c.variables[name] }); len(set) == 0 {
		return false
	}
	for name := range reachable(c.reads, reader) {
		if slices.Contains(set, name) {
			return true
		}
	}
	return false
}

func (c *calls) readVariables(decl ast.Decl) {
	fn, isFunction := decl.(*ast.FuncDecl)
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			for _, name := range node.Names {
				c.variables[name.Name] = c.variables[name.Name] || !isFunction && name.Name != "_"
			}
		case *ast.Ident:
			if isFunction {
				c.reads[fn.Name.Name] = append(c.reads[fn.Name.Name], node.Name)
			}
		default:
			for _, target := range assigned(node) {
				if isFunction {
					c.sets[fn.Name.Name] = append(c.sets[fn.Name.Name], firstName(target))
				}
			}
		}
	}
}

func assigned(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		if node.Tok != token.DEFINE {
			return node.Lhs
		}
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.CallExpr:
		if Callee(node) == "Store" {
			return []ast.Expr{node.Fun}
		}
	}
	return nil
}

// firstName returns the a of a.b[c].
func firstName(expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok {
			return ident.Name
		}
	}
	return ""
}
