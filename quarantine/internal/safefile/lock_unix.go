//go:build unix && !aix && !solaris

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// lockPatience ends the wait for a lock that may never be given up, such as
// that of a script which runs gotestq under flock.
const lockPatience = 30 * time.Second

// lock locks the folder itself. That needs no file, and all writers agree on
// it whatever their user, environment or container.
func lock(dir string) (unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { folder.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) { // as on NFS
			folder.Close()
			return lockByFile(dir)
		}
	}
	folder.Close()
	return nil, errors.New("another program keeps its folder locked")
}

// keepOwner keeps root in a container from taking over the user's file.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
