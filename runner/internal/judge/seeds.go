package judge

import (
	"slices"
	"strings"
)

func seedName(seed string) string {
	name, _, _ := strings.Cut(seed, "=")
	return name
}

// mergeSeeds returns both lists in one. Where they disagree, more wins.
func mergeSeeds(seeds, more []string) []string {
	if len(more) == 0 {
		return seeds
	}
	kept := slices.DeleteFunc(slices.Clone(seeds), func(seed string) bool {
		return slices.ContainsFunc(more, func(other string) bool { return seedName(other) == seedName(seed) })
	})
	return append(kept, more...)
}

func seedsAgree(a, b []string) bool {
	merged := mergeSeeds(a, b)
	return !slices.ContainsFunc(a, func(seed string) bool { return !slices.Contains(merged, seed) })
}

// isVariable tells NAME_SEED=1 from a library's flag, which is surely a seed.
func isVariable(seed string) bool { return !strings.HasPrefix(seed, "-") }
