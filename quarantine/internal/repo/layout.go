// Package repo finds out about the repository around a directory: its root and
// its modules from the file system alone, and its remote and authors from git.
package repo

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Root returns the root of the repository around the absolute directory dir, else
// of its module, else dir.
func Root(dir string) string {
	for _, marker := range []string{".git", "go.mod"} {
		if root, ok := Above(dir, "", marker); ok {
			return root
		}
	}
	return dir
}

// Above returns the nearest directory, from dir up to top, that holds name. An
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

// ImportPath returns the import path that a package in the absolute directory dir
// has or would have, or "" outside any module.
func ImportPath(dir string) string {
	root, ok := Above(dir, "", "go.mod")
	if !ok {
		return ""
	}
	below, _ := filepath.Rel(root, dir)
	switch module := modulePath(root); module {
	case "":
		return ""
	case "std":
		return filepath.ToSlash(below)
	default:
		return path.Join(module, filepath.ToSlash(below))
	}
}

func modulePath(dir string) string {
	data, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return modfile.ModulePath(data)
}

// Modules returns the directory of each module below root, by the module's path.
// Of two with one path it takes the one around dir, else the shallower.
func Modules(root, dir string) map[string]string {
	var directories []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(found string, entry fs.DirEntry, err error) error {
		switch name := path.Base(found); {
		case err != nil: // an unreadable directory holds nothing that go could test
		case entry.IsDir() && found != "." && (strings.HasPrefix(name, ".") || name == "vendor" || name == "node_modules"):
			return fs.SkipDir
		case name == "go.mod":
			directories = append(directories, filepath.Join(root, path.Dir(found)))
		}
		return nil
	})
	slices.SortFunc(directories, func(a, b string) int { return len(b) - len(a) })
	if dir, err := filepath.Abs(dir); err == nil {
		if own, ok := Above(dir, "", "go.mod"); ok {
			directories = append(directories, own)
		}
	}
	modules := map[string]string{}
	for _, directory := range directories {
		modules[modulePath(directory)] = directory
	}
	delete(modules, "")
	return modules
}
