package report

import (
	"strings"
	"testing"
)

func TestPercentNeverRoundsToAllOrNothing(t *testing.T) {
	for rate, want := range map[float64]string{0: "0%", 1: "100%", 0.25: "25%", 0.0495: "5%", 0.078: "7.8%", 0.00018: "0.018%", 0.9996: "99.96%"} {
		if got := percent(rate); got != want {
			t.Errorf("%v: got %s, want %s", rate, got, want)
		}
	}
}

func TestIndentedTextStaysText(t *testing.T) {
	var out strings.Builder
	writeIndented(&out, "  ", "\t::error::x\n\x1b[2Jgone")
	if want := "      : :error::x\n  \\x1b[2Jgone\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
