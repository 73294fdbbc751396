package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	esc = 0x1b
	tab = "    "
)

// Clean makes outside text safe to show. It drops whole escape sequences,
// controls and the marks that reorder text, turns a tab into four spaces and
// an invalid byte into U+FFFD, and keeps line feeds.
func Clean(s string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		if printable(s[i]) || s[i] == '\n' {
			i++
			continue
		}
		size, replacement := hidden(s[i:]), ""
		if size == 0 {
			var r rune
			switch r, size = utf8.DecodeRuneInString(s[i:]); {
			case r == '\t':
				replacement = tab
			case r == utf8.RuneError && size == 1:
				replacement = "\ufffd"
			default:
				i += size
				continue
			}
		}
		out.WriteString(s[copied:i])
		out.WriteString(replacement)
		i += size
		copied = i
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

// Glyph returns what a row shows for a cluster from First that has a width.
func Glyph(cluster string) string {
	switch {
	case cluster == "\n":
		return " "
	case len(cluster) == 1 && !printable(cluster[0]):
		return Clean(cluster)
	}
	return cluster
}

// Reveal is Clean for text that the user must judge, such as a command to
// approve: nothing is dropped, and what would be invisible is spelt out, as in
// \x1b, \r and \u202e.
func Reveal(s string) string {
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\t':
			out.WriteString(tab)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\n' || visible(r) && (r != utf8.RuneError || size > 1):
			out.WriteString(s[:size])
		case size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
		s = s[size:]
	}
	return out.String()
}

func visible(r rune) bool {
	return unicode.IsPrint(r) && (r < 0x300 ||
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

// hidden returns the size of the escape sequence or control that starts s, or 0.
func hidden(s string) int {
	switch r, size := utf8.DecodeRuneInString(s); {
	case r == esc:
		return sequence(s)
	case r == '\t', r == '\n':
		return 0
	case r < ' ', r >= 0x7f && r < 0xa0,
		r == 0x61c, r == 0x200e, r == 0x200f, r >= 0x2028 && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
		return size
	}
	return 0
}

// sequence returns the size of the escape sequence that starts s. One that is
// never closed ends with its line, so that it cannot hide the rest of the text.
func sequence(s string) int {
	if len(s) == 1 {
		return 1
	}
	i, lastInner := 1, byte('/')
	switch s[1] {
	case ']', 'P', '_', '^', 'X':
		end := strings.IndexAny(s[2:], "\a\x1b\n")
		if end < 0 {
			return len(s)
		}
		if s[2+end] == '\a' {
			end++
		}
		return 2 + end // a closing ESC \ is a sequence of its own
	case '[':
		i, lastInner = 2, '?'
	}
	for i < len(s) && s[i] >= ' ' && s[i] <= lastInner {
		i++
	}
	if i < len(s) && printable(s[i]) {
		i++
	}
	return i
}
