package investigate

import (
	"slices"
	"testing"

	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
)

func TestOnlyHarmlessFlagsComeFromTheHistory(t *testing.T) {
	typed := goargs.Line{}.With("tags", "mine")
	recorded := []string{
		"-exec=sh", "-toolexec=sh", "-ldflags=-X=a.b=c", "-overlay=o.json", "-o=out", "-run=Nothing", "./other", "-args", "-count", "",
		"-race", "-tags=theirs", "-shuffle=7",
	}
	want := []string{"test", "-json", "-tags=mine", "-race", "-shuffle=7"}
	if got := withRecorded(typed, recorded).JSONArgs(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
