package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/machine/fresh"
)

// paths gives one name to each folder that differs between attempts and
// between machines, so that a symptom does not.
func (s *Suite) paths(folders *fresh.Folders) *strings.Replacer {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	config, _ := os.UserConfigDir()
	names := [][2]string{
		{s.Root, "."}, {os.TempDir(), "/tmp"}, {os.Getenv("GOTMPDIR"), "/tmp"},
		{home, "~"}, {cache, "~/.cache"}, {config, "~/.config"},
	}
	if f := folders; f != nil {
		names = append(names, [][2]string{{f.Temp, "/tmp"}, {f.Home, "~"}, {f.Cache, "~/.cache"}, {f.Config, "~/.config"}}...)
	}
	slices.SortStableFunc(names, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var pairs []string
	for _, name := range names {
		if folder := filepath.Clean(name[0]); len(folder) > len(`C:\`) {
			pairs = append(pairs, folder+string(filepath.Separator), name[1]+"/")
		}
	}
	return strings.NewReplacer(pairs...)
}
