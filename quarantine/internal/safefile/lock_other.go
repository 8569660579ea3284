//go:build !unix || aix || solaris

package safefile

import (
	"io/fs"
	"os"
)

func lock(path string) (unlock func(), err error) { return lockInCache(path) }

func keepOwner(*os.File, fs.FileInfo) {}
