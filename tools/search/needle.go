package search

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// Costs are in processor cycles, roughly.
const (
	rareScanCost  = 0.05 // a byte, for bytes.IndexByte
	pairScanCost  = 0.35 // a byte, for indexPair
	machineCost   = 5    // a byte, for machine.find
	candidateCost = 50   // each time that a scan stops
	lineCost      = 400  // each line handed to the machine
)

const caseBit = 'a' - 'A'

// needle is text that a line must have to be worth the machine's time.
type needle struct {
	text []byte
	mask []byte // caseBit where either case will do; text has that bit set there
	// The offsets of the rarest and the next rarest byte.
	first, second int
	byPair        bool
	// For each byte searched: the cycles that it takes, and the chance of finding the needle.
	scanCost, chance float64
}

func newNeedle(from literal) needle {
	n := needle{text: []byte(from.text), mask: make([]byte, len(from.text))}
	shares := make([]float64, len(n.text))
	n.chance = 1
	for i, b := range n.text {
		if lower := b | caseBit; from.anyCase && 'a' <= lower && lower <= 'z' {
			n.text[i], n.mask[i] = lower, caseBit
		}
		shares[i] = share(n.text[i])
		// Text is words, not random letters: each byte after the first says less than its share suggests.
		n.chance *= min(shares[i]*float64(1+3*min(i, 1)), 1)
		if shares[i] < shares[n.first] {
			n.first, n.second = i, n.first
		} else if n.second == n.first || shares[i] < shares[n.second] {
			n.second = i
		}
	}
	rare, pair := rareScanCost+shares[n.first]*candidateCost, pairScanCost+shares[n.first]*shares[n.second]*candidateCost
	n.byPair = n.mask[n.first] != 0 || pair < rare
	if n.scanCost = rare; n.byPair {
		n.scanCost = pair
	}
	return n
}

// share estimates how much of source code is the byte b.
func share(b byte) float64 {
	const byFrequency = " et\t0ranis,olcxudfp.()m1g/2\"=_bh:v348A6{}SyTR5wEI7C9k"
	if rank := strings.IndexByte(byFrequency, b); rank >= 0 {
		return 0.25 / float64(rank+3)
	}
	return 0.002
}

// index returns the offset of the needle in text, or len(text).
func (n *needle) index(text []byte) int {
	for at, starts := 0, len(text)-len(n.text)+1; at < starts; at++ {
		var ahead int
		if n.byPair {
			ahead = n.indexPair(text[at+n.first:starts+n.first], text[at+n.second:starts+n.second])
		} else {
			ahead = bytes.IndexByte(text[at+n.first:starts+n.first], n.text[n.first])
		}
		if ahead < 0 {
			break
		}
		if at += ahead; n.starts(text[at:]) {
			return at
		}
	}
	return len(text)
}

func (n *needle) starts(text []byte) bool {
	for i, b := range n.text {
		if text[i]|n.mask[i] != b {
			return false
		}
	}
	return true
}

// indexPair finds the first offset at which a has the rarest byte and b the next rarest, sixteen offsets at a time.
func (n *needle) indexPair(a, b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	mask := ones * uint64(n.mask[n.first]|n.mask[n.second])
	wantA, wantB := ones*uint64(n.text[n.first]), ones*uint64(n.text[n.second])
	b = b[:len(a)]
	i := 0
	for ; i+16 <= len(a); i += 16 {
		x, y := (*[16]byte)(a[i:i+16]), (*[16]byte)(b[i:i+16])
		low := ((binary.LittleEndian.Uint64(x[:8]) ^ wantA) | (binary.LittleEndian.Uint64(y[:8]) ^ wantB)) &^ mask
		high := ((binary.LittleEndian.Uint64(x[8:]) ^ wantA) | (binary.LittleEndian.Uint64(y[8:]) ^ wantB)) &^ mask
		// Taking one from each byte sets the top bit of the first that was zero.
		low, high = (low-ones)&^low, (high-ones)&^high
		if (low|high)&highs != 0 {
			if low&highs != 0 {
				return i + bits.TrailingZeros64(low&highs)/8
			}
			return i + 8 + bits.TrailingZeros64(high&highs)/8
		}
	}
	for ; i < len(a); i++ {
		if ((a[i]^byte(wantA))|(b[i]^byte(wantB)))&^byte(mask) == 0 {
			return i
		}
	}
	return -1
}
