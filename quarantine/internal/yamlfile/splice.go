package yamlfile

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gotestq/gotestq/quarantine/internal/entry"
)

// patch replaces the text from start up to end.
type patch struct {
	start, end int
	text       string
	lines      bool // text is whole lines
}

func insertAt(offset int, text string) patch { return patch{start: offset, end: offset, text: text} }

// linesBefore inserts whole lines before line n.
func (s *source) linesBefore(n int, text string) patch {
	return patch{start: s.lineStart(n), end: s.lineStart(n), text: text, lines: true}
}

// splice applies the patches and reads the outcome back. YAML has more forms
// than any splicer foresees, so an edit counts only if the file then means
// exactly what was wanted.
func (d *Doc) splice(patches []patch, want []entry.Entry) (*Doc, error) {
	if len(patches) == 0 {
		return d, nil
	}
	slices.SortStableFunc(patches, func(a, b patch) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	refusal := faultf(min(d.lineAt(max(patches[0].start, 0)), max(d.lineCount(), 1)),
		"the file cannot be changed here without changing something else, such as an anchor that is used elsewhere; edit it by hand")
	var text strings.Builder
	done := 0
	for _, p := range patches {
		if p.start < done || p.end < p.start || p.end > len(d.text) {
			return nil, refusal
		}
		text.WriteString(d.text[done:p.start])
		if so := text.String(); p.lines && so != "" && strings.TrimRight(so, lineBreaks) == so {
			text.WriteString(d.eol)
		}
		text.WriteString(p.text)
		done = p.end
	}
	data := d.encode(text.String() + d.text[done:])
	next, err := Parse(data, d.resolve)
	if len(data) > MaxSize {
		return nil, err
	}
	if err != nil || !slices.EqualFunc(next.Entries, want, Same) || !reflect.DeepEqual(next.Settings, d.Settings) || foreignText(next.root) != foreignText(d.root) {
		return nil, refusal
	}
	return next, nil
}

// styleIn returns the style for values inside a mapping or a list.
func (d *Doc) styleIn(collection *yaml.Node) style {
	switch {
	case isFlow(d.root):
		return inJSON
	case isFlow(collection):
		return inFlow
	}
	return inBlock
}

// addToFlow adds items at the end of a bracketed mapping or list.
func (d *Doc) addToFlow(collection *yaml.Node, items string) patch {
	if len(collection.Content) == 0 {
		return insertAt(d.content(collection)+1, items)
	}
	return insertAt(d.end(collection.Content[len(collection.Content)-1], inFlow), ", "+items)
}
