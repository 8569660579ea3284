package main

import (
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["repeats"] = repeatsStep }

// repeats TEXT runs the first repeat command in the last output, and expects it
// to fail with that text.
func repeatsStep(ts *testscript.TestScript, _ bool, args []string) {
	command := regexp.MustCompile(`(?m)^ *repeat: +(.*)$`).FindStringSubmatch(ts.ReadFile("stdout"))
	if command == nil {
		ts.Fatalf("the output has no repeat command")
	}
	exitsStep(ts, false, []string{"1", "sh", "-c", command[1]})
	if !strings.Contains(ts.ReadFile("stdout"), args[0]) {
		ts.Fatalf("%s did not print %q", command[1], args[0])
	}
}
