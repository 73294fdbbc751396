// Package fuzzy ranks paths and names against what is being typed. It does no I/O.
package fuzzy

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// List is a set of candidates. It never changes, so it may be shared.
type List struct{ items []item }

type item struct {
	text, lower string
	letters     uint64 // see signature
	name        int    // where the last element of the path starts
}

// New prepares candidates for matching.
func New(candidates []string) *List {
	items := make([]item, len(candidates))
	for i, text := range candidates {
		lower := strings.ToLower(text)
		if len(lower) != len(text) {
			text = lower // offsets have to agree
		}
		items[i] = item{text, lower, signature(lower), strings.LastIndexByte(strings.TrimSuffix(lower, "/"), '/') + 1}
	}
	return &List{items}
}

// signature has a bit for each kind of byte in s, which rules most candidates out in one step.
func signature(s string) (bits uint64) {
	for i := range len(s) {
		if c := s[i]; 'a' <= c && c <= 'z' {
			bits |= 1 << (c - 'a')
		} else {
			bits |= 1 << (26 + c%38)
		}
	}
	return bits
}

type word struct {
	text    string
	letters []string
	latest  []int // scratch: the last place where each letter leaves room for the rest
}

type hit struct{ index, score int }

// Match returns the indexes of the best n candidates, best first, or of all
// that match if n is 0. A candidate must hold the letters of each word of the
// query in order, in either case. An empty query keeps the list's own order.
func (l *List) Match(query string, n int) []int {
	if n <= 0 {
		n = len(l.items)
	}
	var words []word
	var letters uint64
	for text := range strings.FieldsSeq(strings.ToLower(query)) {
		split := strings.Split(text, "")
		words = append(words, word{text, split, make([]int, len(split))})
		letters |= signature(text)
	}
	var hits []hit
	floor := math.MinInt32 // what a candidate has to beat, once n are known
	keepBest := func() {
		slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(b.score-a.score, a.index-b.index) })
		hits = hits[:min(n, len(hits))]
	}
	for i := range l.items {
		it := &l.items[i]
		if it.letters&letters != letters {
			continue
		}
		if score, ok := it.score(words, floor); ok && score > floor {
			if hits = append(hits, hit{i, score}); len(hits) == 2*n {
				keepBest()
				floor = hits[n-1].score
			}
		}
	}
	keepBest()
	indexes := make([]int, len(hits))
	for i, h := range hits {
		indexes[i] = h.index
	}
	return indexes
}

// Points for one word. Each byte of the candidate's length costs one.
const (
	unbroken  = 1000 // the word is there as typed
	inName    = 400  // in the last element, not in a folder above it
	startWord = 300
	startName = 200
	endWord   = 100
	scattered = 900 // the most for letters that are apart, before inName

	maxScattered = scattered + inName
	maxInFolder  = unbroken + startWord + endWord
	maxWord      = unbroken + inName + startWord + startName + endWord
)

// score may give up on a candidate that cannot beat floor.
func (it *item) score(words []word, floor int) (total int, ok bool) {
	if len(words) > 0 {
		total = -len(it.lower)
	}
	for i, w := range words {
		needed := floor - total - (len(words)-1-i)*maxWord
		if needed >= maxWord {
			return 0, false
		}
		points := it.substring(w.text, max(0, it.name-len(w.text)+1))
		if points == 0 && needed < maxInFolder {
			points = it.substring(w.text, 0)
		}
		if points < maxScattered && needed < maxScattered && len(w.letters) > 1 {
			if apart := it.subsequence(w, it.name); apart > 0 {
				points = max(points, apart+inName)
			} else if points == 0 && needed < scattered && it.name > 0 {
				points = it.subsequence(w, 0)
			}
		}
		if points == 0 {
			return 0, false
		}
		total += points
	}
	return total, true
}

func (it *item) substring(text string, from int) (best int) {
	for at := from; ; at++ {
		offset := strings.Index(it.lower[at:], text)
		if offset < 0 {
			return best
		}
		at += offset
		points, end := unbroken, at+len(text)
		if end > it.name {
			points += inName
		}
		if it.edge(at) {
			points += startWord
		}
		if at == it.name || at == 0 && end > it.name {
			points += startName
		}
		if it.edge(end) {
			points += endWord
		}
		best = max(best, points)
	}
}

// subsequence scores the letters by how many start a word or follow the one before. Zero is no match.
func (it *item) subsequence(w word, from int) int {
	end := len(it.lower)
	for i, letter := range slices.Backward(w.letters) {
		for end -= len(letter); end >= from && !it.has(letter, end); {
			end--
		}
		if end < from {
			return 0
		}
		w.latest[i] = end
	}
	const follows, starts, loose = 10, 9, 1
	sum := 0
	for i, letter := range w.letters {
		at, points := from, follows
		if i == 0 || !it.has(letter, from) {
			at, points = -1, loose
			for next := from; next <= w.latest[i]; next++ {
				if !it.has(letter, next) {
					continue
				}
				if it.edge(next) {
					at, points = next, starts
					break
				}
				if at < 0 {
					at = next
				}
			}
		}
		sum, from = sum+points, at+len(letter)
	}
	return scattered * sum / (follows * len(w.letters))
}

// has is written for the common letter of one byte, which needs no call.
func (it *item) has(letter string, at int) bool {
	return it.lower[at] == letter[0] && (len(letter) == 1 || strings.HasPrefix(it.lower[at:], letter))
}

// edge reports whether a word starts or ends before a byte.
func (it *item) edge(at int) bool {
	if at == 0 || at == len(it.text) {
		return true
	}
	before, after := it.text[at-1], it.text[at]
	return separates(before) || separates(after) || before >= 'a' && 'A' <= after && after <= 'Z'
}

func separates(c byte) bool { return c < '0' || c == '_' || c == ':' }
