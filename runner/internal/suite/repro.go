package suite

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gotestq/gotestq/runner/internal/goargs"
	"github.com/gotestq/gotestq/runner/internal/trial"
)

// Repro returns a shell command that makes go test run a trial, from the
// folder that gotestq was started in.
func (s *Suite) Repro(t trial.Trial) string {
	variables, args := s.ReproParts(t)
	return s.Secrets.InNames().Mask(goargs.Shell(variables, append([]string{"go", "test"}, args...)))
}

// ReproParts returns Repro's variables, and its arguments after "go test".
func (s *Suite) ReproParts(t trial.Trial) (variables, args []string) {
	line, _ := s.LineFor(t) // one that is too long to run is still right
	variables, flags := s.Binary.splitSeeds(t.Seeds)
	if s.Binary == nil || s.Binary.mentions["GOTESTQ_SEED"] {
		variables = append(variables, "GOTESTQ_SEED="+strconv.FormatInt(s.Seed, 10))
	}
	if line.Dir != "" {
		args = []string{"-C", line.Dir}
	}
	if _, set := line.Lookup("count"); !set {
		args = append(args, "-count=1")
	}
	args = append(args, line.Without("run", "skip", "failfast", "p", "a").Behaviour()...)
	for _, name := range []string{"run", "skip"} {
		if pattern := line.Value(name); pattern != "" {
			args = append(args, "-"+name, pattern)
		}
	}
	args = slices.Concat(args, s.Target(), flags)
	for i, own := range line.OwnArgs() { // where a password is most likely
		if i == 0 {
			args = append(args, "-args")
		}
		args = append(args, s.Secrets.Mask(own))
	}
	return append(variables, t.Env...), args
}

// Target names the package as a user in go's working folder would.
func (s *Suite) Target() []string {
	if s.Line.NamesFiles() {
		return s.Line.Packages
	}
	rel, err := filepath.Rel(s.Go.Dir, s.Package.Dir)
	switch {
	case err != nil || !filepath.IsLocal(rel) || s.Package.Module == nil || !s.Package.Module.Main:
		return []string{s.Package.ImportPath}
	case rel == ".":
		return []string{"."}
	}
	return []string{"./" + filepath.ToSlash(rel)}
}
