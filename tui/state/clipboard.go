package state

import (
	"slices"

	"kicode/providers"
	"kicode/tui/clipboard"
	"kicode/tui/editor"
	"kicode/tui/input"
	"kicode/tui/local"
	"kicode/tui/terminal"
)

func clipboardCommands() []Command {
	return []Command{
		{Name: "copy", Help: "Copy the conversation as Markdown", WhileBusy: true, Run: copyConversation},
		{Name: "paste", Help: "Paste the clipboard's text or image", WhileBusy: true, Run: func(s *State, _ string) { s.pasteClipboard() }},
		{Name: "editor", Args: "[text]", Help: "Write the prompt in $EDITOR", WhileBusy: true, Run: func(s *State, _ string) {
			s.Tab().Draft.InsertDraft(s.argument())
			s.editOutside()
		}},
	}
}

func clipboardActions() []Action {
	return []Action{
		{Name: "copy-answer", Keys: keys("ctrl+y"), Help: "Copy the last answer's Markdown", Scope: InTab, Run: (*State).copyAnswer},
		{Name: "paste", Keys: keys("ctrl+v", "alt+v"), Help: "Paste the clipboard's text or image", Scope: InField, Run: (*State).pasteClipboard},
		{Name: "upload", Keys: keys("alt+u"), Help: "Choose pictures or sounds to attach", Run: (*State).Upload},
		{Name: "editor", Keys: keys("ctrl+g"), Help: "Write the prompt in $EDITOR", Run: (*State).editOutside},
	}
}

// Copy puts text on the clipboard, and says how far that is known to have worked.
func (s *State) Copy(words string) { s.Do(Task{Work: Copy{words}}) }

// Copy is Work that puts text on the clipboard.
type Copy struct{ Text string }

// Do implements Work.
func (c Copy) Do(env Env) Then {
	outcome := clipboard.Copy(env.Context, c.Text)
	return func(s *State) {
		s.Say(outcome.Message)
		s.Do(Console(func(term *terminal.Terminal) Then {
			_, err := term.Write(outcome.Sequence)
			return Failure(err)
		}))
	}
}

func (s *State) copyAnswer() {
	for _, entry := range slices.Backward(s.Viewed().Entries) {
		if doc := entry.Doc(); doc != nil {
			s.Copy(doc.Source())
			return
		}
	}
	s.Refuse("there is no answer to copy")
}

func copyConversation(s *State, _ string) {
	if !s.Tab().Begun {
		s.Refuse("there is no conversation to copy")
		return
	}
	s.Do(Task{s.Tab().Key, WorkFunc(func(env Env) Then {
		whole, err := env.Session.Markdown()
		if err != nil {
			return Failure(err)
		}
		return func(s *State) { s.Copy(whole) }
	})})
}

func (s *State) pasteClipboard() {
	tab, field := s.Tab(), s.focused()
	s.Do(Await{WorkFunc(func(env Env) Then {
		words, image, err := clipboard.Paste(env.Context)
		pasted := input.NewPaste(words).Text
		return func(s *State) {
			switch {
			case err != nil:
				s.Refuse(err.Error())
			case image != nil:
				s.attach(tab, nil, []providers.Media{*image})
			case s.focused() != field:
				s.Refuse("not pasted: the keyboard moved on while the clipboard was being read")
			default:
				s.Paste(pasted)
			}
		}
	})})
}

// editOutside hands the draft to the user's own editor. What comes back as it was is a placeholder again.
func (s *State) editOutside() {
	tab := s.Tab()
	if s.Shown() != &tab.Draft {
		s.Refuse("a secret is never written to a file")
		return
	}
	draft, dir := tab.Draft.Draft(), tab.Status.Dir
	s.Do(Console(func(term *terminal.Terminal) Then {
		var edited string
		err := term.Lend(func() (err error) {
			edited, err = local.Edit(draft.Spelt(asShown), dir)
			return err
		})
		return func(*State) {
			if err != nil {
				tab.Warn(err.Error())
			} else {
				tab.Draft.Restore(editor.Weave(input.NewPaste(edited).Text, draft.Placeholders(), asShown))
			}
		}
	}))
}
