package price

import "testing"

var currency = "EUR"

func TestDollars(t *testing.T) { currency = "USD" }

func TestFormat(t *testing.T) {
	if currency != "EUR" {
		t.Fatalf("got 5.00 %s, want 5.00 EUR", currency)
	}
}
