package source

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/gotestq/gotestq/runner/result"
)

// isMain tells TestMain(*testing.M) from an ordinary test of that name.
func isMain(fn *ast.FuncDecl) bool {
	params := fn.Type.Params.List
	return fn.Name.Name == result.TestMain && len(params) == 1 && strings.HasSuffix(types.ExprString(params[0].Type), "M")
}

// checksAtExit is false only for the few endings that plainly do nothing after
// m.Run. A wrong "true" costs one replay; a wrong "false" hides a leak.
func checksAtExit(fn *ast.FuncDecl) bool {
	names := fn.Type.Params.List[0].Names
	body := fn.Body.List
	if len(names) == 0 || len(body) == 0 {
		return false
	}
	run := names[0].Name + ".Run()"
	defers := false
	for node := range ast.Preorder(fn.Body) {
		_, isDefer := node.(*ast.DeferStmt)
		defers = defers || isDefer
	}
	last, ok := body[len(body)-1].(*ast.ExprStmt)
	if n := uses(fn.Body, names[0].Name); n != 1 || !ok {
		return n > 0
	}
	switch ending := types.ExprString(last.X); {
	case ending == "os.Exit("+run+")":
		return false
	case ending == run:
		return defers
	case len(body) > 1:
		assign, ok := body[len(body)-2].(*ast.AssignStmt)
		return !ok || types.ExprString(assign.Rhs[0]) != run || ending != "os.Exit("+types.ExprString(assign.Lhs[0])+")"
	}
	return true
}

// onlyTearsDown reports whether m.Run's result goes nowhere, or only to os.Exit.
func onlyTearsDown(fn *ast.FuncDecl) bool {
	run := fn.Type.Params.List[0].Names[0].Name + ".Run()"
	for _, statement := range fn.Body.List {
		switch s := statement.(type) {
		case *ast.ExprStmt:
			if types.ExprString(s.X) == run {
				return true
			}
		case *ast.AssignStmt:
			if types.ExprString(s.Rhs[0]) == run {
				code := types.ExprString(s.Lhs[0])
				last, ok := fn.Body.List[len(fn.Body.List)-1].(*ast.ExprStmt)
				return ok && types.ExprString(last.X) == "os.Exit("+code+")" && uses(fn.Body, code) == 2
			}
		}
	}
	return false
}

func uses(body ast.Node, name string) (n int) {
	for node := range ast.Preorder(body) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
			n++
		}
	}
	return n
}
