// Package history keeps one small, immutable file for each run, so that a CI
// cache can hold the directory and two directories merge by copying.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

// A record is lines of words, and not JSON, since status reads a million names:
//
//	gotestq-history 1 CHECKSUM
//	package PATH PLATFORM STARTED SECONDS
//	flags JSON
//	fail TEST VERDICT DETAIL
//	pass TEST TEST...
//
// go test puts no space in a name. Lines of other kinds are ignored.
const (
	magic   = "gotestq-history"
	version = "1"
)

// Package is one package's part of a record.
type Package struct {
	Path, Platform string
	// Started tells this run of the package from all others, also when two
	// records hold it, as a shard's and the merged run's do.
	Started time.Time
	Elapsed float64
	// Flags are those of the run that can change how a test behaves.
	Flags    []string
	Passed   []string
	Failures []Failure
}

// Failure is a test that failed in the first pass.
type Failure struct {
	Test    string
	Verdict result.Verdict
	Detail
}

// Detail is what it takes to see a failure again.
type Detail struct {
	result.Conditions
	Repro string `json:"repro,omitempty"`
}

var oneWord = strings.NewReplacer(" ", "_", "\n", "_")

func encode(packages []Package) []byte {
	var body strings.Builder
	for _, pkg := range packages {
		fmt.Fprintf(&body, "package %s %s %d %.3f\n", oneWord.Replace(pkg.Path), pkg.Platform, pkg.Started.UnixNano(), pkg.Elapsed)
		if len(pkg.Flags) > 0 {
			flags, _ := json.Marshal(pkg.Flags)
			fmt.Fprintf(&body, "flags %s\n", flags)
		}
		for _, failure := range pkg.Failures {
			detail, _ := json.Marshal(failure.Detail)
			fmt.Fprintf(&body, "fail %s %s %s\n", oneWord.Replace(failure.Test), failure.Verdict, detail)
		}
		body.WriteString("pass")
		for _, name := range pkg.Passed {
			body.WriteByte(' ')
			body.WriteString(oneWord.Replace(name))
		}
		body.WriteByte('\n')
	}
	return seal(body.String())
}

func seal(body string) []byte {
	return fmt.Appendf(nil, "%s %s %08x\n%s", magic, version, crc32.ChecksumIEEE([]byte(body)), body)
}

var (
	errDamaged = errors.New("damaged")
	errNewer   = errors.New("from a newer gotestq")
)

// unseal returns a file's body, if it is whole.
func unseal(data []byte) (string, error) {
	head, body, _ := strings.Cut(string(data), "\n")
	words := strings.Fields(head)
	switch {
	case len(words) < 3 || words[0] != magic:
		return "", errDamaged
	case words[1] != version:
		return "", errNewer
	case words[2] != fmt.Sprintf("%08x", crc32.ChecksumIEEE(data[len(data)-len(body):])):
		return "", errDamaged
	}
	return body, nil
}

// heading is a record's package line.
type heading struct {
	path, platform string
	started        int64
	elapsed        float64
}

func parseHeading(line string) (h heading) {
	h.path, line, _ = strings.Cut(line, " ")
	h.platform, line, _ = strings.Cut(line, " ")
	started, elapsed, _ := strings.Cut(line, " ")
	h.started, _ = strconv.ParseInt(started, 10, 64)
	h.elapsed, _ = strconv.ParseFloat(elapsed, 64)
	return h
}
