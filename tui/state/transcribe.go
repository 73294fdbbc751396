package state

import (
	"cmp"
	"strings"
	"time"

	"kicode/agent"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tui/layout"
	"kicode/tui/text"
)

const (
	titleWidth = 60
	compacted  = "context compacted"
)

// transcribe takes in the events that make entries, in the same way for a session and for a subagent.
func (t *Tab) transcribe(event agent.Event, now time.Time) {
	switch event := event.(type) {
	case agent.Activity:
		t.Turn.Activity = event
		return
	case agent.Job:
		t.follow(event, now)
		return
	case agent.Text:
		t.stream(&t.answer, layout.Answer, event.Text)
	case agent.Thought:
		t.stream(&t.thought, layout.Thought, event.Text)
	case agent.Added:
		t.addItem(event.Item)
	case agent.CallStarted:
		t.calls[event.ID] = t.add(&layout.Entry{Kind: layout.Call, CallID: event.ID, Started: now,
			Card: sessions.Card{Tool: event.Tool, Title: event.Title}})
	case agent.CallOutput:
		if call := t.running(event.ID); call != nil {
			call.Append(event.Text)
		}
		return
	case agent.Notice:
		if event.Warning {
			t.Warn(event.Text)
		} else {
			t.Note(event.Text)
		}
		return
	default:
		return
	}
	t.Turn.Activity = agent.Activity{}
}

func (t *Tab) stream(entry **layout.Entry, kind layout.Kind, more string) {
	if *entry != nil {
		(*entry).Append(more)
	} else if strings.TrimSpace(more) != "" {
		*entry = t.add(layout.NewEntry(kind, more))
	}
}

// addItem shows a stored item, in the same way whether it has just happened or is read back.
func (t *Tab) addItem(item *sessions.Item) {
	message := cmp.Or(item.Message, &providers.Message{})
	words := cmp.Or(item.Shown, message.Text)
	switch item.Kind {
	case sessions.Prompt, sessions.Steer:
		t.add(layout.NewEntry(layout.Request, words)).Item = item
		if t.title == "" {
			t.title = text.Plain(strings.TrimSpace(words), text.Style{}).Truncate(titleWidth).String()
		}
	case sessions.Reply:
		t.finish(&t.thought, layout.Thought, cmp.Or(message.Reasoning, &providers.Reasoning{}).Text, item)
		t.finish(&t.answer, layout.Answer, message.Text, item)
	case sessions.Result, sessions.Report:
		t.addResult(item)
	case sessions.Summary:
		t.add(layout.NewEntry(layout.Note, describeSummary(item))).Item = item
	case sessions.Note:
		t.add(layout.NewEntry(layout.Note, words)).Item = item
	}
}

// addResult ends a running card. A background call's report finds none, and so stands where its turn begins.
func (t *Tab) addResult(item *sessions.Item) {
	var id string
	if item.Kind == sessions.Report && item.Card != nil {
		id = item.Card.Call
	} else if item.Message != nil {
		id = item.Message.CallID
	}
	call := t.calls[id]
	if delete(t.calls, id); call == nil {
		call = t.add(&layout.Entry{Kind: layout.Call, CallID: id})
	}
	if call.Item = item; call.Job == "" {
		conclude(call, item)
	}
}

// conclude makes a card show what was stored of its call. Without an item, the call was cut short.
func conclude(call *layout.Entry, item *sessions.Item) {
	card, words := sessions.Card{Tool: call.Card.Tool, Title: call.Card.Title, Outcome: "stopped", Failed: true}, ""
	if item != nil {
		message := cmp.Or(item.Message, &providers.Message{})
		card, words = *cmp.Or(item.Card, &sessions.Card{Tool: "tool", Failed: message.Failed}), cmp.Or(item.Shown, message.Text)
	}
	*call = layout.Entry{Kind: layout.Call, CallID: call.CallID, Toggled: call.Toggled, Item: item, Card: card}
	call.SetText(words)
}

// abandonCalls ends a turn, and with it every call that is not in the background.
func (t *Tab) abandonCalls() {
	for _, call := range t.calls {
		if call.Job == "" {
			conclude(call, nil)
		}
	}
	clear(t.calls)
	t.Turn, t.thought, t.answer = Turn{}, nil, nil
}

// finish makes a streamed entry show what was stored.
func (t *Tab) finish(entry **layout.Entry, kind layout.Kind, words string, item *sessions.Item) {
	e := *entry
	switch *entry = nil; {
	case strings.TrimSpace(words) == "":
		if e != nil {
			t.Transcript.Remove(e)
		}
		return
	case e == nil:
		e = t.add(layout.NewEntry(kind, words))
	case e.Doc() == nil || e.Doc().Source() != words:
		e.SetText(words)
	}
	e.Item = item
}
