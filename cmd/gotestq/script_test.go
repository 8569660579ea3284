package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gotestq": main})
}

// scriptCommands are the steps that scripts can use beside testscript's own.
// A file that needs more adds them in an init function.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"exits":  exitsStep,
	"run":    runStep,
	"result": resultStep,
	"visits": visitsStep,
	"repro":  reproStep,
	"commit": commitStep,
}

// TestScripts plays each directory of testdata/script. A script starts in a
// module laid over its directory's archive in testdata, if there is one, and over
// testdata/base.txtar. $OUT is a directory outside that module.
func TestScripts(t *testing.T) {
	settings := goSettings(t)
	directories, _ := filepath.Glob("testdata/script/*")
	for _, directory := range directories {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			t.Parallel()
			base := sharedFiles(t, filepath.Base(directory), "base")
			scripts, _ := filepath.Glob(directory + "/*.txtar")
			testscript.Run(t, testscript.Params{
				Files:               scripts,
				Cmds:                scriptCommands,
				RequireExplicitExec: true,
				Condition:           func(name string) (bool, error) { return condition(name, settings) },
				UpdateScripts:       os.Getenv("UPDATE_GOLDEN") != "",
				Setup:               func(env *testscript.Env) error { return setUp(env, base, settings) },
			})
		})
	}
}

// condition answers [long], for the build tag, and [downloaded], for a toolchain
// that go keeps in the module cache.
func condition(name string, settings map[string]string) (bool, error) {
	switch name {
	case "long":
		return long, nil
	case "downloaded":
		return strings.HasPrefix(settings["GOROOT"], settings["GOMODCACHE"]), nil
	}
	return false, fmt.Errorf("there is no condition %q", name)
}

// sharedFiles joins those of the named archives that exist.
func sharedFiles(t *testing.T, names ...string) *txtar.Archive {
	all := new(txtar.Archive)
	for _, name := range names {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		all.Files = append(all.Files, archive.Files...)
	}
	return all
}

func goSettings(t *testing.T) map[string]string {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOROOT").Output()
	var settings map[string]string
	if err := errors.Join(err, json.Unmarshal(out, &settings)); err != nil {
		t.Fatal(err)
	}
	return settings
}

func setUp(env *testscript.Env, base *txtar.Archive, settings map[string]string) error {
	outside, err := os.MkdirTemp("", "s")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(outside) })
	for _, name := range []string{"HOME", "TMPDIR", "OUT", "CUE_STATE", "GOTESTQ_HISTORY"} {
		dir := filepath.Join(outside, strings.ToLower(name))
		env.Setenv(name, dir)
		err = errors.Join(err, os.Mkdir(dir, 0o755))
	}
	for name, value := range settings {
		env.Setenv(name, value)
	}
	env.Setenv("GOFLAGS", "-buildvcs=false")
	env.Setenv("GOTOOLCHAIN", "local")
	env.Setenv("GOGC", "400") // most of a script's time is go's and the linker's, and this saves a seventh
	for _, file := range base.Files {
		name := filepath.Join(env.WorkDir, file.Name)
		if _, missing := os.Stat(name); missing != nil {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, file.Data, 0o644))
		}
	}
	identity := "[user]\nname = Dev\nemail = dev@example.test\n"
	// The remotes on other hosts are only there for their names.
	noHosts := "[protocol \"ssh\"]\nallow = never\n[protocol \"https\"]\nallow = never\n"
	return errors.Join(err, os.WriteFile(filepath.Join(env.Getenv("HOME"), ".gitconfig"), []byte(identity+noHosts), 0o644))
}

// exits STATUS PROGRAM ARGS... runs a program and expects that exit status.
func exitsStep(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// run STATUS ARGS... is exits for gotestq, with a report for later steps.
func runStep(ts *testscript.TestScript, _ bool, args []string) {
	_ = os.Remove(reportPath(ts))
	exitsStep(ts, false, append([]string{args[0], "gotestq", "--report=" + reportPath(ts)}, args[1:]...))
}

func reportPath(ts *testscript.TestScript) string {
	return filepath.Join(ts.Getenv("OUT"), "report.json")
}

// reported returns the report's results for NAME or DIR:NAME. Fields stay
// raw so that scripts see the JSON as other programs do.
func reported(ts *testscript.TestScript, name string) (found []map[string]json.RawMessage) {
	var report struct{ Tests []map[string]json.RawMessage }
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(reportPath(ts))), &report))
	parts := regexp.MustCompile(`^(?:(\w+):)?(.*)$`).FindStringSubmatch(name)
	for _, test := range report.Tests {
		if text(test["test"]) == parts[2] && (parts[1] == "" || path.Base(text(test["package"])) == parts[1]) {
			found = append(found, test)
		}
	}
	return found
}

func text(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}

// result NAME FIELD=REGEXP... expects one such result in the last report;
// "! result NAME" expects none.
func resultStep(ts *testscript.TestScript, neg bool, args []string) {
	found := reported(ts, args[0])
	if neg && len(found) == 0 {
		return
	}
	if neg || len(found) != 1 {
		ts.Fatalf("the report has %d results for %s", len(found), args[0])
	}
	for _, field := range args[1:] {
		key, pattern, _ := strings.Cut(field, "=")
		if got := text(found[0][key]); !regexp.MustCompile(`(?s)^(?:` + pattern + `)$`).MatchString(got) {
			ts.Fatalf("%s of %s is %q, want %s", key, args[0], got, pattern)
		}
	}
}

// visits KEY N expects that tests called cue.Visit(KEY) N times.
func visitsStep(ts *testscript.TestScript, _ bool, args []string) {
	notes, _ := os.ReadFile(filepath.Join(ts.Getenv("CUE_STATE"), args[0]))
	if got := fmt.Sprint(strings.Count(string(notes), "\n")); got != args[1] {
		ts.Fatalf("%s was visited %s times, want %s", args[0], got, args[1])
	}
}

// repro NAME runs that result's repeat command and expects the test to fail.
func reproStep(ts *testscript.TestScript, _ bool, args []string) {
	resultStep(ts, false, args[:1])
	exitsStep(ts, false, []string{"1", "sh", "-c", text(reported(ts, args[0])[0]["repro"])})
	if !regexp.MustCompile(`(--- FAIL: |(FAIL:|FAILED) +\w+\.)` + regexp.QuoteMeta(args[0])).MatchString(ts.ReadFile("stdout")) {
		ts.Fatalf("the repeat command did not fail %s", args[0])
	}
}

// commit commits every file, making a repository with a GitHub remote first if
// there is none.
func commitStep(ts *testscript.TestScript, _ bool, _ []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-qb", "main"))
		ts.Check(ts.Exec("git", "remote", "add", "origin", "git@github.com:acme/shop.git"))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-qm", "step"))
}
