package secret

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/gotestq/gotestq/runner/result"
)

var secrets = result.FindSecrets([]string{"DB_PASSWORD=postgres", "A_TOKEN=long-and-secret", "B_TOKEN=broken"})

func sample(long, short, other string) *result.Package {
	return &result.Package{
		Path:  "shop/postgres",
		Plain: []result.Plain{{Name: "TestA"}, {Name: "TestA/postgres/" + long, Output: short}},
		Notable: []result.Test{{
			TestID:   result.TestID{Package: "shop/postgres", Test: "TestB/" + long},
			Verdict:  result.Broken,
			Symptoms: []string{"fine", short + " refused"},
			Attempts: []result.Attempt{{Output: long}},
			Repro:    "go test ./postgres -args -key=" + other,
		}},
	}
}

func TestMaskReachesEveryStringAndSparesNames(t *testing.T) {
	original := sample("long-and-secret", "postgres", "broken")
	if got, want := Mask(secrets, original), sample("***", "***", "***"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if !reflect.DeepEqual(original, sample("long-and-secret", "postgres", "broken")) {
		t.Errorf("the original was changed: %+v", original)
	}
}

func TestMaskEntersMapsAndInterfaces(t *testing.T) {
	got := Mask(secrets, map[string][]any{"postgres": {"postgres", 1, nil, (*string)(nil)}, "b": nil})
	if text := fmt.Sprint(got); text != "map[b:[] postgres:[*** 1 <nil> <nil>]]" {
		t.Errorf("got %s", text)
	}
}

func TestMaskSharesWhatHasNoSecret(t *testing.T) {
	if clean := sample("a", "b", "c"); Mask(secrets, clean) != clean {
		t.Error("a value without secrets was copied")
	}
}

func BenchmarkMillionResults(b *testing.B) {
	pkg := &result.Package{Plain: make([]result.Plain, 1_000_000)}
	for i := range pkg.Plain {
		pkg.Plain[i] = result.Plain{Name: fmt.Sprint("TestTable/case_", i), Elapsed: 0.1}
	}
	for b.Loop() {
		Mask(secrets, pkg)
	}
}
