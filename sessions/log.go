package sessions

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"kicode/providers"
)

// Log is one session. It holds no items in memory, and is safe for concurrent use.
type Log struct {
	store     *Store
	id, dir   string
	header    header
	readOnly  bool
	ephemeral bool

	mu sync.Mutex
	body
	status   status
	unsummed int64 // bytes since the last status record
	settled  int64 // no call up to this record can still be running
	locked   bool
	written  bool
	torn     bool // a failed write could not be cut off
	closed   bool
	held     []*Item // an ephemeral log's history since its last compaction
}

// ID names the session.
func (l *Log) ID() string { return l.id }

// Path is the log's file, which exists from the first Append on. It is empty for an ephemeral log.
func (l *Log) Path() string { return l.path }

// OnDisk reports whether there is a file to resume the session from.
func (l *Log) OnDisk() bool {
	_, err := os.Stat(l.path)
	return err == nil
}

// Dir is the folder for attachments and long output. Whoever writes there
// makes it. An ephemeral log's is a temporary one whose name cannot be guessed.
func (l *Log) Dir() string { return l.dir }

// State returns the latest state.
func (l *Log) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.status.State
	state.Todos = slices.Clone(state.Todos)
	return state
}

// SetState stores a state, without waiting for the disk. Before the first Append it is only remembered.
func (l *Log) SetState(state State) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	state.Todos = slices.Clone(state.Todos)
	old := l.status.State
	l.status.State = state
	if l.file == nil || reflect.DeepEqual(old, state) && l.unsummed == 0 {
		return nil
	}
	err := l.write(false, statusRecord())
	if err != nil {
		l.unsummed += statusEvery // the next write carries it
	}
	return err
}

// Append stores an item and sets its Seq, and its At if that is zero. The item
// is on the disk when Append returns. After an error it can be tried again.
func (l *Log) Append(item *Item) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if item.Kind == Prompt {
		if err := l.endStream(); err != nil {
			return err
		}
	}
	return l.append(item, nil)
}

// Compact makes the model's history summary and then kept. What the user sees only gains the summary.
func (l *Log) Compact(summary *Item, kept []*Item) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	copies := make([]keptItem, len(kept))
	for i, item := range kept {
		stored, err := l.storeMedia(item)
		if err != nil {
			return err
		}
		copies[i] = keptItem{Seq: item.Seq, Item: stored}
	}
	return l.append(summary, copies)
}

func (l *Log) append(item *Item, kept []keptItem) error {
	if item.At.IsZero() {
		item.At = time.Now()
	}
	stored, err := l.storeMedia(item)
	if err != nil {
		return err
	}
	r := &record{Item: stored, Kept: kept}
	if err := l.write(true, r); err != nil {
		return err
	}
	item.Seq = r.Seq
	return nil
}

// Partial stores more of the reply that is streaming, without waiting for the
// disk. The next Reply supersedes the pieces. If a Prompt, a Rewind or the next
// Open comes first, they become a Reply of their own.
func (l *Log) Partial(text, reasoning string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if text == "" && reasoning == "" {
		return nil
	}
	return l.write(false, &record{Partial: &partial{Text: text, Reasoning: reasoning}})
}

// streamed joins the pieces that no reply has superseded. It is nil if there are none.
func (l *Log) streamed() (*Item, error) {
	if l.status.Streaming < firstSeq {
		return nil, nil
	}
	var texts, thoughts []string
	for c, seq := l.cursor(l.end), l.last; seq >= l.status.Streaming; seq-- {
		r, err := c.record(seq)
		if err != nil {
			return nil, err
		}
		if r.Partial != nil {
			texts, thoughts = append(texts, r.Partial.Text), append(thoughts, r.Partial.Reasoning)
		}
	}
	slices.Reverse(texts)
	slices.Reverse(thoughts)
	message := &providers.Message{Role: providers.Assistant, Text: strings.Join(texts, "")}
	if thought := strings.Join(thoughts, ""); thought != "" {
		message.Reasoning = &providers.Reasoning{Text: thought}
	}
	return &Item{Seq: l.last + 1, Kind: Reply, At: l.status.Updated, Message: message}, nil
}

// endStream stores the pieces of a reply that will never be finished as a Reply.
func (l *Log) endStream() error {
	reply, err := l.streamed()
	if reply == nil {
		return err
	}
	return l.append(reply, nil)
}

// Close releases the session. An ephemeral log's folder is removed.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil
	}
	if l.written && l.unsummed > 0 {
		// This only spares listings some reading.
		_ = l.write(false, statusRecord())
	}
	l.closed = true
	switch {
	case l.ephemeral:
		return os.RemoveAll(l.dir)
	case l.locked:
		return errors.Join(unlock(l.file), l.file.Close())
	case l.file != nil:
		return l.file.Close()
	}
	return nil
}

// remember stands in for the file of an ephemeral log.
func (l *Log) remember(records []*record) {
	for _, r := range records {
		l.last++
		r.Seq = l.last
		if r.Kept != nil {
			l.held = nil
		}
		if r.Item != nil {
			l.held = append(l.held, r.Item)
		}
		for _, kept := range r.Kept {
			l.held = append(l.held, kept.Item)
		}
	}
}
