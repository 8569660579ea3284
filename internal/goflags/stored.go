package goflags

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Stored is the flags that are kept with a run, an entry or a failure. Files and the
// public API have them as words, such as -race -tags=db -args -backend=disk.
//
// Other people write those files. So stored flags reach a process only through
// [Line.WithStored], which takes none that could do harm.
//
// No method changes the Stored that it is called on.
type Stored struct {
	// Go are go test's flags, in order. Of two with one name, the last counts.
	Go []Flag
	// Own are the words behind -args. Only the test binary can tell which of them
	// are flags and which are values.
	Own []string
	// Unknown are the words before -args that go test would not take for its flags.
	Unknown []string
}

// ReadStored takes stored words apart. It refuses nothing, since a record has to
// open whatever wrote it; see [Stored.Check]. For what a person typed, see [ParseEntry].
func ReadStored(words []string) Stored {
	var s Stored
	for len(words) > 0 {
		word := words[0]
		words = words[1:]

		t, _ := readToken(word)
		switch {
		case t.Name == "args":
			s.Own = slices.Clone(words)
			return s
		case t.isKnown() && t.hasValue:
			s.Go = append(s.Go, t.Flag)
		case t.isKnown() && len(words) > 0:
			s.Go = append(s.Go, Flag{Name: t.Name, Value: words[0]})
			words = words[1:]
		default:
			s.Unknown = append(s.Unknown, word)
		}
	}
	return s
}

// Words returns the flags as they are stored, or nil if there are none.
func (s Stored) Words() []string {
	var words []string
	words = append(words, s.Unknown...)
	for _, f := range s.Go {
		words = append(words, f.String())
	}
	if len(s.Own) > 0 {
		words = append(words, "-args")
		words = append(words, s.Own...)
	}
	return words
}

// Equal reports whether both have the same flags in the same order.
func (s Stored) Equal(other Stored) bool {
	return slices.Equal(s.Words(), other.Words())
}

// Value returns the value in force for one of go's flags, or "".
func (s Stored) Value(name string) string {
	return Line{Flags: s.Go}.Value(name)
}

// On reports whether one of go's switches is on.
func (s Stored) On(name string) bool {
	return Line{Flags: s.Go}.On(name)
}

// Shuffled reports whether the tests run in a shuffled order.
func (s Stored) Shuffled() bool {
	return Line{Flags: s.Go}.Shuffled()
}

// Without returns s without the named flags of go's.
func (s Stored) Without(names ...string) Stored {
	s.Go = Line{Flags: s.Go}.Without(names...).Flags
	return s
}

// Only returns the named flags of go's, and all of the test binary's own.
func (s Stored) Only(names ...string) Stored {
	only := Stored{Own: s.Own}
	for _, f := range s.Go {
		if slices.Contains(names, f.Name) {
			only.Go = append(only.Go, f)
		}
	}
	return only
}

// WithoutShuffleSeed returns s with -shuffle=on in place of a seed, so that runs
// which differ in nothing else are equal.
func (s Stored) WithoutShuffleSeed() Stored {
	s.Go = slices.Clone(s.Go)
	for i, f := range s.Go {
		if f.Name == "shuffle" && f.Value != "off" {
			s.Go[i].Value = "on"
		}
	}
	return s
}

// Merge returns s with the flags of over in place of its own of the same name. The
// test binary's flags go as a whole, since only it can take them apart.
func (s Stored) Merge(over Stored) Stored {
	for _, f := range over.Go {
		if !slices.Contains(s.Go, f) {
			s.Go = Line{Flags: s.Go}.With(f.Name, f.Value).Flags
		}
	}
	if len(over.Own) > 0 {
		s.Own = over.Own
	}
	return s
}

// Satisfies reports whether a run with these flags had all that a failure needed, so
// that it had its chance to fail in the same way.
func (s Stored) Satisfies(needed Stored) bool {
	// Other flags add to a run, but -short takes away.
	if s.On("short") && !needed.On("short") {
		return false
	}
	return containsAll(s.effects(), needed.effects()) && containsAll(s.Own, needed.Own)
}

