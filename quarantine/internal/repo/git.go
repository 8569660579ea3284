package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// gitPatience bounds one git command: an owner is not worth a stalled job.
const gitPatience = 10 * time.Second

// ErrNoGit means that there is no git program to ask.
var ErrNoGit = errors.New("git is not on PATH")

func git(ctx context.Context, root string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = root
	// Blame in a partial clone would otherwise go to the network.
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", ErrNoGit
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		reason, _, _ := strings.Cut(strings.TrimPrefix(string(failed.Stderr), "fatal: "), "\n")
		return "", fmt.Errorf("git says %q", reason)
	}
	return string(out), err
}

// HasHistory reports whether blame can be trusted. In a shallow clone it gives
// every old line to the author of the first commit that was fetched.
func HasHistory(ctx context.Context, root string) bool {
	out, err := git(ctx, root, "rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(out) == "false"
}

// LastAuthor returns the e-mail address of whoever last changed the lines from
// first to last of a file, or "".
func LastAuthor(ctx context.Context, root, file string, first, last int) string {
	out, _ := git(ctx, root, "blame", "--porcelain", "-w", fmt.Sprintf("-L%d,%d", first, max(first, last)), "--", file)
	var author, latestAuthor string
	var latest int64
	for line := range strings.Lines(out) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " "); key {
		case "author-mail":
			author = strings.Trim(value, "<>")
		case "author-time":
			if when, _ := strconv.ParseInt(value, 10, 64); when >= latest && author != "not.committed.yet" {
				latest, latestAuthor = when, author
			}
		}
	}
	return latestAuthor
}
