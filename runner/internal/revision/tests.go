package revision

import (
	"go/ast"
	"maps"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/gotext"
)

// declarations has the words of what some files declare, by bare name. A method also
// counts as part of its type.
type declarations map[string][]string

func declared(files Files) declarations {
	all := declarations{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		syntax := parse(files[name])
		for _, decl := range syntax.Decls {
			start, end := span(syntax, decl)
			words := gotext.Words(string(files[name][start:end]))
			for _, name := range namesOf(decl) {
				all[name] = append(all[name], words...)
			}
		}
	}
	return all
}

func namesOf(decl ast.Decl) []string {
	var names []string
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		names = append(names, decl.Name.Name)
		if decl.Recv == nil || len(decl.Recv.List) == 0 {
			break
		}
		for node := range ast.Preorder(decl.Recv.List[0].Type) {
			if ident, ok := node.(*ast.Ident); ok {
				names = append(names, ident.Name)
			}
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, ident := range spec.Names {
					names = append(names, ident.Name)
				}
			}
		}
	}
	return names
}

// CodeOf returns the words of a top-level test, and of all that it may use among some files
// of test code. It errs on the side of too much.
func CodeOf(test string, files Files) []string { return declared(files).codeOf(test) }

func (all declarations) codeOf(test string) []string {
	var code []string
	seen := map[string]bool{}
	// Specs of frameworks such as Ginkgo are declared as "var _".
	queue := []string{test, "TestMain", "init", "_"}
	for i := 0; i < len(queue); i++ {
		if seen[queue[i]] {
			continue
		}
		seen[queue[i]] = true
		code = append(code, all[queue[i]]...)
		queue = append(queue, all[queue[i]]...)
	}
	return code
}

// ChangedTests returns those of some top-level tests whose CodeOf differs in two versions.
func ChangedTests(tests []string, old, now Files) []string {
	before := declared(old)
	after := declared(now)
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		return slices.Equal(before.codeOf(test), after.codeOf(test))
	})
}

// RewrittenTests is ChangedTests for the tests' own functions.
func RewrittenTests(tests []string, old, now Files) []string {
	before := declared(old)
	after := declared(now)
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return slices.Equal(before[test], after[test]) })
}

// HasLine reports whether a line of source is among some words of code.
func HasLine(code []string, line string) bool {
	words := slices.DeleteFunc(gotext.Words(line), func(word string) bool { return word == ";" })
	join := func(words []string) string { return " " + strings.Join(words, " ") + " " }
	return len(words) > 0 && strings.Contains(join(code), join(words))
}

// HasArrived reports whether a test of some old files is new in another file, with much
// the same text. was and is are that file's texts.
func HasArrived(test string, old Files, was, is []byte) bool {
	text := declared(old)[test]
	before := declared(Files{"": was})
	for name, words := range declared(Files{"": is}) {
		isNewTest := before[name] == nil && strings.HasPrefix(name, "Test")
		if isNewTest && likeness(text, words) > leastLikeness {
			return true
		}
	}
	return false
}

// leastLikeness allows for a fix along with a new name. Any two tests share some words.
const leastLikeness = 0.6

// NewName returns the test that an old one has become, or "" if none is like it.
func NewName(test string, old, now Files) string {
	before := declared(old)
	after := declared(now)
	best := ""
	bestLikeness := leastLikeness
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if before[name] != nil || !strings.HasPrefix(name, test[:min(len(test), len("Test"))]) {
			continue
		}
		if l := likeness(before[test], after[name]); l > bestLikeness {
			best = name
			bestLikeness = l
		}
	}
	return best
}

// likeness is the share of their pairs of adjacent words that two texts have in common.
func likeness(a, b []string) float64 {
	pairs := map[[2]string]int{}
	for i := 1; i < len(a); i++ {
		pairs[[2]string{a[i-1], a[i]}]++
	}
	shared := 0
	for i := 1; i < len(b); i++ {
		pair := [2]string{b[i-1], b[i]}
		if pairs[pair] > 0 {
			pairs[pair]--
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(1, len(a)+len(b)-2))
}
