package api

import (
	"os"
	"testing"
)

func TestUpload(t *testing.T) {
	// Like the cart's flake, but with an entry in .quarantine.yaml already.
	if os.Getenv("GOTESTQ_ATTEMPT") == "1" {
		t.Fatal("connection reset")
	}
}
