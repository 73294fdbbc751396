package agent

import (
	"sync"
	"time"

	"kicode/providers/secrets"
	"kicode/sessions"
)

// partialDelay is the most of a streaming reply that a crash can lose.
const partialDelay = 500 * time.Millisecond

// partialSaver stores a reply while it streams.
type partialSaver struct {
	log  *sessions.Log
	keys *secrets.Keys

	mu              sync.Mutex
	text, reasoning []byte
	timer           *time.Timer // nil while nothing waits
}

func (p *partialSaver) add(text, reasoning string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text, p.reasoning = append(p.text, text...), append(p.reasoning, reasoning...)
	if p.timer == nil {
		p.timer = time.AfterFunc(partialDelay, p.flush)
	}
}

func (p *partialSaver) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer = nil
	// A failure here comes back, and is reported, when the whole reply is stored.
	_ = p.log.Partial(p.take(&p.text), p.take(&p.reasoning))
}

// take empties a buffer, but for an end that may be the start of a key.
func (p *partialSaver) take(buffer *[]byte) string {
	text := p.keys.Redact(string(*buffer))
	safe := len(text) - p.keys.Unfinished(text)
	*buffer = append((*buffer)[:0], text[safe:]...)
	return text[:safe]
}

func (p *partialSaver) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}
