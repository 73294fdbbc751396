// Package stack sizes a goroutine's stack ahead of its work.
package stack

// size covers decoding JSON and an HTTP request, the deepest things that kicode usually does.
const size = 48 << 10

// With no imports, this package is initialised ahead of those that would grow the main goroutine's stack.
func init() { Reserve() }

// Reserve grows the calling goroutine's stack once, while it is shallow. Growing
// by steps walks every frame each time, and pages in megabytes of the
// program's tables to do it, which shows in start-up time and memory.
//
//go:noinline
func Reserve() {
	var frame [size]byte
	keep(&frame)
}

//go:noinline
func keep(*[size]byte) {}
