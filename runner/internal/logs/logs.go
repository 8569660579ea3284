// Package logs keeps the whole output of tests that print more than a report holds.
package logs

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/stream"
)

// Logs can be huge, so one run writes few, and they do not stay long.
const (
	maxPerRun = 20
	maxKept   = 60
	maxBytes  = 1 << 30
	maxAge    = 3 * 24 * time.Hour
)

// Store is the logs of one run, in the user's cache folder.
type Store struct{ made atomic.Int32 }

// New opens a log, or returns nil if it cannot.
func (s *Store) New() stream.Log {
	cache, err := os.UserCacheDir()
	if err != nil || s.made.Load() >= maxPerRun {
		return nil
	}
	dir := filepath.Join(cache, "gotestq", "logs")
	_ = os.MkdirAll(dir, 0o700) // CreateTemp will tell
	file, err := os.CreateTemp(dir, time.Now().UTC().Format("20060102-150405-")+"*.log")
	if err != nil {
		return nil
	}
	s.made.Add(1)
	return &log{bufio.NewWriterSize(file, 64<<10), file, s}
}

type log struct {
	*bufio.Writer
	file  *os.File
	store *Store
}

func (l *log) Keep() string {
	if errors.Join(l.Flush(), l.file.Close()) != nil {
		l.Discard()
		return ""
	}
	prune(filepath.Dir(l.file.Name()), int(l.store.made.Load()))
	return l.file.Name()
}

func (l *log) Discard() {
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
	l.store.made.Add(-1)
}

// prune spares the newest few, which the present run is about to point to.
func prune(dir string, spared int) {
	entries, _ := os.ReadDir(dir)
	slices.Reverse(entries) // the names begin with the time
	var bytes int64
	for i, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		bytes += info.Size()
		if i >= spared && (i >= maxKept || bytes > maxBytes || time.Since(info.ModTime()) > maxAge) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
