package suite

import (
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/machine/overlay"
)

// PinRand adds the seeding of math/rand to an overlay for the given packages,
// and changes the go command and the line as far as that needs.
func (w *Workspace) PinRand(set *overlay.Set, packages []gotool.Package) error {
	var tested []overlay.Package
	for _, p := range packages {
		tested = append(tested, overlay.Package{Dir: p.Dir, Name: p.Name, ImportPath: p.ImportPath, HasTests: len(p.TestFiles()) > 0})
	}
	coversStd := slices.ContainsFunc(strings.Split(w.Line.Value("coverpkg"), ","), func(pattern string) bool {
		return pattern == "all" || pattern == "std" || pattern == "..." || strings.HasPrefix(pattern, "math")
	})
	pinned, err := set.PinRand(overlay.Toolchain{GOROOT: w.Go.Env.GOROOT, GOMODCACHE: w.Go.Env.GOMODCACHE, CoversStd: coversStd}, tested)
	if pinned.Go != "" {
		w.Go.Path, w.Go.Extra = pinned.Go, slices.Concat(w.Go.Extra, pinned.Env)
	}
	if pinned.LDFlag != "" {
		w.Line = w.Line.With("ldflags", strings.TrimSpace(w.Line.Value("ldflags")+" "+pinned.LDFlag))
	}
	return err
}
