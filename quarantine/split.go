package quarantine

import (
	"slices"

	"github.com/gotestq/gotestq/quarantine/internal/entry"
	"github.com/gotestq/gotestq/runner/result"
)

// splitMark is among a recorded run's flags if a listed test ran in a part of its
// package. Its pass there may only be for want of the neighbour that makes it fail,
// and so is no evidence that the failure is gone.
const splitMark = "--split"

func (l listing) splitsListed(run *result.Run) bool {
	split := map[string]bool{}
	if run.Shard != nil {
		for _, part := range run.Shard.Parts {
			split[part.Package] = true
		}
	}
	for _, pkg := range run.Packages {
		firsts := slices.DeleteFunc(slices.Clone(pkg.Processes), func(p result.Process) bool { return p.Kind != result.KindFirst })
		split[pkg.Path] = split[pkg.Path] || len(firsts) > 1
	}
	return slices.ContainsFunc(l.doc.Entries, func(e entry.Entry) bool { return split[e.Package] })
}
