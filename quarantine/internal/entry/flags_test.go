package entry

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestParseFlags(t *testing.T) {
	for typed, want := range map[string]string{
		"--race, -tags 'a b'":           "[-race -tags=a,b]",
		"-tags a|-short":                "[-tags=a -short]",
		"-backend disk -race":           "[-race -args -backend disk]",
		"-race|-args|-name=a b|-v|file": "[-race -args -name=a b -v file]",
		"integration":                   "is no flag",
		"-race ./...":                   "is no flag",
		"-tags":                         "cannot take",
		"-cpu=many":                     "cannot take",
		"-count=0":                      "cannot take",
		"-exec=sh":                      "not allowed",
		"-ldflags=-extld=sh":            "not allowed",
		"--toolexec sh":                 "not allowed",
		"-args -test.run=None":          "not allowed",
	} {
		flags, err := ParseFlags(strings.Split(typed, "|"))
		if got := fmt.Sprint(flags, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func TestNeededFlags(t *testing.T) {
	for run, want := range map[string]string{
		"-count=1 -shuffle=7 -timeout=1m":          "",
		"-race -tags=a -race=false -tags=b":        "-tags=b",
		"-count=1 -race -args -backend=disk -race": "-race -args -backend=disk -race",
	} {
		if got := strings.Join(NeededFlags(strings.Fields(run)), " "); got != want {
			t.Errorf("%s: got %q, want %q", run, got, want)
		}
	}
}

func TestMergeFlags(t *testing.T) {
	got := MergeFlags(strings.Fields("-race -tags=a -args -x=1"), strings.Fields("-tags=b -args -y"))
	if want := strings.Fields("-race -tags=b -args -y"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzParseFlags(f *testing.F) {
	f.Add("-tags 'a b' --race -own x -args -exec=y")
	f.Fuzz(func(t *testing.T, line string) {
		flags, _ := ParseFlags([]string{line})
		forGo, _ := splitFlags(flags)
		for _, flag := range forGo {
			if name, _, _ := cutFlag(flag); goFlags[name] == nil {
				t.Errorf("%q lets %q through to go", line, flag)
			}
		}
	})
}
