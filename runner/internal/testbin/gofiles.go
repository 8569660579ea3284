package testbin

import (
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gotestq/gotestq/runner/internal/gotext"
)

// indexGoFiles finds the user's Go files by their names, which is all that go test prints
// of a helper's. It reads the tree only when it is first asked.
func indexGoFiles(root string) func(name string) []string {
	index := sync.OnceValue(func() map[string][]string {
		files := map[string][]string{}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			name := entry.Name()
			if entry.IsDir() && path != root && holdsNoOwnCode(name) {
				return fs.SkipDir
			}
			if strings.HasSuffix(name, ".go") && !gotext.IsTestFile(name) {
				files[name] = append(files[name], path)
			}
			return nil
		})
		return files
	})
	return func(name string) []string { return index()[name] }
}

func holdsNoOwnCode(dir string) bool {
	switch dir {
	case "vendor", "node_modules", "testdata":
		return true
	}
	inModuleCache := strings.Contains(dir, "@v")
	return inModuleCache || strings.HasPrefix(dir, ".")
}
