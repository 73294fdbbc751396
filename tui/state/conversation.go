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

// hear takes in an event of a tab's session.
func (s *State) hear(tab *Tab, event agent.Event) {
	words, warning := describeEvent(event, s.Now)
	tab.log(s.Now, words, warning)
	switch event := event.(type) {
	case agent.TurnStarted:
		if tab.Turn.Requested {
			tab.Team.Open = nil // the user has written to the session, and wants its answer
		}
		tab.Team.oldTodos = tab.Status.Todos
		tab.Turn = Turn{Running: true, Stopping: tab.Turn.Stopping, Since: s.Now}
	case agent.TurnEnded:
		s.endTurn(tab, event)
	case agent.Status:
		if event.Dir = cmp.Or(event.Dir, tab.Status.Dir); event.Dir != tab.Status.Dir {
			s.Do(FindBranch{tab.Key, event.Dir})
		}
		tab.Status = event
	case agent.Pending:
		tab.Pending = event
	case agent.ApprovalNeeded:
		s.ask(tab, approvalCard(tab, event), tab.waiting(event), "needs your approval")
	case agent.AnswersNeeded:
		s.ask(tab, newForm(tab, event), tab.asking(), "has a question")
	case agent.Withdrawn:
		s.dropCards(tab, func(c Card) bool { return c.guard().id == event.ID })
		s.settle()
	case agent.Subagent:
		if tab.Team.update(event, s.Now) {
			words, warning := describeSubagent(event)
			tab.log(s.Now, words, warning)
		}
	case agent.FromSubagent:
		tab.Team.overhear(event, s.Now)
	default:
		tab.transcribe(event, s.Now)
		tab.Team.connect(tab, "", event)
	}
	s.hintKeys(tab, event)
}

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

func (s *State) endTurn(tab *Tab, ended agent.TurnEnded) {
	if tab.abandonCalls(); ended.Stop == agent.StopCancelled && tab == s.Tab() {
		s.Say("turn interrupted")
	}
	s.Do(FindBranch{tab.Key, tab.Status.Dir})
	if s.blurred && ended.Stop == agent.StopAnswered {
		s.notify(tab, "has finished")
	} else if s.blurred && ended.Stop != agent.StopCancelled {
		s.notify(tab, "has stopped")
	}
}

// asking returns the call that puts questions, or nil.
func (t *Tab) asking() *layout.Entry {
	for _, call := range t.calls {
		if call.Card.Tool == "ask" && !call.Waiting {
			return call
		}
	}
	return nil
}

// ask queues a card. The call that waits for it, if that is known, says so.
func (s *State) ask(tab *Tab, card Card, call *layout.Entry, need string) {
	if card.guard().call = call; call != nil {
		call.Waiting = true
	}
	tab.Cards = append(tab.Cards, card)
	if s.settle(); s.blurred || tab != s.Tab() {
		s.notify(tab, need)
	}
}

func (s *State) notify(tab *Tab, news string) { s.Do(Notify{"kicode " + news + ": " + tab.Title()}) }
