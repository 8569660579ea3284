package revision

import (
	"slices"
	"strings"
	"testing"
)

const tests = `package p

import "testing"

const want = 3

type fake struct{}

func (fake) Get() int { return 1 }

func check(t *testing.T, got int) {
	if got != want {
		t.Fatalf("it tried %d times", got)
	}
}

func TestLimit(t *testing.T) {
	tries := Tries(fake{}, 2)
	check(t, tries)
}

func TestOther(t *testing.T) { t.Log("other") }
`

func edited(edits ...string) Files {
	return Files{"p_test.go": []byte(strings.NewReplacer(edits...).Replace(tests))}
}

func TestWhatAnEditChanges(t *testing.T) {
	const sleep = "time.Sleep(5 * time.Millisecond)\n"
	for _, c := range []struct {
		name                       string
		now                        Files
		any, test, time, onlySleep bool
	}{
		{name: "a comment", now: edited("\tcheck(t,", "\t// Sleep no more.\n\tcheck(t,")},
		{name: "line ends", now: edited("\n", "\r\n")},
		{name: "another test", now: edited(`"other"`, `"more"`), any: true},
		{name: "a helper", now: edited("got != want", "got > want"), any: true, test: true},
		{name: "a helper's constant", now: edited("want = 3", "want = 4"), any: true, test: true},
		{name: "a method of a fake", now: edited("return 1", "return 2"), any: true, test: true},
		{name: "a TestMain", now: edited("type fake", "func TestMain() {}\ntype fake"), any: true, test: true},
		{
			name: "a sleep",
			now:  edited("\tcheck(t,", sleep+"check(t,", `"testing"`, `("testing"; "time")`),
			any:  true, test: true, time: true, onlySleep: true,
		},
		{
			name: "polling",
			now:  edited("\tcheck(t,", "for !ready() {"+sleep+"}\ncheck(t,"),
			any:  true, test: true, time: true,
		},
	} {
		old := edited()
		got := []bool{
			len(Changed(old, c.now)) > 0,
			!slices.Equal(CodeOf("TestLimit", old), CodeOf("TestLimit", c.now)),
			MentionsTime(NewWords(old, c.now)),
			OnlySleeps(old, c.now),
		}
		if want := []bool{c.any, c.test, c.time, c.onlySleep}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
	}
}

func TestAFileThatOneVersionLacksIsAChange(t *testing.T) {
	got := Changed(Files{"gone.go": []byte("package p"), "data": []byte("a b")}, Files{"data": []byte("a  b")})
	if !slices.Equal(got, []string{"data", "gone.go"}) {
		t.Errorf("got %q", got)
	}
}

