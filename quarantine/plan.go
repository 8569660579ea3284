package quarantine

import (
	"maps"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/symptom"
	"github.com/gotestq/gotestq/quarantine/internal/entry"
	"github.com/gotestq/gotestq/quarantine/internal/yamlfile"
	"github.com/gotestq/gotestq/runner/result"
)

// maxSymptoms bounds an entry whose test words its failure anew each time.
const maxSymptoms = 20

// plan is how a listing has to change to know some flakes.
type plan struct {
	listing
	added   map[result.TestID]entry.Entry
	amended map[int]entry.Entry
}

func (l listing) plan(p Policy, flakes []result.Test) plan {
	pl := plan{l, map[result.TestID]entry.Entry{}, map[int]entry.Entry{}}
	for _, flake := range flakes {
		pl.take(p, flake)
	}
	return pl
}

func (pl plan) size() int { return len(pl.added) + len(pl.amended) }

func listedAs(flake result.Test) result.TestID {
	return result.TestID{Package: flake.Package, Test: flake.ListAs}
}

func (pl plan) take(p Policy, flake result.Test) {
	if active := pl.covering(flake.TestID, p.active); len(active) > 0 {
		pl.amend(active[0], pl.unknown(active, flake.Symptoms), "")
		return
	}
	id := listedAs(flake)
	twins := pl.byName[id]
	// Only a person renews an entry, and a second one would be a renewal.
	if len(pl.covering(flake.TestID, p.applies)) > 0 || slices.ContainsFunc(twins, func(i int) bool { return p.expired(pl.doc.Entries[i]) }) {
		return
	}
	// Widening an entry with mode: skip would stop a test that nobody chose to stop.
	if k := slices.IndexFunc(twins, func(i int) bool { return !pl.doc.Entries[i].Skip }); k >= 0 {
		pl.amend(twins[k], pl.unknown(twins[k:k+1], flake.Symptoms), pl.platformBeside(twins, p.Platform))
		return
	}
	e := pl.newEntry(p, id)
	e.Symptoms = withSymptoms(pl.added[id].Symptoms, flake.Symptoms)
	if len(twins) > 0 {
		e.Platforms = []string{pl.platformBeside(twins, p.Platform)}
	}
	pl.added[id] = e
}

func (l listing) newEntry(p Policy, id result.TestID) entry.Entry {
	e := entry.Entry{TestID: id, Flags: p.flags, Added: p.today()}
	if days := l.doc.Settings.ExpireAfter; days > 0 {
		e.Expires = e.Added.AddDate(0, 0, days)
	}
	return e
}

// platformBeside names a platform by its system alone, unless the entries
// already tell that system's architectures apart.
func (l listing) platformBeside(entries []int, platform string) string {
	system, _, _ := strings.Cut(platform, "/")
	for _, i := range entries {
		if slices.ContainsFunc(l.doc.Entries[i].Platforms, func(listed string) bool { return entry.Within(listed, system) }) {
			return platform
		}
	}
	return system
}

func (pl plan) amend(i int, symptoms []string, platform string) {
	e, again := pl.amended[i]
	if !again {
		e = pl.doc.Entries[i]
	}
	e.Symptoms = withSymptoms(e.Symptoms, symptoms)
	if platform != "" && !slices.Contains(e.Platforms, platform) {
		e.Platforms = append(slices.Clone(e.Platforms), platform)
	}
	if !yamlfile.Same(e, pl.doc.Entries[i]) {
		pl.amended[i] = e
	}
}

func withSymptoms(known, more []string) []string {
	for _, seen := range more {
		if learned := symptom.Learn(known, seen); len(learned) <= max(maxSymptoms, len(known)) {
			known = learned
		}
	}
	return known
}

// apply returns the file as the plan leaves it.
func (pl plan) apply() (*yamlfile.Doc, error) {
	doc, err := pl.doc.Update(pl.amended)
	if err != nil {
		return nil, err
	}
	return doc.Insert(slices.Collect(maps.Values(pl.added))...)
}

// yaml returns the plan's entries, for a person to paste.
func (pl plan) yaml() string {
	var texts []string
	for _, e := range pl.added {
		texts = append(texts, yamlfile.Format(e))
	}
	for _, e := range pl.amended {
		texts = append(texts, "  # in place of the present entry:\n"+yamlfile.Format(e))
	}
	slices.Sort(texts)
	return strings.Join(texts, "")
}
