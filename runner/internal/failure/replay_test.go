package failure

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/runner/internal/events"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/testsource"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// Each archive in testdata has go test's flags as its first line, source files,
// what must be read from its run, and that run's stream for each Go release.
// RECORD=1 adds or renews the stream of the Go on PATH.

const recorded = "example.test/m"

func file(archive *txtar.Archive, name string) []byte {
	return archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })].Data
}

// filesEnding returns the archive's files whose names end so.
func filesEnding(archive *txtar.Archive, suffix string) []txtar.File {
	return slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool {
		return !strings.HasSuffix(f.Name, suffix)
	})
}

func flagsOf(archive *txtar.Archive) []string {
	first, _, _ := strings.Cut(string(archive.Comment), "\n")
	return strings.Fields(first)[2:]
}

func TestRecordedStreams(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if os.Getenv("RECORD") != "" {
			record(t, path, archive)
		}
		streams := filesEnding(archive, ".json")
		if len(streams) == 0 {
			t.Errorf("%s has no stream", path)
		}
		for _, f := range streams {
			for _, chunk := range []int{1, 7, 1024, len(f.Data)} {
				got := summarize(replay(archive, f.Data, chunk))
				want := string(file(archive, "want"))
				if got != want {
					t.Errorf("%s, %s in chunks of %d:\n%swant:\n%s", path, f.Name, chunk, got, want)
					break
				}
			}
		}
	}
}

func replay(archive *txtar.Archive, stream []byte, chunk int) *trial.Process {
	collector := events.NewCollector(events.Options{Package: recorded})
	decoder := &events.Decoder{Event: collector.Add, Other: func([]byte) {}}
	for piece := range slices.Chunk(stream, chunk) {
		_, _ = decoder.Write(piece)
	}
	decoder.Flush()
	return read(archive, collector)
}

func read(archive *txtar.Archive, collector *events.Collector) *trial.Process {
	line, _ := goflags.Split(flagsOf(archive), nil)
	files := testsource.Files{
		Root: "/m",
		Dir:  "/m",
		Read: func(path string) ([]byte, error) {
			for _, f := range archive.Files {
				if f.Name == filepath.Base(path) {
					return f.Data, nil
				}
			}
			return nil, os.ErrNotExist
		},
	}
	for _, f := range filesEnding(archive, ".go") {
		if gotext.IsTestFile(f.Name) {
			files.Tests = append(files.Tests, f.Name)
		} else {
			files.Others = append(files.Others, f.Name)
		}
	}
	src := testsource.Load(files)
	return Read(collector.Finish(), Setting{Source: src, Line: line, Paths: strings.NewReplacer()})
}

func summarize(p *trial.Process) string {
	text := fmt.Sprintf("clean=%v finished=%v\n", p.Clean, p.Finished)
	leaves := trial.Leaves(p.Cases)
	for i, c := range p.Cases {
		text += fmt.Sprintf("%s %.40s", c.Outcome, c.Name)
		if slices.Contains(leaves, &p.Cases[i]) {
			text += explain(c.Detail)
		}
		text += "\n"
	}
	if p.Outside != nil {
		text += strings.Join(append([]string{"outside"}, p.Suspects...), " ") + explain(p.Outside) + "\n"
	}
	return text
}

func explain(d *trial.Detail) string {
	text := ""
	mention := func(word string, is bool) {
		if is {
			text += " " + word
		}
	}
	mention("fatal", d.Fatal)
	mention("late", d.Late)
	mention("hung", d.Hung)
	mention("race", d.Race)
	mention("refused", d.Refused)
	mention("vague", d.Vague != "")
	return text + ": " + locals.ReplaceAllString(strings.Join(slices.Concat(d.Symptoms, d.Seeds), " | "), "")
}

