package yamlfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestHashInAValue(t *testing.T) {
	const refused, warned = "would excuse any failure", "[4: YAML takes \"#12"
	for keys, want := range map[string]string{
		"test: T\n  symptoms:\n    - #12 timed out":       "5: YAML takes this symptom",
		"test: T\n  symptoms:\n  - #twelve":               refused,
		"test: T\n  symptoms: #12 timed out":              refused,
		"test: T\n  symptoms: [ #12 timed out\n    ]":     refused,
		"test: T\n  symptoms:\n    - # 12 timed out":      "[5: this item is only a comment",
		"test: T\n  symptoms:\n  - late\n  - #12 is lost": "[6: YAML takes \"#12",
		"test: T\n  symptoms: order #12 timed out":        warned,
		"test: T\n  symptoms:\n  - a.go: order #12":       "[5: YAML takes \"#12",
		"test: T\n  symptoms:\n  - a.go: #12 failed":      "[5: YAML takes \"#12",
		"owner: a\n  test: T/case #12":                    warned,
		"test: T/a#01 # see #12\n  symptoms: # none yet":  "[] <nil>",
		"test: T\n  symptoms: #12\n  - \"#12 late\" #13":  "[] <nil>",
	} {
		doc, err := Parse([]byte("tests:\n- package: m\n  "+keys+"\n"), nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(doc.Warnings, err)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", keys, got, want)
		}
	}
}
