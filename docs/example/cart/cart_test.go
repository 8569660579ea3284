package cart

import (
	"os"
	"testing"
)

func TestTotal(t *testing.T) {
	if total := 2*15 + 12; total != 42 {
		t.Fatalf("total is %d, want 42", total)
	}
}

func TestCheckout(t *testing.T) {
	t.Run("by card", func(t *testing.T) {
		// A real flake fails by chance. This one fails in every first pass.
		if os.Getenv("GOTESTQ_ATTEMPT") == "1" {
			t.Fatal("no reply after 2s")
		}
	})
}
