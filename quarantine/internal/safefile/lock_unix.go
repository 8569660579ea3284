//go:build unix && !aix && !solaris

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// lockTimeout ends the wait for a lock that may never be given up, such as
// that of a script which runs gotestq under flock.
const lockTimeout = 30 * time.Second

// lock locks the directory itself. That needs no file, and all writers agree on
// it whatever their user, environment or container.
func lock(dir string) (unlock func(), err error) {
	directory, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(lockTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if err = syscall.Flock(int(directory.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { directory.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) { // as on NFS
			directory.Close()
			return lockByFile(dir)
		}
	}
	directory.Close()
	return nil, errors.New("another program keeps its directory locked")
}

// keepOwner keeps root in a container from taking over the user's file.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
