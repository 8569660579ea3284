package history

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"strconv"
	"strings"
)

// format is a kind of file, with the newest version that can be read. A file's
// first line is "NAME VERSION CHECKSUM".
type format struct {
	name   string
	newest int
}

var (
	recordFormat = format{"gotestq-history", 2}
	volumeFormat = format{"gotestq-volume", 1}

	errDamaged = errors.New("damaged")
	errNewer   = errors.New("from a newer gotestq")
)

func seal(f format, version int, body string) []byte {
	return fmt.Appendf(nil, "%s %d %08x\n%s", f.name, version, crc32.ChecksumIEEE([]byte(body)), body)
}

// unseal returns a file's body, if it is whole.
func unseal(f format, data []byte) (string, error) {
	head, body, _ := bytes.Cut(data, []byte("\n"))
	words := strings.Fields(string(head[:min(len(head), 100)]))
	if len(words) < 3 || words[0] != f.name {
		return "", errDamaged
	}
	switch version, _ := strconv.Atoi(words[1]); {
	case version > f.newest:
		return "", errNewer
	case version < 1 || words[2] != fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)):
		return "", errDamaged
	}
	return string(body), nil
}

// sections returns what comes before a body's first package line, and yields each
// package's text from its path on.
func sections(body string) (head string, each iter.Seq[string]) {
	const start = "\npackage "
	rest, found := strings.CutPrefix(body, start[1:])
	if !found {
		head, rest, found = strings.Cut(body, start)
	}
	if !found {
		return head, func(func(string) bool) {}
	}
	return head, strings.SplitSeq(rest, start)
}
