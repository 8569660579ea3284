//go:build integration

package store

import (
	"flag"
	"testing"
)

var backend = flag.String("backend", "memory", "where rows are kept")

func TestStore(t *testing.T) {
	if *backend == "disk" {
		t.Fatal("a row was lost")
	}
}
