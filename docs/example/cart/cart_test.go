package cart

import (
	"errors"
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
		if err := charge(); err != nil {
			t.Fatal(err)
		}
	})
}

// A real flake fails by chance. This one fails in every first pass.
func charge() error {
	if os.Getenv("GOTESTQ_ATTEMPT") == "1" {
		return errors.New("no reply after 2s")
	}
	return nil
}
