package process

import (
	"strings"
	"sync"
)

const tailBytes, tailLines = 2048, 5

// Tail keeps the end of what a child prints, to explain its failure with.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(0, len(data)-tailBytes):]...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(data), nil
}

// Lines returns the last few as one, less the frames of a stack trace, which would crowd out its message.
func (t *Tail) Lines() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for line := range strings.Lines(string(t.data)) {
		if text := strings.TrimSpace(line); text != "" && !strings.HasPrefix(line, "    at ") {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines[max(0, len(lines)-tailLines):], " | ")
}
