package text

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"github.com/rivo/uniseg"
)

// maxCluster bounds the bytes of one cluster, so that a pile of combining
// marks cannot make one cell arbitrarily costly.
const maxCluster = 64

// The zero Condition ignores the locale, which would widen box drawing, and
// searches the static tables rather than building a megabyte of look-up table.
var condition runewidth.Condition

// First returns the first grapheme cluster of s and the cells that it takes
// once cleaned. An escape sequence or a control is one cluster of no cells, a
// tab takes four, and a line end takes one, since a row shows it as a space.
func First(s string) (cluster string, width int) {
	if s == "" {
		return "", 0
	}
	if printable(s[0]) && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], 1
	}
	if n := hidden(s); n > 0 {
		return s[:n], 0
	}
	r, size := utf8.DecodeRuneInString(s)
	switch r {
	case '\t':
		return s[:1], len(tab)
	case '\n', utf8.RuneError:
		return s[:size], 1
	}
	if next, _ := utf8.DecodeRuneInString(s[size:]); solitary(r) && solitary(next) {
		return s[:size], runeWidth(r)
	}
	cluster, _, _, _ = uniseg.FirstGraphemeClusterInString(s[:min(len(s), maxCluster)], -1)
	if !utf8.ValidString(cluster) {
		cluster = s[:size]
	}
	return cluster, clusterWidth(cluster, r)
}

// Clusters yields every cluster of s with its width, as First does. Joined,
// the clusters are s.
func Clusters(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := s; rest != ""; {
			cluster, width := First(rest)
			if !yield(cluster, width) {
				return
			}
			rest = rest[len(cluster):]
		}
	}
}

// Width returns the cells that s takes on one row.
func Width(s string) int {
	_, width := fit(s, len(s)*len(tab))
	return width
}

// fit returns the bytes and cells of the longest prefix of s within limit cells.
func fit(s string, limit int) (size, width int) {
	for size < len(s) {
		n, w := 1, 1
		if !printable(s[size]) || size+1 < len(s) && s[size+1] >= utf8.RuneSelf {
			var cluster string
			cluster, w = First(s[size:])
			n = len(cluster)
		}
		if width+w > limit {
			break
		}
		size, width = size+n, width+w
	}
	return size, width
}

func printable(b byte) bool { return b >= ' ' && b < 0x7f }

// solitary reports common characters that never join one another, which
// spares them the segmenter.
func solitary(r rune) bool {
	return r < 0x300 || r >= 0x370 && r < 0x483 || r >= 0x2010 && r < 0x2028 ||
		r >= 0x2190 && r < 0x2c00 || r >= 0x4e00 && r < 0xa000 || r == utf8.RuneError
}

func runeWidth(r rune) int {
	if r >= 0x2500 && r < 0x25a0 { // box drawing and blocks fill much of a frame
		return 1
	}
	return condition.RuneWidth(r)
}

func clusterWidth(cluster string, base rune) int {
	width := 0
	for _, r := range cluster {
		width += runeWidth(r)
	}
	emojiBase := base >= utf8.RuneSelf || strings.ContainsRune("#*0123456789", base)
	if width > 0 && emojiBase && strings.Contains(cluster, "\ufe0f") {
		return 2
	}
	return min(width, 2)
}
