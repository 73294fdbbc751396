package state

import (
	"cmp"

	"kicode/agent"
	"kicode/tui/layout"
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
