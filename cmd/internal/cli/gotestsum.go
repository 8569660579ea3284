package cli

import "strings"

// gotestsumFlags says what to do instead of each flag of gotestsum's that
// gotestq lacks. A common name could be a test binary's own flag.
var gotestsumFlags = map[string]struct {
	instead string
	common  bool
}{
	"rerun-fails":                    {instead: "use --retries=N; failed tests are rerun 3 times by default"},
	"rerun-fails-max-failures":       {instead: "use --max-failures=N"},
	"rerun-fails-report":             {instead: "use --report=FILE, which has every attempt"},
	"rerun-fails-run-root-test":      {instead: "drop it; gotestq always reruns the top-level test"},
	"rerun-fails-abort-on-data-race": {instead: "drop it; gotestq never retries a data race"},
	"jsonfile":                       {instead: "use --report=FILE, or -json and redirect standard output"},
	"jsonfile-timing-events":         {instead: "use --report=FILE, which --timings reads"},
	"raw-command":                    {instead: "gotestq runs go test itself; to keep gotestsum's look, run \"gotestsum --raw-command -- gotestq -json ./...\""},
	"ignore-non-json-output-lines":   {instead: "drop it; gotestq runs go test itself"},
	"post-run-command":               {instead: "run the command after gotestq, on the file from --report=FILE"},
	"hide-summary":                   {instead: "drop it; the summary lists only what failed or is quarantined"},
	"no-summary":                     {instead: "drop it; the summary lists only what failed or is quarantined"},
	"format-hide-empty-pkg":          {instead: "drop it; --format=NAME has no options"},
	"format-hivis":                   {instead: "drop it; --format=NAME has no options"},
	"format-icons":                   {instead: "drop it; --format=NAME has no options"},
	"junitfile-project-name":         {instead: junitFixed},
	"junitfile-testsuite-name":       {instead: junitFixed},
	"junitfile-testcase-classname":   {instead: junitFixed},
	"junitfile-hide-empty-pkg":       {instead: "drop it; --junitfile always leaves out packages without tests"},
	"junitfile-hide-skipped-tests":   {instead: "drop it; --junitfile shows quarantined failures as skipped"},
	"watch-chdir":                    {instead: noWatch},
	"watch-clear":                    {instead: noWatch},
	"max-fails":                      {instead: "use go test's -failfast, or --max-failures=N to limit reruns"},
	"f":                              {instead: "use --format=NAME", common: true},
	"watch":                          {instead: noWatch, common: true},
	"packages":                       {instead: "name the packages as for go test, as in \"gotestq ./...\"", common: true},
	"no-color":                       {instead: "set NO_COLOR=1", common: true},
	"debug":                          {instead: "use go test's -x to see the commands, or -v to see every rerun", common: true},
}

const (
	junitFixed = "drop it; --junitfile names suites and classes by import path"
	noWatch    = "gotestq has no watch mode; use a file watcher, as in \"watchexec -e go gotestq ./...\""
)

// gotestsumPointer returns a sentence that leads from a flag of gotestsum's to
// ours, or nothing if arg is no such flag.
func gotestsumPointer(arg string, beforePackages bool) string {
	written, _, _ := strings.Cut(arg, "=")
	name := strings.TrimLeft(written, "-")
	known, ok := gotestsumFlags[name]
	if !ok || name == written || known.common && !beforePackages {
		return ""
	}
	return written + " is gotestsum's flag: " + known.instead
}
