package cli

import (
	"errors"
	"flag"
	"io/fs"
	"os"

	"github.com/gotestq/gotestq/quarantine"
)

// storeFlags say where the quarantine file and the history are.
type storeFlags struct{ file, history string }

func defineStoreFlags(flags *flag.FlagSet) *storeFlags {
	s := defineFileFlag(flags)
	flags.StringVar(&s.history, "history", "", "keep past runs in `DIR` (default: $GOTESTQ_HISTORY, else your cache directory)")
	return s
}

// defineFileFlag is for the commands that have no use for the history.
func defineFileFlag(flags *flag.FlagSet) *storeFlags {
	s := new(storeFlags)
	flags.StringVar(&s.file, "quarantine", "", "use `FILE` and not the nearest .quarantine.yaml")
	return s
}

// load reads the file for the working directory dir.
func (s *storeFlags) load(dir string) (*quarantine.File, *quarantine.History, error) {
	file, err := quarantine.Load(dir, s.file)
	if err != nil {
		return nil, nil, usagef("%v", err)
	}
	return file, quarantine.OpenHistory(s.history, file), nil
}

// open is load for a command that has no console to show the file's warnings.
func (s *storeFlags) open(dir string) (*quarantine.File, *quarantine.History, error) {
	file, history, err := s.load(dir)
	if err == nil {
		c := &call{stderr: os.Stderr}
		c.warnAll(file.Warnings())
		file.Waiting = func(message string) { c.warn("%s", message) }
	}
	return file, history, err
}

// openExisting is for the commands that would find nothing amiss in an empty
// file, and so would pass for ever on a mistyped name.
func (s *storeFlags) openExisting(dir string) (*quarantine.File, *quarantine.History, error) {
	if _, err := os.Stat(s.file); s.file != "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil, usagef("--quarantine=%s: there is no such file; correct the name, or make an empty file", s.file)
	}
	return s.open(dir)
}
