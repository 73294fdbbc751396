package state

import "slices"

// first returns the first item that matches, or else the zero value.
func first[T any](items []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return found
}

// circular brings an index that has stepped past either end of n items round to the other.
func circular(i, n int) int { return (i + n) % n }

// stepFrom returns the item some steps from another, going round the ends. One that is absent counts as the first.
func stepFrom[T comparable](items []T, from T, by int) T {
	return items[circular(max(slices.Index(items, from), 0)+by, len(items))]
}
