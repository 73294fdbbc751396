package sessions

import (
	"iter"
	"slices"

	"kicode/providers"
)

const unanswered = "Error: kicode stopped before this call's result was saved. " +
	"It may have run in full, in part or not at all, so check before you repeat it."

// newestFirst yields the conversation before seq (0: all of it).
func (l *Log) newestFirst(before int64) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		for _, item := range slices.Backward(l.held) {
			if (before == 0 || item.Seq < before) && !yield(&record{Seq: item.Seq, Item: item}, nil) {
				return
			}
		}
		if l.file == nil {
			return
		}
		// Whoever writes the log hears the stream itself; a reader has only the pieces.
		if l.readOnly && before == 0 {
			reply, err := l.streamed()
			if err != nil {
				yield(nil, err)
				return
			}
			if reply != nil && !yield(&record{Seq: reply.Seq, Item: reply}, nil) {
				return
			}
		}
		l.conversation(before)(yield)
	}
}

// Page returns up to n items that come before seq (0: the end), oldest first,
// and whether there are older ones. Reminders are left out, and media are not
// loaded: each is the file Hash in Dir. With an error come the items after the damage.
func (l *Log) Page(before int64, n int) (items []*Item, more bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for r, failure := range l.newestFirst(before) {
		if err = failure; err != nil {
			break
		}
		if r.Item.Kind == Reminder {
			continue
		}
		if more = len(items) >= n; more {
			break
		}
		items = append(items, r.Item)
	}
	slices.Reverse(items)
	return items, more, err
}

// History returns what the model sees: every item has a Message, with its media
// loaded, and every call is followed by its result. A call that has none gets
// an error, which is stored unless the call may still be running.
func (l *Log) History() ([]*Item, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var items []*Item
	for r, err := range l.newestFirst(0) {
		if err != nil {
			return nil, err
		}
		for _, kept := range slices.Backward(r.Kept) {
			items = append(items, kept.Item)
		}
		if items = append(items, r.Item); r.Kept != nil {
			break
		}
	}
	slices.Reverse(items)
	items = slices.DeleteFunc(items, hiddenFromModel)
	for i, item := range items {
		items[i] = l.loadMedia(item)
	}
	return l.pair(items)
}

// hiddenFromModel is also true of a reply that a crash cut off in mid-thought, which endpoints reject as empty.
func hiddenFromModel(item *Item) bool {
	m := item.Message
	return m == nil || item.Kind == Note || m.Reasoning != nil && m.Route == "" && m.Text == "" && len(m.Calls) == 0
}

// pair puts each result straight after its call, since endpoints accept nothing else.
func (l *Log) pair(items []*Item) ([]*Item, error) {
	waiting := map[string]*Item{}
	results := map[*Item][]*Item{}
	for _, item := range items {
		if reply := waiting[item.Message.CallID]; reply != nil && item.Kind == Result {
			results[reply] = append(results[reply], item)
			delete(waiting, item.Message.CallID)
		}
		for _, call := range item.Message.Calls {
			waiting[call.ID] = item
		}
	}
	paired := make([]*Item, 0, len(items))
	for _, item := range items {
		if item.Kind == Result {
			continue
		}
		paired = append(append(paired, item), results[item]...)
		for _, call := range item.Message.Calls {
			if slices.ContainsFunc(results[item], func(r *Item) bool { return r.Message.CallID == call.ID }) {
				continue
			}
			result := &Item{
				Kind: Result, At: l.status.Updated, Card: &Card{Tool: call.Name, Outcome: Interrupted, Failed: true},
				Message: &providers.Message{Role: providers.Tool, CallID: call.ID, Text: unanswered, Failed: true},
			}
			if !l.readOnly && item.Seq <= l.settled && waiting[call.ID] == item {
				if err := l.append(result, nil); err != nil {
					return nil, err
				}
			}
			paired = append(paired, result)
		}
	}
	return paired, nil
}
