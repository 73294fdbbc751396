package state

import (
	"cmp"
	"slices"
	"strings"

	"kicode/agent"
	"kicode/tui/editor"
)

// takeDraft empties the editor of a line that has been acted on.
func (t *Tab) takeDraft() { t.Draft, t.aside, t.recall = t.aside, editor.Editor{}, editor.Recall{} }

// remember lets Up recall a draft: in this run, and in later ones if it is stored.
func (s *State) remember(draft editor.Draft, stored bool) {
	line := draft.Line()
	if len(s.History) > 0 && s.History[len(s.History)-1] == line {
		return
	}
	if s.History = append(s.History, line); stored {
		s.Do(Record{line})
	}
}

// Recalled brings the prompts of earlier runs, oldest first.
type Recalled struct{ Prompts []string }

func (r Recalled) apply(s *State) { s.History = slices.Concat(r.Prompts, s.History) }

// keepDraft leaves the draft of a tab that is going in the history. A command is left out, since it may hold a key.
func (s *State) keepDraft(tab *Tab) {
	draft := tab.Draft.Draft()
	if words := draft.Expanded(); strings.TrimSpace(words) != "" && words[0] != '/' {
		s.remember(draft, true)
	}
}

// GiveBack puts a prompt in a tab's editor with its attachments, on a line after whatever is there.
func (s *State) GiveBack(tab *Tab, prompt agent.Prompt) {
	tab.giveBack(func() { tab.insertPrompt(prompt, s.pastesOf(prompt)) })
}

// pastesOf returns the parts of a prompt that were folded pastes, longest first. The session
// keeps only their words, in which an @ would count as typed, so the history is asked.
func (s *State) pastesOf(prompt agent.Prompt) (pastes []editor.Placeholder) {
	words := cmp.Or(prompt.Shown, prompt.Text)
	for _, line := range s.History {
		for _, paste := range editor.FromLine(line).Placeholders() {
			if strings.Contains(words, paste.Text) {
				pastes = append(pastes, paste)
			}
		}
	}
	slices.SortFunc(pastes, func(a, b editor.Placeholder) int { return len(b.Text) - len(a.Text) })
	return pastes
}

func (t *Tab) giveBack(insert func()) {
	end, untouched := len(t.Draft.Text()), t.Draft.Empty() || t.asReturned()
	if end > 0 {
		t.Draft.Replace(end, end, "\n")
	}
	if insert(); untouched {
		t.returned = t.Draft.Draft().Expanded()
	}
}

// asReturned reports whether the draft is one that came back, and has not been worked on since.
func (t *Tab) asReturned() bool { return t.returned != "" && t.Draft.Draft().Expanded() == t.returned }

// setAside clears the way for a slash after a prompt that came back. What follows
// is likely /redo, or a /key that must not become the end of a prompt.
func (t *Tab) setAside() {
	if t.Draft.Caret() == len(t.Draft.Text()) && t.asReturned() {
		t.Draft, t.aside = editor.Editor{}, t.Draft
	}
}

// resumeDraft brings back what was set aside, before what was typed, once that can be no command.
func (s *State) resumeDraft() {
	tab := s.Tab()
	if tab.aside.Empty() {
		return
	}
	word, rest, slash := slashWord(strings.ToLower(tab.Draft.Text()))
	fits := func(name string) bool { return name == word || rest == "" && strings.HasPrefix(name, word) }
	if !slash || !slices.ContainsFunc(s.commands, func(c Command) bool { return fits(c.Name) || slices.ContainsFunc(c.Aliases, fits) }) {
		typed := tab.Draft.Draft()
		tab.takeDraft()
		tab.Draft.InsertDraft(typed)
	}
}
