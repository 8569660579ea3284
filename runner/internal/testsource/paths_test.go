package testsource

import "testing"

func TestFileNames(t *testing.T) {
	names := NamesOfFiles([]string{"/docs/api/flags.md", "/LICENSE"})
	for code, want := range map[string]bool{
		`os.ReadFile("../docs/api/flags.md")`:  true,
		"filepath.Join(root, `flags.md`)":      true,
		`os.ReadDir("../../docs/")`:            true,
		`filepath.Glob("*.md")`:                true,
		`filepath.Glob("../docs/api/*")`:       true,
		`filepath.Glob("../LICENSE*")`:         true,
		`fmt.Sprintf("%s.md", name)`:           true,
		`strings.HasSuffix(name, ".md")`:       true,
		`os.ReadFile("../README.md")`:          false,
		`filepath.Glob("testdata/*")`:          false,
		`filepath.Glob("../docs/*.png")`:       false,
		`fmt.Sprintf("%s", "")`:                false,
		`// See "flags.md".`:                   false,
		`link("https://example.com/flags.md")`: false,
	} {
		if got := names.AreIn([]byte(code)); got != want {
			t.Errorf("AreIn(%s) = %v, want %v", code, got, want)
		}
	}
}
