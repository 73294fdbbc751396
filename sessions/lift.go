package sessions

import (
	"bytes"
	"slices"
	"unicode/utf8"
	"unsafe"
)

const (
	worthLifting = 512 // bytes of line
	textWithin   = 160 // how far into a line we write a message's text
)

// liftText takes a message's text out of a line laid out as we write it. That
// text is most of a log, and encoding/json takes a third longer over it. Any
// line that is at all unusual comes back whole, for the library to judge.
func liftText(line []byte) (rest []byte, text string) {
	if len(line) < worthLifting {
		return line, ""
	}
	const key = `,"text":"`
	head, _, found := bytes.Cut(line[:textWithin], []byte(key))
	if !found || bytes.Count(head, []byte("{")) != 3 || bytes.ContainsAny(head, `}[\`) ||
		!bytes.Contains(head, []byte(`,"item":{"kind":`)) || !bytes.Contains(head, []byte(`,"message":{"role":`)) {
		return line, ""
	}
	start := len(head) + len(key)
	plain, n := make([]byte, len(line)-start), 0
	for i := start; i < len(line)-1; i++ {
		c := line[i]
		switch {
		case c == '"' && utf8.Valid(plain[:n]):
			if n < len(plain)/2 {
				plain = slices.Clone(plain[:n]) // so that a short text does not pin a long buffer
			}
			return slices.Concat(line[:start], line[i:]), unsafe.String(unsafe.SliceData(plain), n)
		case c == '\\':
			i++
			if c = unescaped[line[i]]; c == 0 {
				return line, ""
			}
		case c < ' ' || c == '"':
			return line, ""
		}
		plain[n] = c
		n++
	}
	return line, ""
}

var unescaped = [256]byte{'n': '\n', 't': '\t', 'r': '\r', '"': '"', '\\': '\\'}
