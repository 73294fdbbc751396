package sessions

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Lengths in characters.
const (
	titleLength   = 80
	previewLength = 120
	leadIn        = 20 // before the word that a search found
)

var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\x1b(\\[[0-?]*[ -/]*[@-~]|\\][^\a\x1b]*(\a|\x1b\\\\))")
})

// spoken is what the user or the model said in an item.
func spoken(item *Item) string {
	if item.Message == nil || item.Kind != Prompt && item.Kind != Steer && item.Kind != Reply {
		return ""
	}
	return cmp.Or(item.Shown, item.Message.Text)
}

// oneLine returns the start of text as at most limit visible characters.
func oneLine(text string, limit int) string {
	const examined = 4 << 10
	text = strings.TrimSpace(text)
	text = text[:min(len(text), examined)]
	if strings.Contains(text, "\x1b") {
		text = escapeSequence().ReplaceAllString(text, "")
	}
	line := make([]rune, 0, previewLength+1)
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			if len(line) > 0 && line[len(line)-1] != ' ' {
				line = append(line, ' ')
			}
		case !invisible(r):
			if line = append(line, r); len(line) > limit {
				return string(line[:limit-1]) + "…"
			}
		}
	}
	return strings.TrimSpace(string(line))
}

func invisible(r rune) bool {
	return unicode.IsControl(r) ||
		r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// around quotes text from a little before word, which is in lower case.
func around(text, word string) string {
	before, _, _ := strings.Cut(strings.ToLower(text), word)
	// Lowering keeps the number of characters, but not of bytes.
	skip := utf8.RuneCountInString(before) - leadIn
	if skip <= 0 {
		return oneLine(text, previewLength)
	}
	for range skip {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return oneLine("…"+text, previewLength)
}
