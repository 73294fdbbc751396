package search

import "math/bits"

const (
	// sieveWidth bytes of each literal are looked for. The three bytes left in a word let a step take four of text.
	sieveWidth = 5
	sieveCost  = 1.3 // cycles a byte
)

// sieve looks for many literals in one pass, by shift-or. They are dealt into eight groups,
// and bit g of byte p of sieve[b] is clear if b can stand at position p of a literal in group g.
type sieve [256]uint64

func newSieve(set literals) *sieve {
	var s sieve
	for b := range s {
		s[b] = 1<<(8*sieveWidth) - 1
	}
	for i, one := range set {
		n := newNeedle(one.head())
		padding := sieveWidth - len(n.text)
		for b := range s {
			for p := range sieveWidth {
				if p < padding || byte(b)|n.mask[p-padding] == n.text[p-padding] {
					s[b] &^= 1 << (8*p + i%8)
				}
			}
		}
	}
	return &s
}

// head is the part of a literal that a sieve sees.
func (l literal) head() literal {
	return literal{l.text[:min(len(l.text), sieveWidth)], l.anyCase}
}

// index returns an offset within the first place that may hold a literal, or len(text).
func (s *sieve) index(text []byte) int {
	var state uint64
	i := 0
	for ; i+4 <= len(text); i += 4 {
		four := (*[4]byte)(text[i : i+4])
		state = state<<32 | (s[four[0]]<<24 | s[four[1]]<<16 | s[four[2]]<<8 | s[four[3]])
		if ended := ^uint32(state >> 32); ended != 0 {
			return i + bits.LeadingZeros32(ended)/8
		}
	}
	for ; i < len(text); i++ {
		if state = state<<8 | s[text[i]]; byte(state>>32) != 0xff {
			break
		}
	}
	return i
}
