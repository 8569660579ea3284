package main

import (
	"fmt"
	"strings"
)

// This file is the project that -ci replays: 40 packages, of which each imports the one
// with half its number. So p0 reaches all, and p20 to p39 reach no other.

const projectPackages = 40

// A commit is the files that it writes.
type commit struct {
	files    map[string]string
	onlyDocs bool
}

func firstCommit() commit {
	files := map[string]string{"go.mod": "module example.test/m\n\ngo 1.24\n", "README.md": "# m\n"}
	for p := range projectPackages {
		files[codeFile(p)] = projectCode(p, 0)
		files[testFile(p)] = projectTests(p, 10)
		if readsTestdata(p) {
			files[dataFile(p)] = "100\n"
		}
	}
	return commit{files: files}
}

// tenCommits change docs three times, a test and its data once each, and code five times:
// in packages that 40, 7, 3, 1 and 1 packages' tests are built from.
func tenCommits() []commit {
	docs := func(text string) commit {
		return commit{files: map[string]string{"README.md": text}, onlyDocs: true}
	}
	code := func(p int) commit {
		return commit{files: map[string]string{codeFile(p): projectCode(p, 1)}}
	}
	return []commit{
		code(25),
		docs("# m\n\nOne.\n"),
		code(0),
		{files: map[string]string{testFile(7): projectTests(7, 11)}},
		code(12),
		docs("# m\n\nTwo.\n"),
		{files: map[string]string{dataFile(9): "101\n"}},
		code(5),
		docs("# m\n\nThree.\n"),
		code(33),
	}
}

func codeFile(p int) string    { return fmt.Sprintf("p%d/p.go", p) }
func testFile(p int) string    { return fmt.Sprintf("p%d/p_test.go", p) }
func dataFile(p int) string    { return fmt.Sprintf("p%d/testdata/n.txt", p) }
func readsTestdata(p int) bool { return p%3 == 0 }

const projectFunction = `
func F%[1]d(n int) string {
	counts := map[string]int{}
	for i := range n {
		counts[fmt.Sprint(i*%[1]d%%97)] += i
	}
	var lines []string
	for key, count := range counts {
		lines = append(lines, fmt.Sprintf("%%s=%%d", key, count+Version()))
	}
	sort.Strings(lines)
	return strings.Join(lines, "\n")
}
`

// projectCode has about 1,000 lines.
func projectCode(p, version int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "package p%d\n\nimport (\"fmt\"; \"sort\"; \"strings\")\n", p)
	if p == 0 {
		fmt.Fprintf(&text, "func Version() int { return %d }\n", version)
	} else {
		fmt.Fprintf(&text, "import below \"example.test/m/p%d\"\n", p/2)
		fmt.Fprintf(&text, "func Version() int { return %d + below.Version() }\n", version)
	}
	for i := range 75 {
		fmt.Fprintf(&text, projectFunction, i)
	}
	return text.String()
}

// projectTests take about 10 ms of CPU each.
func projectTests(p, count int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "package p%d\n\nimport (\"os\"; \"testing\")\n\nvar _ = os.Args\n", p)
	for i := range count {
		fmt.Fprintf(&text, "func TestF%d(t *testing.T) { if F%[1]d(100_000) == \"\" { t.Fail() } }\n", i)
	}
	if readsTestdata(p) {
		text.WriteString(`func TestData(t *testing.T) { if _, err := os.ReadFile("testdata/n.txt"); err != nil { t.Fatal(err) } }`)
	}
	return text.String()
}
