package safefile

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// lockByFile stands in where a directory itself cannot be locked. The lock file is
// in the user's cache, since jobs often have a temp directory each.
func lockByFile(dir string) (unlock func(), err error) {
	base, err := os.UserCacheDir()
	if err != nil {
		base = os.TempDir()
	}
	locks := filepath.Join(base, "gotestq", "locks")
	if err := os.MkdirAll(locks, 0o777); err != nil {
		return nil, err
	}
	name := sha256.Sum256([]byte(strings.ToLower(dir)))
	return lockedfile.MutexAt(filepath.Join(locks, fmt.Sprintf("%x", name[:8]))).Lock()
}
