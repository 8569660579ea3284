package cli

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/quarantine"
)

// storeFlags say where the quarantine file and the history are.
type storeFlags struct{ file, history string }

func defineStoreFlags(flags *flag.FlagSet) *storeFlags {
	s := defineFileFlag(flags)
	flags.StringVar(&s.history, "history", "", "keep past runs in `DIR` (default: $GOTESTQ_HISTORY, else your cache folder)")
	return s
}

// defineFileFlag is for the commands that have no use for the history.
func defineFileFlag(flags *flag.FlagSet) *storeFlags {
	s := new(storeFlags)
	flags.StringVar(&s.file, "quarantine", "", "use `FILE` and not the nearest .quarantine.yaml")
	return s
}

// open reads the file for the working folder dir.
func (s *storeFlags) open(dir string) (*quarantine.File, *quarantine.History, error) {
	file, err := quarantine.Load(dir, s.file)
	if err != nil {
		return nil, nil, usagef("%v", err)
	}
	return file, quarantine.OpenHistory(s.history, file), nil
}

// openExisting is for the commands that would find nothing amiss in an empty
// file, and so would pass for ever on a mistyped name.
func (s *storeFlags) openExisting(dir string) (*quarantine.File, *quarantine.History, error) {
	if _, err := os.Stat(s.file); s.file != "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil, usagef("--quarantine=%s: there is no such file; correct the name, or make an empty file", s.file)
	}
	return s.open(dir)
}

// matchStandings keeps the entries that pattern picks. A name that is given in
// full, as in TestSync or cart.TestSync, picks that test and its subtests. Any
// other pattern is a piece of a name or a path, or a regular expression.
func matchStandings(standings []quarantine.Standing, pattern string) ([]quarantine.Standing, error) {
	if pattern == "" || pattern == "./..." {
		return standings, nil
	}
	keep := func(matches func(name string) bool) []quarantine.Standing {
		return slices.DeleteFunc(slices.Clone(standings), func(s quarantine.Standing) bool {
			return !slices.ContainsFunc([]string{s.Test, s.String(), s.Package + "." + s.Test, s.Package}, matches)
		})
	}
	literal := strings.ReplaceAll(pattern, " ", "_")
	if named := keep(func(name string) bool { return strings.HasPrefix(name+"/", literal+"/") }); len(named) > 0 {
		return named, nil
	}
	if strings.HasPrefix(pattern, "./") {
		folder := "/" + path.Clean(strings.TrimSuffix(pattern, "...")) + "/"
		return keep(func(name string) bool { return strings.Contains(name+"/", folder) }), nil
	}
	if containing := keep(func(name string) bool { return strings.Contains(name, literal) }); len(containing) > 0 {
		return containing, nil
	}
	expression, err := regexp.Compile("(?i)" + literal)
	if err != nil {
		return nil, usagef("%q is neither part of a listed name nor a regular expression; \"gotestq status\" shows the names", pattern)
	}
	return keep(expression.MatchString), nil
}
