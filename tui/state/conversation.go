package state

import (
	"cmp"
	"strings"

	"kicode/agent"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tui/layout"
	"kicode/tui/text"
)

const titleWidth = 60

// hear takes in an event of a tab's session.
func (s *State) hear(tab *Tab, event agent.Event) {
	switch event := event.(type) {
	case agent.TurnStarted:
		tab.Turn = Turn{Running: true, Stopping: tab.Turn.Stopping, Since: s.Now}
	case agent.TurnEnded:
		s.endTurn(tab, event)
	case agent.Activity:
		tab.Turn.Activity = event
	case agent.Status:
		if event.Dir = cmp.Or(event.Dir, tab.Status.Dir); event.Dir != tab.Status.Dir {
			s.Do(FindBranch{tab.Key, event.Dir})
		}
		tab.Status = event
	case agent.Pending:
		tab.Pending = event
	case agent.ApprovalNeeded:
		card := approvalCard(tab, event)
		if card.call = tab.calls[event.CallID]; card.call != nil {
			card.call.Waiting = true
		}
		s.ask(tab, card, "needs your approval")
	case agent.AnswersNeeded:
		s.ask(tab, newForm(tab, event), "has a question")
	case agent.Withdrawn:
		s.dropCards(tab, func(c Card) bool { return c.guard().id == event.ID })
		s.settle()
	default:
		tab.transcribe(event, s)
	}
}

// transcribe takes in the events that make entries.
func (t *Tab) transcribe(event agent.Event, s *State) {
	switch event := event.(type) {
	case agent.Text:
		t.stream(&t.answer, layout.Answer, event.Text)
	case agent.Thought:
		t.stream(&t.thought, layout.Thought, event.Text)
	case agent.Added:
		t.addItem(event.Item)
	case agent.CallStarted:
		t.calls[event.ID] = t.add(&layout.Entry{Kind: layout.Call, CallID: event.ID, Started: s.Now,
			Card: sessions.Card{Tool: event.Tool, Title: event.Title}})
	case agent.CallOutput:
		if call := t.calls[event.ID]; call != nil {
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
		call := t.calls[message.CallID]
		if delete(t.calls, message.CallID); call == nil {
			call = t.add(&layout.Entry{Kind: layout.Call, CallID: message.CallID})
		}
		card := *cmp.Or(item.Card, &sessions.Card{Tool: "tool", Failed: message.Failed})
		*call = layout.Entry{Kind: layout.Call, CallID: call.CallID, Toggled: call.Toggled, Item: item, Card: card}
		call.SetText(words)
	case sessions.Summary:
		t.add(layout.NewEntry(layout.Note, cmp.Or(item.Shown, "context compacted"))).Item = item
	case sessions.Note:
		t.add(layout.NewEntry(layout.Note, words)).Item = item
	}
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

func (s *State) endTurn(tab *Tab, ended agent.TurnEnded) {
	for id, call := range tab.calls {
		*call = layout.Entry{Kind: layout.Call, CallID: id, Card: sessions.Card{
			Tool: call.Card.Tool, Title: call.Card.Title, Outcome: "stopped", Failed: true}}
	}
	clear(tab.calls)
	tab.Turn, tab.thought, tab.answer = Turn{}, nil, nil
	s.Do(FindBranch{tab.Key, tab.Status.Dir})
	if s.blurred && ended.Stop == agent.StopAnswered {
		s.notify(tab, "has finished")
	} else if s.blurred && ended.Stop != agent.StopCancelled {
		s.notify(tab, "has stopped")
	}
}

func (s *State) ask(tab *Tab, card Card, need string) {
	tab.Cards = append(tab.Cards, card)
	if s.settle(); s.blurred || tab != s.Tab() {
		s.notify(tab, need)
	}
}

func (s *State) notify(tab *Tab, news string) { s.Do(Notify{"kicode " + news + ": " + tab.Title()}) }
