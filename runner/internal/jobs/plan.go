package jobs

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/internal/shard"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/change"
	"github.com/gotestq/gotestq/runner/internal/gotool"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/result"
)

// plan is one round's first pass.
type plan struct {
	// groups are the go test commands. One without packages has the user's own patterns.
	groups []group
	// split are the packages that gotestq runs itself.
	split []*splitPackage
}

func (p plan) isEmpty() bool { return len(p.groups)+len(p.split) == 0 }

// planner decides which commands the first pass starts. For most runs that is go test
// with the user's own line, and nothing is listed to find that out.
type planner struct {
	w         *testbin.Workspace
	selection Selection
	reruns    Reruns
	packages  *catalog
	rec       *recorder
	// uncached, if not nil, tells the packages whose cached passes the change makes doubtful.
	uncached func(path string) bool

	// shared are the packages that this shard has only some tests of.
	shared map[string]*splitPackage
	// candidates has the packages that may be split, once they have been looked for.
	candidates map[string]*splitPackage
	// onlyOwed is true if Selection.Only has narrowed the run.
	onlyOwed bool
}

func (p *planner) plan(ctx context.Context) (plan, error) {
	if stray := p.w.Line.Stray; len(stray) > 0 && strings.HasPrefix(stray[0], ".") {
		p.rec.note("%s was not tested: go test hands it to the test binary, since a flag parts it from the other packages",
			stray[0])
	}
	asTyped := plan{groups: []group{{}}}
	timings := p.usefulTimings()
	isNarrowed := len(p.selection.Skip) > 0 || p.selection.Shards > 0
	if !isNarrowed && timings == nil && p.uncached == nil && !p.maySplit() {
		return asTyped, nil
	}

	all, err := p.packages.list()
	if err != nil {
		return plan{}, err
	}
	p.packages.skips = p.skipsByPackage(all)
	if p.selection.Shards > 0 {
		p.packages.narrowed = append([]string{}, p.shard(ctx, all)...)
	} else {
		p.packages.narrowed = p.keepOwed(all)
	}
	whole, split := p.takeSplit(ctx, all, p.packages.selected())

	slow := slowestFirst(whole, timings)
	others := slices.DeleteFunc(whole, func(path string) bool { return timings[path] >= shard.Slow })
	groups := p.groups(all, append(slow, others...))
	if len(split) > 0 || p.packages.narrowed != nil && len(all.paths) > 0 {
		return plan{groups: groups, split: split}, nil
	}
	if len(groups) == 0 {
		return asTyped, nil // for go to say that nothing matched
	}
	if len(groups) == 1 {
		// go runs a package once, however often it is named, so the selection
		// stays the user's own to the letter.
		groups[0].Packages = slices.Concat(slow, p.w.Line.Packages)
	}
	return plan{groups: groups}, nil
}

// mayBeCached reports whether go could answer from its cache at all.
func (p *planner) mayBeCached() bool {
	line := p.w.Line
	if len(line.Packages) == 0 || line.NamesFiles() {
		return false // go caches only for a list of packages
	}
	if len(line.Binary) > 0 || line.Value("count") != "" || line.Value("shuffle") != "" {
		return false // these flags turn its cache off
	}
	return !p.reruns.Isolate && line.Value("exec") == "" // so does a launcher
}

// doubtCache finds the packages that have to run, whatever go's cache has of them.
func (p *planner) doubtCache(inHand *change.Change) {
	if p.selection.TrustCache || !p.mayBeCached() {
		return
	}
	p.uncached = inHand.Uncached()
	// In a command of their own, packages would be measured against less code.
	if p.uncached != nil && p.w.Line.Value("coverpkg") != "" {
		p.uncached = func(string) bool { return true }
	}
}

func (p *planner) timings() map[string]float64 {
	if p.selection.Timings != nil {
		return p.selection.Timings
	}
	return p.selection.Remembered
}

// usefulTimings returns the packages' times, if an order could save any.
func (p *planner) usefulTimings() map[string]float64 {
	if !namesSeveral(p.w.Line) || parallelism(p.w) == 1 {
		return nil
	}
	for _, seconds := range p.timings() {
		if seconds >= shard.Slow {
			return p.timings()
		}
	}
	return nil
}

// namesSeveral reports whether a line may be for more than one package.
func namesSeveral(line goflags.Line) bool {
	if line.NamesFiles() || len(line.Packages) == 0 {
		return false
	}
	if len(line.Packages) > 1 || strings.Contains(line.Packages[0], "...") {
		return true
	}
	return !strings.ContainsAny(line.Packages[0], "./") // such as all or std
}

func (p *planner) skipsByPackage(all listing) map[string][]string {
	filter := p.w.Line.Filter()
	skips := map[string][]string{}
	for _, id := range p.selection.Skip {
		if id.Package == all.filesPath {
			id.Package = filesPackage
		}
		if id.Test != result.TestMain && filter.Selects(id.Test) && !slices.Contains(skips[id.Package], id.Test) {
			skips[id.Package] = append(skips[id.Package], id.Test)
		}
	}
	return skips
}

// keepOwed returns the packages that Selection.Only names, or nil for all. If one of those
// is gone, its tests may have moved anywhere, so then all are kept.
func (p *planner) keepOwed(all listing) []string {
	if p.selection.Only == nil {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(p.selection.Only)) {
		if _, listed := all.byPath[path]; !listed {
			p.rec.note("%s is gone, so all packages ran", path)
			return nil
		}
	}
	p.onlyOwed = true
	kept := []string{}
	for _, path := range all.paths {
		if _, wanted := p.selection.Only[path]; wanted {
			kept = append(kept, path)
		}
	}
	return kept
}

// groups returns the go test commands for some packages.
func (p *planner) groups(all listing, paths []string) []group {
	skips := p.packages.skips
	var plain []string
	var withSpecs []group
	for _, path := range paths {
		if specs := p.withSkippedSpecs(path); specs != nil { // other packages would refuse its flags
			withSpecs = append(withSpecs, group{Packages: []string{path}, Skip: skips[path], specs: specs})
		} else {
			plain = append(plain, path)
		}
	}
	mentioned := map[string]map[string]bool{}
	mayHave := func(path, test string) bool {
		if mentioned[path] == nil {
			mentioned[path] = p.namesakes(all.byPath[path])
		}
		return mentioned[path][testname.Top(test)]
	}
	return withUncached(append(groupsBySkips(plain, skips, mayHave), withSpecs...), p.uncached)
}

// withSkippedSpecs returns a package's suite if a framework has to skip some of it.
func (p *planner) withSkippedSpecs(path string) *testbin.Suite {
	if !slices.ContainsFunc(p.packages.skips[path], func(name string) bool { return !testname.IsTop(name) }) {
		return nil
	}
	suite := p.packages.open(path, p.w)
	if slices.Equal(suite.SkippingSpecs(p.w.Line).Binary, p.w.Line.Binary) {
		return nil
	}
	return suite
}

// namesakes returns the skipped tests' names that a package's test files may have.
// A search for text is much quicker than parsing every package.
func (p *planner) namesakes(pkg gotool.Package) map[string]bool {
	found := map[string]bool{}
	for _, name := range pkg.TestFiles() {
		text, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		unknown := err != nil || p.w.Line.Value("overlay") != ""
		for _, id := range p.selection.Skip {
			if top := testname.Top(id.Test); unknown || bytes.Contains(text, []byte(top)) {
				found[top] = true
			}
		}
	}
	return found
}
