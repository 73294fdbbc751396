package state

import (
	"slices"
	"strings"
)

// Completion is the list above the prompt that offers ends to what is being typed.
type Completion struct {
	Suggestions []Suggestion
	Cursor      int

	// draft and caret are what the suggestions were made for, or closed on.
	draft  string
	caret  int
	closed bool
	// waiting is set while the suggestions are those for an earlier draft. accepted takes the first that comes.
	waiting, accepted bool
}

// Suggestion is one row of a Completion.
type Suggestion struct {
	Label, Hint, Detail string
	// Accept completes the draft.
	Accept func(*State)
	// Submits is set if Enter, having accepted the suggestion, also sends the draft.
	Submits bool
}

func (s *State) complete() {
	draft := &s.Tab().Draft
	if s.Panel != nil || s.Card() != nil {
		s.Completion.Suggestions = nil
	} else if draft.Text() != s.Completion.draft || draft.Caret() != s.Completion.caret {
		s.suggest()
	}
}

// suggest makes the suggestions again, as is needed when more has become known.
func (s *State) suggest() {
	draft := &s.Tab().Draft
	s.Completion = Completion{draft: draft.Text(), caret: draft.Caret()}
	if s.Completion.Suggestions = suggestCommands(s); len(s.Completion.Suggestions) == 0 {
		s.Completion.Suggestions = suggestFiles(s)
	}
}

// closeCompletion offers nothing until the draft changes.
func (s *State) closeCompletion() {
	draft := &s.Tab().Draft
	s.Completion = Completion{draft: draft.Text(), caret: draft.Caret(), closed: true}
}

// suggestAgain takes in what has become known, unless the user has closed the list or begun to walk it.
func (s *State) suggestAgain() {
	was := s.Completion
	if was.closed || was.Cursor > 0 || s.Panel != nil || s.Card() != nil {
		s.Completion.waiting = false
		return
	}
	if s.suggest(); was.accepted {
		s.acceptSuggestion()
	}
}

// acceptSuggestion completes the draft, or will once the best suggestion for it is known.
func (s *State) acceptSuggestion() {
	switch c := &s.Completion; {
	case c.waiting && c.Cursor == 0:
		c.accepted = true
	case len(c.Suggestions) > 0:
		c.Suggestions[c.Cursor].Accept(s)
	}
}

// ClickSuggestion picks by label, since a key may have changed the rows after they were drawn.
func (s *State) ClickSuggestion(label string) {
	if row := slices.IndexFunc(s.Completion.Suggestions, func(offered Suggestion) bool { return offered.Label == label }); row >= 0 {
		s.pickSuggestion(row)
	}
}

func (s *State) pickSuggestion(row int) {
	suggestion := s.Completion.Suggestions[row]
	if s.Completion.Cursor = row; suggestion.Submits {
		suggestion.Accept(s)
		s.submit()
	} else {
		s.acceptSuggestion()
	}
}

func completionActions() []Action {
	open := func(s *State) bool { return len(s.Completion.Suggestions) > 0 }
	move := func(by int) func(*State) {
		return func(s *State) {
			c := &s.Completion
			c.Cursor = circular(c.Cursor+by, len(c.Suggestions))
		}
	}
	return []Action{
		{Name: "complete", Keys: keys("tab"), Help: "Accept a suggestion", When: func(s *State) bool { return open(s) || s.Completion.waiting }, Run: (*State).acceptSuggestion},
		{Name: "suggestion-run", Keys: keys("enter"), When: open, Run: func(s *State) { s.pickSuggestion(s.Completion.Cursor) }},
		{Name: "suggestion-up", Keys: keys("up"), When: open, Run: move(-1)},
		{Name: "suggestion-down", Keys: keys("down"), When: open, Run: move(1)},
		{Name: "suggestion-close", Keys: keys("esc"), When: open, Run: (*State).closeCompletion},
	}
}

// suggestCommands offers the command that the word names, then those that begin with it, then those that hold it.
func suggestCommands(s *State) []Suggestion {
	word, rest, ok := slashWord(strings.ToLower(s.Tab().Draft.Text()))
	if !ok || rest != "" {
		return nil
	}
	var ranks [3][]Suggestion
	for _, command := range s.commands {
		rank := 2
		switch {
		case command.Name == word || slices.Contains(command.Aliases, word):
			rank = 0
		case strings.HasPrefix(command.Name, word):
			rank = 1
		case !strings.Contains(command.Name, word):
			continue
		}
		line := "/" + command.Name
		if command.Args != "" {
			line += " "
		}
		ranks[rank] = append(ranks[rank], Suggestion{
			Label: "/" + command.Name, Hint: command.Args, Detail: command.Help, Submits: !command.needsArgs(),
			Accept: func(s *State) { s.Tab().Draft.SetText(line) },
		})
	}
	return slices.Concat(ranks[:]...)
}