func record(t *testing.T, path string, archive *txtar.Archive) {
	dir := t.TempDir()
	goMod := txtar.File{Name: "go.mod", Data: []byte("module " + recorded + "\ngo 1.24\n")}
	for _, f := range append(filesEnding(archive, ".go"), goMod) {
		if err := os.WriteFile(filepath.Join(dir, f.Name), f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := slices.Concat([]string{"test", "-json", "-vet=off"}, flagsOf(archive), []string{"."})
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	stream, _ := cmd.Output()
	settings, _ := exec.Command("go", "env", "GOROOT", "GOVERSION").Output()
	goroot, version, _ := strings.Cut(string(settings), "\n")
	stream = bytes.ReplaceAll(stream, []byte(dir), []byte("/m"))
	stream = bytes.ReplaceAll(stream, []byte(goroot), []byte("/goroot"))
	name := regexp.MustCompile(`go1\.\d+`).FindString(version) + ".json"
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == name })
	archive.Files = append(archive.Files, txtar.File{Name: name, Data: stream})
	if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
		t.Fatal(err)
	}
}

// FuzzEvents holds the reader to one thing for any input: a clean process is
// one that go called ok, with every test passed or skipped.
func FuzzEvents(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	var archive *txtar.Archive
	times := regexp.MustCompile(`"Time":"[^"]*",|"Package":"[^"]*",`)
	for _, path := range paths {
		archive, _ = txtar.ParseFile(path)
		if stream := times.ReplaceAll(filesEnding(archive, ".json")[0].Data, nil); len(stream) < 2000 {
			f.Add(stream, uint8(9))
		}
	}
	archive.Comment = []byte("go test -race -failfast\n")
	f.Fuzz(func(t *testing.T, stream []byte, chunk uint8) {
		p := replay(archive, stream, int(chunk)+1)
		if whole := replay(archive, stream, len(stream)+1); summarize(whole) != summarize(p) {
			t.Errorf("in chunks:\n%swhole:\n%s", summarize(p), summarize(whole))
		}
		checkSound(t, p)
	})
}

func FuzzBinaryOutput(f *testing.F) {
	f.Add([]byte("\x16=== RUN   TestA\n\x0f    m_test.go:3: \x1b\x16x\x0e\n"+
		"\x16=== RUN   TestA/b\nx\x16--- FAIL: TestA/b (0.00s)\n\x16FAIL\n"), uint8(3), false)
	f.Add([]byte("\x16=== RUN   TestA\n\x16=== PAUSE TestA\n\x16=== RUN   BenchmarkB\n"+
		"panic: x\n\ngoroutine 1 [running]:\nm.TestA()\n\t/m/m_test.go:1\n"), uint8(0), true)
	archive := txtar.Parse([]byte("go test -race\n-- m_test.go --\npackage m\nfunc TestA(t *testing.T) {}\n"))
	f.Fuzz(func(t *testing.T, output []byte, chunk uint8, exitedZero bool) {
		frame := func(chunk int) *trial.Process {
			collector := events.NewCollector(events.Options{Package: recorded})
			framer := &events.Framer{Package: recorded, Escapes: true, Event: collector.Add}
			for piece := range slices.Chunk(output, chunk) {
				_, _ = framer.Write(piece)
			}
			framer.Close(nil, exitedZero, 0)
			return read(archive, collector)
		}
		p := frame(int(chunk) + 1)
		if whole := frame(len(output) + 1); summarize(whole) != summarize(p) || p.Clean && !exitedZero {
			t.Errorf("in chunks:\n%swhole:\n%s", summarize(p), summarize(whole))
		}
		checkSound(t, p)
	})
}

func checkSound(t *testing.T, p *trial.Process) {
	for _, c := range p.Cases {
		if failed(c) && c.Detail == nil {
			t.Errorf("%s failed without a detail:\n%s", c.Name, summarize(p))
		}
		if p.Clean && (unsettled(c) || !p.ExitedZero) {
			t.Errorf("clean in spite of %s:\n%s", c.Name, summarize(p))
		}
	}
	for _, leaf := range trial.Leaves(p.Cases) {
		if len(leaf.Detail.Symptoms) == 0 {
			t.Errorf("%s has no symptom", leaf.Name)
		}
	}
}

// locals are left out of the expected symptoms, since package testsource tests those.
var locals = regexp.MustCompile(`  // locals:(?: \w+)+`)
