package testsource

import "testing"

func TestFileNames(t *testing.T) {
	names := NamesOfFiles([]string{"/docs/api/flags.md", "/LICENSE"})
	for code, want := range map[string]bool{
		`os.ReadFile("../docs/api/flags.md")`:    true,
		"filepath.Join(root, `flags.md`)":        true,
		`os.ReadDir("../../docs/")`:              true,
		`filepath.Glob("*.md")`:                  true,
		`filepath.Glob("../docs/api/*")`:         true,
		`filepath.Glob("../LICENSE*")`:           true,
		`fmt.Sprintf("%s.md", name)`:             true,
		`strings.HasSuffix(name, ".md")`:         true,
		`open("file://../docs")`:                 true,
		`import "example.test/m/api"; var x = 1`: false,
		`os.ReadFile("../README.md")`:            false,
		`filepath.Glob("testdata/*")`:            false,
		`filepath.Glob("../docs/*.png")`:         false,
		`fmt.Sprintf("%s", "")`:                  false,
		`// See "flags.md".`:                     false,
		`link("https://example.com/flags.md")`:   false,
	} {
		if got := names.AreIn([]byte(code)); got != want {
			t.Errorf("AreIn(%s) = %v, want %v", code, got, want)
		}
	}
}

func TestLooksOutside(t *testing.T) {
	for code, want := range map[string]bool{
		`os.ReadFile("../server/testdata/reply.json")`: true,
		`filepath.Join("..", "server", "types.go")`:    true,
		`filepath.Join(root, "testdata", "seed.sql")`:  true,
		`os.ReadFile(root + "/testdata/seed.sql")`:     true,
		`os.ReadFile("store/testdata/seed.sql")`:       true,
		`http.Get("http://localhost:8080/health")`:     true,
		`connect("127.0.0.1:" + port)`:                 true,
		`http.Get("http://shop:8080")`:                 true,
		`net.Dial("unix", socket)`:                     true,
		`os.Getenv("SHOP_URL")`:                        true,

		`os.ReadFile("testdata/seed.sql")`:                false,
		`os.ReadFile("./testdata/seed.sql")`:              false,
		`filepath.Join("testdata", name)`:                 false,
		`net.Listen("tcp", "127.0.0.1:0")`:                false,
		`parse("https://example.com/a")`:                  false,
		`os.Getenv("TRANSPORT")`:                          false,
		`t.Log("wait...")`:                                false,
		`import "example.test/m/testdata/gen"; var x = 1`: false,
	} {
		if got := LooksOutside([]byte(code)); got != want {
			t.Errorf("LooksOutside(%s) = %v, want %v", code, got, want)
		}
	}
}
