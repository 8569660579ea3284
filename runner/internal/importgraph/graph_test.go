package importgraph

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// shop lies in /m, which is also reached as /alias. cli imports web, whose tests import
// api, which imports core, which imports lib. cli has no tests.
func shop() *Graph {
	named := []string{"./..."}
	tests := []string{"x_test.go"}
	main := &Module{Dir: "/m", Main: true}
	packages := []Package{
		{ImportPath: "lib", Dir: "/lib", Module: &Module{Dir: "/lib"}, GoFiles: []string{"lib.go"}},
		{
			ImportPath:        "core",
			Dir:               "/m/core",
			Match:             named,
			Module:            main,
			Imports:           []string{"lib"},
			TestImports:       []string{"testing"},
			GoFiles:           []string{"core.go"},
			SFiles:            []string{"asm.s"},
			TestGoFiles:       tests,
			EmbedPatterns:     []string{"all:static", "*.sql"},
			TestEmbedPatterns: []string{"want.txt"},
		},
		{
			ImportPath:  "api",
			Dir:         "/alias/api",
			Match:       named,
			Module:      main,
			Imports:     []string{"core"},
			GoFiles:     []string{"api.go"},
			TestGoFiles: tests,
		},
		{
			ImportPath:   "web",
			Dir:          "/m/apps/web",
			Match:        named,
			Module:       main,
			XTestImports: []string{"api", "web"},
			GoFiles:      []string{"web.go"},
			XTestGoFiles: tests,
		},
		{ImportPath: "cli", Dir: "/m/apps/cli", Match: named, Module: main, Imports: []string{"web"}},
	}
	for i := range packages {
		packages[i].Dir = filepath.FromSlash(packages[i].Dir)
	}
	return New(Listing{
		Dir:      filepath.FromSlash("/alias"),
		Packages: packages,
		Links: []Link{
			{Path: filepath.FromSlash("/m/api/unit.go"), Target: filepath.FromSlash("/shared/unit.go")},
			{Path: filepath.FromSlash("/m/core/testdata/in"), Target: filepath.FromSlash("/data/fixtures")},
		},
		Resolve: func(path string) string { return strings.Replace(path, "alias", "m", 1) },
	})
}

func paths(list string) []string { return strings.Fields(filepath.FromSlash(list)) }

func TestReach(t *testing.T) {
	const last = 6
	type reach = map[string]int
	throughCore := reach{"core": 0, "api": 1, "web": 2}
	for changed, want := range map[string]reach{
		"/m/core/core.go":          throughCore,
		"/m/core/deleted.go":       throughCore,
		"/m/core/deleted.c":        throughCore,
		"/m/core/asm.s":            throughCore,
		"/m/core/static/css/a.css": throughCore,
		"/m/core/new.sql":          throughCore,
		"/m/core":                  throughCore,
		"/alias/core/core.go":      throughCore,
		"/lib/new.go":              {"core": 1, "api": 2, "web": 3},
		"/m/api/api.go":            {"api": 0, "web": 1},
		"/m/apps/web/web.go":       {"web": 0},
		"/m/apps":                  {"web": 0},

		"/lib/new.go /m/api/x_test.go": {"core": 1, "api": 0, "web": 3},
		"/m/go.mod":                    {"core": last, "api": last, "web": last},
		"/m/go.sum /m/api/api.go":      {"core": last, "api": 0, "web": 1},
		"/go.work":                     {"core": last, "api": last, "web": last},

		"/m/core/x_test.go":         {"core": 0},
		"/m/core/want.txt":          {"core": 0},
		"/m/core/testdata":          {"core": 0},
		"/m/core/testdata/a/go.mod": {"core": 0},
		"/m/core/testdata/a.go":     {"core": 0},
		"/m/testdata/shared.json":   {"core": 0, "api": 0, "web": 0},

		"/shared/unit.go":        {"api": 0, "web": 1},
		"/data/fixtures/a/b.txt": {"core": 0},
		"/data":                  {"core": 0},
		"/data/fixtures2/b.txt":  {},

		"/m/core/README.md":   {},
		"/m/core/.core.go":    {},
		"/m/core/_old.go":     {},
		"/m/docs/a.go":        {},
		"/m/apps/cli/main.go": {},
	} {
		if got := shop().Reach(paths(changed)); !maps.Equal(got, want) {
			t.Errorf("%s reaches %v, want %v", changed, got, want)
		}
	}
}

func TestAffectedAddsPackagesWithoutTests(t *testing.T) {
	got := shop().Affected(paths("/m/apps/web/web.go"))
	if want := []string{"cli", "web"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestModuleInsideTestdata(t *testing.T) {
	dir := filepath.FromSlash("/tool/testdata/m")
	g := New(Listing{
		Dir:      dir,
		Packages: []Package{{ImportPath: "m", Dir: dir, Match: []string{"."}, TestGoFiles: []string{"x_test.go"}}},
	})
	for name, want := range map[string]int{"m.go": 1, "go.mod": 1, "testdata/a.txt": 1, "README.md": 0} {
		if got := g.Reach([]string{filepath.Join(dir, name)}); len(got) != want {
			t.Errorf("%s reaches %v", name, got)
		}
	}
}

func TestStartingPrograms(t *testing.T) {
	own := func(path, imports, testImports string) Package {
		return Package{
			ImportPath:  path,
			Dir:         filepath.FromSlash("/m/" + path),
			Match:       []string{"./..."},
			Module:      &Module{Dir: filepath.FromSlash("/m"), Main: true},
			Imports:     strings.Fields(imports),
			TestImports: strings.Fields(testImports),
			TestGoFiles: []string{"x_test.go"},
		}
	}
	vendored := Package{ImportPath: "vendored", Dir: "vendored", Module: &Module{}, Imports: []string{"os/exec"}}
	graph := New(Listing{
		Downloaded: map[string][]string{"script": {"script/run"}, "script/run": {"os/exec"}, "assert": {"fmt"}},
		Packages: []Package{
			vendored,
			own("direct", "", "os/exec"),
			own("shell", "os/exec", ""),
			own("aboveShell", "shell", ""),
			own("testsUseShell", "", "aboveShell"),
			own("scripted", "", "script"),
			own("scriptedByVendored", "", "vendored"),
			own("helper", "script", ""),
			own("helped", "", "helper"),

			own("plain", "", "assert"),
			own("aboveDirect", "direct", ""),
			own("usesLibraries", "script vendored", ""),
		},
	})
	got := slices.Sorted(maps.Keys(graph.StartingPrograms()))
	want := strings.Fields("aboveShell direct helped helper scripted scriptedByVendored shell testsUseShell")
	if !slices.Equal(got, want) {
		t.Errorf("the tests that start programs are those of %v, want %v", got, want)
	}
}

func TestSources(t *testing.T) {
	want := paths("/m/apps/web/x_test.go /m/apps/web/web.go /alias/api/api.go /m/core/core.go /m/core/asm.s")
	if got := shop().Sources("web"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"core.go", `package core; import "lib"; func broken(`, true},
		{"x_test.go", `package core; import ("lib"; "testing")`, true},
		{"core.go", `package core; import "testing"`, false},
		{"core.go", "package core\n//go:embed more\nvar s string", false},
		{"core.go", `package`, false},
		{"new.go", `package core`, false},
	} {
		if got := shop().Holds(filepath.FromSlash("/m/core/"+c.file), []byte(c.text)); got != c.want {
			t.Errorf("%s with %q: got %v", c.file, c.text, got)
		}
	}
}
