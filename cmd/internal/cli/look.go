package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

// terminalLook says whether w may get colour, and how wide a progress line it
// may get: 0 for none.
func terminalLook(w io.Writer) (color bool, width int) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" || !enableEscapes(file) {
		return false, 0
	}
	color = os.Getenv("NO_COLOR") == ""
	// Some CI systems give a job a terminal, and keep each redrawing in its log.
	if ci := os.Getenv("CI"); ci != "" && ci != "false" {
		return color, 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return color, width
	}
	return color, 80
}
