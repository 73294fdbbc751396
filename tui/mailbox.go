package tui

import (
	"sync"
	"time"
)

// pace is how long streaming text waits for its next paint, after a paint of some events.
// Text that floods in faster than anyone reads gains nothing from smoothness.
func pace(events int) time.Duration {
	const flood = 16
	if events >= flood {
		return time.Second / 15
	}
	return time.Second / 30
}

// mailbox is a queue whose senders never wait, so that a slow terminal cannot hold up a turn.
type mailbox[T any] struct {
	mu    sync.Mutex
	items []T
	// held is set while the receiver has promised to look again soon, unasked.
	held  bool
	ready chan struct{}
}

func newMailbox[T any]() *mailbox[T] { return &mailbox[T]{ready: make(chan struct{}, 1)} }

// send adds an item and wakes the receiver.
func (m *mailbox[T]) send(item T) { m.add(item, true) }

// drip adds an item that can wait for the receiver's next look, if one is due.
func (m *mailbox[T]) drip(item T) { m.add(item, false) }

func (m *mailbox[T]) add(item T, urgent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.items = append(m.items, item)
	if urgent || !m.held {
		m.held = true
		select {
		case m.ready <- struct{}{}:
		default:
		}
	}
}

// take empties the mailbox. If it gave anything, drips no longer wake the
// receiver, which must call it again until it gives nothing.
func (m *mailbox[T]) take() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	items := m.items
	m.items, m.held = nil, len(items) > 0
	return items
}