func TestNewName(t *testing.T) {
	for want, now := range map[string]Files{
		"TestGivesUp": edited("TestLimit", "TestGivesUp", "TestOther", "TestLimits"),
		"TestMended":  edited("TestLimit", "TestMended", "\tcheck(t,", "\twait()\n\tcheck(t,"),
		"":            edited("TestLimit", "limit", "TestOther", "TestNew"),
	} {
		if got := NewName("TestLimit", edited(), now); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func goFile(text string) Files { return Files{"p.go": []byte("package p\n" + text)} }

func TestALongerSleepIsFollowedToItsLength(t *testing.T) {
	for code, want := range map[string]bool{
		"const settle = N\nfunc f() { time.Sleep(settle) }":                           true,
		"const (a = 1; b = N)\nvar d = b * time.Second\nfunc f() { time.Sleep(2*d) }": true,
		"func f() { d := N; time.Sleep(d) }":                                          true,
		"func f() { <-time.After(N) }":                                                true,
		"func f() { select { case <-time.After(N): } }":                               true,
		"func pause(d time.Duration) { time.Sleep(d) }\nfunc f() {\npause(N) }":       true,
		"func f() { select { case <-done: case <-time.After(N): } }":                  false,
		"const (settle = 1; size = N)\nfunc f() { time.Sleep(settle); use(size) }":    false,
		"func f() { d := 1; time.Sleep(d) }\nfunc g() { d := N; use(d) }":             false,
	} {
		old := goFile(strings.Replace(code, "N", "40", 1))
		now := goFile(strings.Replace(code, "N", "300", 1))
		if HasNewSleep(old, now) != want || OnlySleeps(old, now) != want {
			t.Errorf("want %t for:\n%s", want, code)
		}
	}
}

func TestNewTestCheck(t *testing.T) {
	old := goFile(`var quiet = flag.Lookup("test.v") != nil`)
	for code, want := range map[string]string{
		`var quiet = flag.Lookup("test.v") == nil`:        "",
		`var now = time.Now`:                              "",
		`var is = testing.Testing()`:                      "testing.Testing()",
		`var is = flag.Lookup("test.run") != nil`:         `flag.Lookup("test.run")`,
		`var is = strings.HasSuffix(os.Args[0], ".test")`: `strings.HasSuffix(os.Args[0], ".test")`,
	} {
		if got := NewTestCheck(old, goFile(code)); got != want {
			t.Errorf("%s: got %q", code, got)
		}
	}
}

func TestNewVariable(t *testing.T) {
	version := func(code, test string) Version {
		return Version{Code: goFile("const key = `STABLE`\nfunc f() {" + code + "}"), Tests: goFile("func g() {" + test + "}")}
	}
	old := version(`os.Getenv("DIR")`, `t.Setenv("ZONE", "")`)
	for _, c := range []struct{ code, test, want string }{
		{`os.Getenv("STABLE")`, `t.Setenv("STABLE", "1")`, "STABLE"},
		{`os.LookupEnv(key)`, `os.Setenv("STABLE", "1")`, "STABLE"},
		{`os.Getenv("DIR")`, `t.Setenv("DIR", t.TempDir())`, ""},
		{`os.Getenv("ZONE")`, `t.Setenv("ZONE", "")`, ""},
		{`os.Getenv("STABLE")`, ``, ""},
	} {
		if got := NewVariable(old, version(c.code, c.test)); got != c.want {
			t.Errorf("%s and %s: got %q", c.code, c.test, got)
		}
	}
}

func TestEmbeds(t *testing.T) {
	code := Files{"p/p_test.go": []byte("package p\n//go:embed testdata/*.json \"all:two words\"\r\nvar data embed.FS")}
	for name, want := range map[string]bool{
		"p/testdata/cases.json": true,
		"p/two words/a/b":       true,
		"p/page.html":           false,
		"q/testdata/cases.json": false,
	} {
		if got := Embeds(code, name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatBecameOfATest(t *testing.T) {
	const dollars = `func TestDollars(t *testing.T) { Sign = "$"; if Format(-2) != "-$2" { t.Fatal("not in dollars") } }`
	file := func(text string) []byte { return []byte("package m\n" + text) }
	old := Files{"a_test.go": file(dollars + "\nfunc TestDouble(t *testing.T) { Double(2) }")}

	for text, want := range map[string]bool{
		dollars: true,
		strings.NewReplacer("TestDollars", "TestUSD", "Format", "m.Format").Replace(dollars): true,
		"func TestDollars(t *testing.T) {}":                                                  false,
	} {
		if got := HasArrived("TestDollars", old, nil, file(text)); got != want {
			t.Errorf("HasArrived is %v for %s", got, text)
		}
	}

	code := CodeOf("TestDollars", old)
	if !HasLine(code, `Sign = "$"`) || HasLine(code, "Double(2)") || HasLine(code, "") {
		t.Errorf("HasLine does not tell the lines of %q", code)
	}

	tests := []string{"TestDollars", "TestDouble"}
	now := Files{"a_test.go": file(dollars + "\nfunc TestMain(m *testing.M) { m.Run() }")}
	if got := ChangedTests(tests, old, now); !slices.Equal(got, tests) {
		t.Errorf("a new TestMain changes %v, want all", got)
	}
	if got := RewrittenTests(tests, old, now); !slices.Equal(got, tests[1:]) {
		t.Errorf("%v were rewritten, want only the one that is gone", got)
	}
}
