// Package repo finds out about the repository around a folder: its root and
// its modules from the file system alone, and its remote and authors from git.
package repo

import (
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

// Root returns the root of the repository around the absolute folder dir, else
// of its module, else dir.
func Root(dir string) string {
	for _, marker := range []string{".git", "go.mod"} {
		if root, ok := Above(dir, "", marker); ok {
			return root
		}
	}
	return dir
}

// Above returns the nearest folder, from dir up to top, that holds name. An
// empty top sets no bound.
func Above(dir, top, name string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if dir == top || parent == dir {
			return "", false
		}
		dir = parent
	}
}

// ImportPath returns the import path that a package in the absolute folder dir
// has or would have, or "" outside any module.
func ImportPath(dir string) string {
	root, ok := Above(dir, "", "go.mod")
	if !ok {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	below, _ := filepath.Rel(root, dir)
	switch module := modfile.ModulePath(data); module {
	case "":
		return ""
	case "std":
		return filepath.ToSlash(below)
	default:
		return path.Join(module, filepath.ToSlash(below))
	}
}