// effects spells go's flags so that those with the same effect on a test are equal,
// and leaves out those with none.
func (s Stored) effects() []Flag {
	var effects []Flag
	for _, f := range s.WithoutShuffleSeed().inForce() {
		switch {
		case f.Name == "timeout":
		case f.Name == "count" && f.Value == "1":
		case f.Name == "shuffle" && f.Value == "off":
		case f.Name == "tags":
			for _, tag := range splitList(f.Value) {
				effects = append(effects, Flag{Name: f.Name, Value: tag})
			}
		case traits[f.Name].has(isSwitch):
			effects = append(effects, Flag{Name: f.Name, Value: "true"})
		default:
			effects = append(effects, f)
		}
	}
	return effects
}

// inForce returns the last of go's flags of each name, unless it is empty or off.
func (s Stored) inForce() []Flag {
	var line Line
	for _, f := range s.Go {
		line = line.With(f.Name, f.Value)
	}
	return slices.DeleteFunc(line.Flags, func(f Flag) bool {
		if traits[f.Name].has(isSwitch) {
			return !line.On(f.Name)
		}
		return f.Value == ""
	})
}

func containsAll[T comparable](have, want []T) bool {
	for _, item := range want {
		if !slices.Contains(have, item) {
			return false
		}
	}
	return true
}

// splitList splits a value such as that of -tags or -cpu.
func splitList(value string) []string {
	return strings.Fields(strings.ReplaceAll(value, ",", " "))
}

var switchValue = regexp.MustCompile(`^(?i:[01tf]|true|false)$`)

// goTakes has the values that go takes for some flags. Experiments take these flags
// over, so go never gets to refuse a bad value.
var goTakes = map[string]*regexp.Regexp{
	"count":    regexp.MustCompile(`^\d+$`),
	"cpu":      regexp.MustCompile(`^(?: *0*[1-9]\d* *|,)*$`),
	"parallel": regexp.MustCompile(`^0*[1-9]\d*$`),
	"race":     switchValue,
	"short":    switchValue,
	"shuffle":  regexp.MustCompile(`^(?:on|off|-?\d+)$`),
}

// Check returns an error, with its remedy, for flags that go test would refuse.
func (s Stored) Check() error {
	if len(s.Unknown) > 0 {
		word := s.Unknown[0]
		if t, _ := readToken(word); t.isKnown() {
			return fmt.Errorf(`%s needs a value; correct the entry, and see "go help testflag"`, word)
		}
		const remedy = `correct the entry, or put it after "-args" if it is the test's own`
		return fmt.Errorf("%s is not a flag of go test; %s", word, remedy)
	}
	for _, f := range s.Go {
		if form := goTakes[f.Name]; form != nil && !form.MatchString(f.Value) {
			return fmt.Errorf(`go test refuses %s; correct the entry, and see "go help testflag"`, f)
		}
	}
	return nil
}

// WithStored returns the line with the stored flags that the user has not set. Of go's
// flags it takes only those that can do no harm: not -exec, say. Of the test
// binary's it leaves out those of package testing, which write files and select tests.
// The error is that of [Stored.Check].
func (l Line) WithStored(s Stored) (Line, error) {
	if err := s.Check(); err != nil {
		return l, err
	}
	typed := l
	for _, f := range s.Go {
		if _, isSet := typed.Lookup(f.Name); !isSet && traits[f.Name].has(Condition) {
			l = l.With(f.Name, f.Value)
		}
	}
	l.Binary = slices.Concat(ownBeside(typed.Binary, s.Own), typed.Binary)
	return l, nil
}

// ownBeside returns the stored flags of the test binary, with their values, that are
// neither typed nor package testing's.
func ownBeside(typed, stored []string) []string {
	var typedNames []string
	for _, word := range typed {
		typedNames = append(typedNames, FlagName(word))
	}
	var kept []string
	keep := true // a value goes the way of the flag before it
	for _, word := range stored {
		if name := FlagName(word); name != "" && !isNumber(word) {
			keep = !isTestingFlag(word) && !slices.Contains(typedNames, name)
		}
		if keep {
			kept = append(kept, word)
		}
	}
	return kept
}

func isNumber(word string) bool {
	_, err := strconv.ParseFloat(word, 64)
	return err == nil
}

func isTestingFlag(word string) bool {
	return strings.HasPrefix(FlagName(word), "test.")
}
