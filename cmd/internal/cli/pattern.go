package cli

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/quarantine"
)

// matchStandings keeps the entries that pattern picks. A directory is read from
// dir, as go would. A name that is given in full, as in TestSync or
// cart.TestSync, picks that test and its subtests. Any other pattern is a piece
// of a name or a path, or a regular expression.
func matchStandings(file *quarantine.File, standings []quarantine.Standing, dir, pattern string) ([]quarantine.Standing, error) {
	if pattern == "" {
		return standings, nil
	}
	if first, _, _ := strings.Cut(filepath.ToSlash(pattern), "/"); first == "." || first == ".." {
		return inDirectory(file, standings, dir, pattern)
	}
	keep := func(matches func(name string) bool) []quarantine.Standing {
		return slices.DeleteFunc(slices.Clone(standings), func(s quarantine.Standing) bool {
			return !slices.ContainsFunc([]string{s.Test, s.String(), path.Base(s.Package) + "." + s.Test, s.Package + "." + s.Test, s.Package}, matches)
		})
	}
	literal := strings.ReplaceAll(pattern, " ", "_")
	if named := keep(func(name string) bool { return strings.HasPrefix(name+"/", literal+"/") }); len(named) > 0 {
		return named, nil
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

func inDirectory(file *quarantine.File, standings []quarantine.Standing, dir, pattern string) ([]quarantine.Standing, error) {
	directory, below := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
	if below && sameFile(filepath.Join(dir, directory), file.Root()) {
		return standings, nil // in whichever of the repository's modules
	}
	id, err := quarantine.Identify(dir, directory, "")
	if err != nil {
		return nil, usagef("%v", err)
	}
	return slices.DeleteFunc(slices.Clone(standings), func(s quarantine.Standing) bool {
		return s.Package != id.Package && (!below || !strings.HasPrefix(s.Package, id.Package+"/"))
	}), nil
}
