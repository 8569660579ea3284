package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/gotestq/gotestq/quarantine"
)

// outputFile is a file that a flag asks for.
type outputFile struct{ flag, path string }

// checkOutputNames refuses to write over the user's own files. A forgotten
// value is enough for that, as in "--html cart_test.go".
func checkOutputNames(files []outputFile, listed *quarantine.File) error {
	for i, f := range files {
		name := filepath.Base(f.path)
		switch {
		case name == "...", strings.HasPrefix(f.path, "-"):
			return usagef("--%s needs a file name, and took %s for one; write --%[1]s=FILE", f.flag, f.path)
		case strings.HasSuffix(name, ".go"), slices.Contains([]string{"go.mod", "go.sum", "go.work", ".quarantine.yaml"}, name),
			listed != nil && sameFile(f.path, listed.Name()):
			return usagef("--%s would write over %s; name another file", f.flag, f.path)
		}
		for _, earlier := range files[:i] {
			if sameFile(f.path, earlier.path) && !f.isStream() {
				return usagef("--%s and --%s both name %s; give each its own file", earlier.flag, f.flag, f.path)
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// isStream reports whether the path is a pipe or a device, such as /dev/stdout,
// which must be neither emptied nor removed.
func (f outputFile) isStream() bool {
	info, err := os.Stat(f.path)
	return err == nil && !info.IsDir() && (!info.Mode().IsRegular() || standardStream(info) != nil)
}

func standardStream(info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// reserve finds out whether the file can be written. It leaves none behind, so
// that a run that is killed cannot be taken for the green one before it.
func (f outputFile) reserve() error {
	if f.isStream() {
		return nil
	}
	err := f.write(func(io.Writer) error { return nil })
	if err == nil {
		f.remove()
	}
	return err
}

// remove spares a link, which the user put there.
func (f outputFile) remove() {
	if info, err := os.Lstat(f.path); err == nil && info.Mode().IsRegular() && !f.isStream() {
		_ = os.Remove(f.path)
	}
}

// write makes the file and its directories. The content goes to a draft first,
// so that a kill leaves no half of it under the file's name.
func (f outputFile) write(content func(io.Writer) error) error {
	if info, err := os.Stat(f.path); err == nil && standardStream(info) != nil {
		return f.explain(content(standardStream(info)))
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return f.explain(err)
	}
	target, _ := filepath.EvalSymlinks(f.path) // a rename would replace the link itself
	target = cmp.Or(target, f.path)
	old, _ := os.Lstat(target)
	if old == nil || old.Mode().IsRegular() {
		draft := target + ".gotestq~"
		defer os.Remove(draft)
		err := writeFile(draft, content)
		if err == nil {
			err = robustio.Rename(draft, target)
		}
		if err == nil || old == nil {
			return f.explain(err)
		}
	}
	// A pipe, a device, or a file mounted into a container cannot be replaced.
	err := writeFile(f.path, content)
	if err != nil {
		f.remove()
	}
	return f.explain(err)
}

func writeFile(path string, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(content(buffered), buffered.Flush(), file.Close())
}

func (f outputFile) explain(err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%s: %w", failed.Path, failed.Err)
	}
	return fmt.Errorf("cannot write --%s=%s: %w; name a file that can be written", f.flag, f.path, err)
}
