package cli

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

var versionCommand = &command{
	name:    "version",
	summary: "print gotestq's version",
	about: `Prints the version, and the Go and platform that gotestq was built with. The
version is the commit's tag, or a pseudo-version with its date and hash. It is
"devel" if go recorded none, as under -buildvcs=false or a replace directive.

Example:
  gotestq version`,
	define: func(*flag.FlagSet) action {
		return func(_ context.Context, c *call) error {
			version := "devel"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Replace == nil && len(info.Main.Version) > 0 && info.Main.Version[0] == 'v' {
				version = info.Main.Version
			}
			_, err := fmt.Fprintf(c.stdout, "gotestq %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}
	},
}
