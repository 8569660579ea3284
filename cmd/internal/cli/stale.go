package cli

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

// ownReport matches the start of each report that gotestq writes.
var ownReport = regexp.MustCompile(`"tool": ?"gotestq"|<testsuites name=[^>]* flakes=|<title>[^<]*gotestq`)

// removeStaleReports is for a run or merge that ended before it had outputs. CI
// would publish the last run's green reports as this one's.
//
// The arguments may be what was wrong, so it picks the flags out of them by
// itself, and removes only a file that gotestq wrote and was not meant to read.
func removeStaleReports(command string, args []string) {
	values := map[string][]string{}
	for i, arg := range args {
		if arg == "-args" || arg == "--args" {
			break
		}
		name, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && i+1 < len(args) {
			value = args[i+1]
		}
		values[name] = append(values[name], value)
	}
	for _, path := range slices.Concat(values["--report"], values["--junitfile"], values["--html"], strings.Fields(os.Getenv("GOTESTSUM_JUNITFILE"))) {
		file := outputFile{path: path}
		isTimings := slices.ContainsFunc(values["--timings"], func(timings string) bool { return sameFile(timings, path) })
		if file.isStream() || isTimings || !ownReport.Match(head(path)) {
			continue
		}
		if command == "merge" {
			if d, err := readReport(path); err == nil && d.Run.Shard != nil {
				continue
			}
		}
		_ = file.reserve()
	}
}

func head(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2<<10))
	return start
}
