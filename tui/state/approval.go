package state

import (
	"strings"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/tui/layout"
	"kicode/tui/text"
)

func approvalCard(tab *Tab, need agent.ApprovalNeeded) *Confirm {
	answer := func(s *State, a gate.Answer) { s.Do(Call{tab.Key, Approve{need.ID, a}}) }
	decide := func(d gate.Decision) func(*State) { return func(s *State) { answer(s, gate.Answer{Decision: d}) } }
	card := &Confirm{
		id: need.ID, Reason: need.Reason, Question: "allow?", Hint: "what to do; esc goes back",
		Choices:   []Choice{{Key: "y", Label: "yes", Run: decide(gate.Once)}},
		OnMessage: func(s *State, words string) { answer(s, gate.Answer{Message: words}) },
	}
	if need.From != "" {
		card.Title = text.Line{layout.Ink(text.Info, need.From+" · ")}
	}
	card.Title = append(card.Title, layout.Bold(text.Warning, need.Tool))
	if need.Title != need.Detail {
		card.Title = append(card.Title, layout.Bold(text.Default, " "+text.Reveal(need.Title)))
	}
	if change := need.Change; change != nil {
		card.Body = layout.Diff(change.Diff).Revealed()
		card.Title = append(card.Title, layout.Outcome(layout.Changed(change.Added, change.Removed))...)
	} else {
		card.Body = layout.Code(need.Detail, text.Style{}).Revealed()
	}
	if rules := text.Reveal(strings.Join(need.Rules, ", ")); rules != "" {
		card.Choices = append(card.Choices,
			Choice{Key: "a", Label: "always", Detail: "allows " + rules + " for this session; p keeps that for the project", Run: decide(gate.ForSession)},
			Choice{Key: "p", Label: "project", Run: decide(gate.ForProject)})
	}
	card.Choices = append(card.Choices,
		Choice{Key: "n", Label: "no", Run: decide(gate.Refuse)},
		Choice{Key: "m", Label: "no, with a message"})
	return card
}

// askTrust asks whether a project's own settings may apply, if any wait for that.
func (s *State) askTrust(untrusted *config.Untrusted) {
	if s.Trust = nil; untrusted == nil {
		return
	}
	s.Trust = &Confirm{
		Title:    text.Line{layout.Bold(text.Warning, "Project settings "), layout.Ink(text.Default, s.Shorten(untrusted.Path))},
		Reason:   "These came with the folder. They can run programs and send your code elsewhere.",
		Body:     layout.Code(untrusted.Text, text.Style{}).Revealed(),
		Question: "trust?",
		Choices: []Choice{
			{Key: "y", Label: "yes", Run: func(s *State) { s.Do(Call{s.Tab().Key, Trust{untrusted}}) }},
			{Key: "n", Label: "not now", Run: func(s *State) {
				s.Tab().Note("ignoring " + strings.Join(untrusted.Keys, ", ") + " in the project's kicode.json; kicode --trust allows that")
			}},
		},
	}
}
