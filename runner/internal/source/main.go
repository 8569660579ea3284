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
	uses, defers := 0, false
	ast.Inspect(fn.Body, func(node ast.Node) bool {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == names[0].Name {
			uses++
		}
		_, isDefer := node.(*ast.DeferStmt)
		defers = defers || isDefer
		return true
	})
	last, ok := body[len(body)-1].(*ast.ExprStmt)
	if uses != 1 || !ok {
		return uses > 0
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
