package agent

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"kicode/providers"
	"kicode/sessions"
)

// history is the part of the log that the model sees.
type history struct {
	sync.Mutex
	log    *sessions.Log
	loaded bool
	items  []*sessions.Item
}

// all returns the items, which the caller must not change.
func (h *history) all() ([]*sessions.Item, error) {
	h.Lock()
	defer h.Unlock()
	if !h.loaded {
		items, err := h.log.History()
		if err != nil {
			return nil, err
		}
		h.items, h.loaded = items, true
	}
	return slices.Clip(h.items), nil
}

// write changes the log and then the items. After a failure they are read
// again, which also answers any call that was left without a result.
func (h *history) write(store func() error, change func([]*sessions.Item) []*sessions.Item) error {
	h.Lock()
	defer h.Unlock()
	if err := store(); err != nil {
		h.loaded = false
		return fmt.Errorf("the session could not be saved: %w", err)
	}
	h.items = change(h.items)
	return nil
}

// extend adds an item, unless it is only for the user.
func extend(items []*sessions.Item, item *sessions.Item) []*sessions.Item {
	if item.Message == nil {
		return items
	}
	return append(items, item)
}

func (h *history) forget() {
	h.Lock()
	defer h.Unlock()
	h.loaded, h.items = false, nil
}

// add makes an item part of the conversation, once it is on disk.
func (a *Agent) add(item *sessions.Item) error {
	item.At = time.Now()
	if a == a.root {
		item.Files = a.ledger.takeChanges()
	}
	err := a.history.write(
		func() error { return a.Log.Append(item) },
		func(items []*sessions.Item) []*sessions.Item { return extend(items, item) })
	if err != nil {
		a.ledger.restoreChanges(item.Files)
		return err
	}
	a.emit(Added{Item: item})
	return nil
}

// note tells the user something that should still be there after a resume.
func (a *Agent) note(text string) {
	text = a.redact(text)
	if a.add(&sessions.Item{Kind: sessions.Note, Shown: text}) != nil {
		a.Notify(text, true)
	}
}

// remind speaks to the model in a message of its own, which leaves the prompt cache warm.
// The topic is kept with it, so that lastTopic can tell what the model has been told.
func (a *Agent) remind(topic, text string) error {
	return a.add(&sessions.Item{Kind: sessions.Reminder, Shown: topic, Message: userMessage(a.redact(text))})
}

// lastTopic returns the topic of the latest reminder whose topic starts with prefix.
func lastTopic(items []*sessions.Item, prefix string) string {
	for _, item := range slices.Backward(items) {
		if item.Kind == sessions.Reminder && strings.HasPrefix(item.Shown, prefix) {
			return item.Shown
		}
	}
	return ""
}

func userMessage(text string) *providers.Message {
	return &providers.Message{Role: providers.User, Text: text}
}

// sent reports whether an item goes to the model. A reply that was only reasoning does not.
func sent(item *sessions.Item) bool {
	if item == nil {
		return false
	}
	m := item.Message
	return m != nil && (m.Role != providers.Assistant || len(m.Calls) > 0 || strings.TrimSpace(m.Text) != "")
}

func messagesOf(items []*sessions.Item) []*providers.Message {
	messages := make([]*providers.Message, 0, len(items))
	for _, item := range items {
		if sent(item) {
			messages = append(messages, item.Message)
		}
	}
	return messages
}

func tokensOf(items ...*sessions.Item) int {
	tokens := 0
	for _, item := range items {
		if sent(item) {
			tokens += item.Message.Tokens()
		}
	}
	return tokens
}

// settled drops a last round whose calls are still running, so that the rest is a valid history.
func settled(items []*sessions.Item) []*sessions.Item {
	results := 0
	for i, item := range slices.Backward(items) {
		switch item.Kind {
		case sessions.Result:
			results++
		case sessions.Reply:
			if results < len(item.Message.Calls) {
				return items[:i]
			}
			return items
		}
	}
	return items
}
