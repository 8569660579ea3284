//go:build !unix || aix || solaris

package safefile

import (
	"io/fs"
	"os"
)

func lock(dir string) (unlock func(), err error) { return lockByFile(dir) }

func keepOwner(*os.File, fs.FileInfo) {}
