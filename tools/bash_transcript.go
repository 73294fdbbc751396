package tools

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"kicode/providers/secrets"
)

// transcript turns what a command writes into plain, redacted text, wherever the writes are cut.
type transcript struct {
	keys     *secrets.Keys
	output   *Output
	progress func(string)

	escape  escapeState
	skipped int    // bytes of the open escape sequence
	held    []byte // could be the start of a key or of a character
}

type escapeState int

const (
	inText    escapeState = iota
	afterEsc              // ESC, and any intermediate bytes
	inControl             // ESC [ up to a final byte, as colours are
	inString              // ESC ] and its like up to BEL or ESC \, as titles and links are
)

const (
	escByte = 0x1b
	// maxEscape keeps a stray ESC from swallowing what follows it.
	maxEscape = 2048
)

func (t *transcript) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if t.escape != inText {
			rest = rest[t.skip(rest[0]):]
			continue
		}
		text, after, found := bytes.Cut(rest, []byte{escByte})
		if t.held, rest = append(t.held, text...), after; found {
			t.escape, t.skipped = afterEsc, 0
		}
	}
	text := t.keys.Redact(string(t.held))
	settled := len(text) - t.keys.Unfinished(text)
	for start := settled - 1; start >= max(settled-utf8.UTFMax, 0); start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRuneInString(text[start:settled]) {
			settled = start
		}
	}
	t.emit(text[:settled])
	t.held = append(t.held[:0], text[settled:]...)
	return len(p), nil
}

// skip takes one byte of an escape sequence. It returns 0 when the byte is text after all.
func (t *transcript) skip(c byte) int {
	t.skipped++
	switch {
	case c == '\n' || t.skipped > maxEscape:
		t.escape = inText
		return 0
	case c == escByte:
		t.escape = afterEsc
	case t.escape == afterEsc && c == '[':
		t.escape = inControl
	case t.escape == afterEsc && strings.IndexByte("]PX^_", c) >= 0:
		t.escape = inString
	case t.escape == afterEsc && c >= '0', t.escape == inControl && c >= '@', c == '\a':
		t.escape = inText
	}
	return 1
}

func (t *transcript) flush() { t.emit(string(t.held)) }

func (t *transcript) emit(text string) {
	if !utf8.ValidString(text) {
		text = validText(text)
	}
	if text != "" {
		t.output.write(text)
		t.progress(text)
	}
}
