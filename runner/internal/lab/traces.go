package lab

import (
	"fmt"
	"strings"
)

// Traces says in a sentence how the package's folder has changed since the lab
// was set up, or is empty if it has not. Nothing is put back: the user may have
// been at work there, and a file does not say who wrote it.
func (l *Lab) Traces() string {
	changes := l.folder.Changes()
	var parts []string
	add := func(kind string, paths []string) {
		if len(paths) > 0 {
			parts = append(parts, kind+": "+l.someFiles(paths))
		}
	}
	add("new", changes.New)
	add("changed", changes.Changed)
	add("gone", changes.Gone)
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("The package's folder changed while the tests ran (%s). Later runs saw that. "+
		"Nothing was put back, since the change may be yours; if it is a test's, undo it and use t.TempDir.", strings.Join(parts, "; "))
}

func (l *Lab) someFiles(paths []string) string {
	const most = 10
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, l.FileName(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-most)
	}
	return strings.Join(names, ", ")
}
