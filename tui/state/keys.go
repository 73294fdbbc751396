package state

import (
	"slices"
	"time"

	"kicode/tui/editor"
	"kicode/tui/layout"
)

// repeatDelay is a little longer than systems wait before they repeat a held key.
const repeatDelay = 750 * time.Millisecond

func keys(names ...string) []string { return names }

func sessionActions() []Action {
	return []Action{
		{Name: "send", Keys: keys("enter"), Help: "Send the prompt, or steer the running turn", Run: (*State).submit},
		{Name: "interrupt", Keys: keys("ctrl+c"), Help: "Stop the turn; else clear the prompt; else quit", Scope: Everywhere, Run: (*State).interrupt},
		{Name: "stop", Keys: keys("esc"), Help: "Close a panel; else stop the turn", Run: (*State).stop},
		{Name: "quit", Keys: keys("ctrl+d"), Help: "Quit, from an empty prompt", When: untouched, Run: (*State).quit},
		{Name: "suspend", Keys: keys("ctrl+z"), Help: "Go back to the shell until fg", Scope: Everywhere, Run: func(s *State) { s.Do(Suspend{}) }},
		{Name: "mode", Keys: keys("shift+tab"), Help: "Switch between build and plan", Run: (*State).ToggleMode},
		{Name: "commands", Keys: keys("ctrl+p"), Help: "List the commands", Scope: Everywhere, Run: (*State).OpenPalette},
		{Name: "next-tab", Keys: keys("tab", "ctrl+pgdown"), Help: "Go to the next session", Scope: InTab, Run: func(s *State) { s.cycleTabs(1) }},
		{Name: "previous-tab", Keys: keys("ctrl+pgup"), Help: "Go to the previous session", Scope: InTab, Run: func(s *State) { s.cycleTabs(-1) }},
		{Name: "close-tab", Keys: keys("ctrl+w"), Help: "Close the tab, from an empty prompt", When: untouched, Run: func(s *State) { s.CloseTab(s.Tab()) }},
	}
}

// untouched holds on an empty prompt, unless a deleting key that is being held down emptied it.
func untouched(s *State) bool {
	deleting := slices.Concat(s.keysOf("delete-word-left"), s.keysOf("delete"), s.keysOf("close-tab"))
	return s.Tab().Draft.Empty() && (!slices.Contains(deleting, s.lastKey) || s.Now.Sub(s.lastKeyAt) > repeatDelay)
}

func viewActions() []Action {
	scroll := func(rows int) func(*State) { return func(s *State) { s.Scroll(rows) } }
	page := func(by int) func(*State) { return func(s *State) { s.Scroll(by * max(s.Drawn.Transcript.H-2, 1)) } }
	return []Action{
		{Name: "scroll-up", Keys: keys("shift+up"), Help: "Scroll up a row", Scope: InTab, Run: scroll(-1)},
		{Name: "scroll-down", Keys: keys("shift+down"), Help: "Scroll down a row", Scope: InTab, Run: scroll(1)},
		{Name: "page-up", Keys: keys("pgup"), Help: "Scroll up a page", Scope: InTab, Run: page(-1)},
		{Name: "page-down", Keys: keys("pgdown"), Help: "Scroll down a page", Scope: InTab, Run: page(1)},
		{Name: "top", Keys: keys("ctrl+home"), Help: "Go to the start", Scope: InTab, Run: (*State).toStart},
		{Name: "bottom", Keys: keys("ctrl+end"), Help: "Go to the end", Scope: InTab, Run: (*State).ToEnd},
		{Name: "fold", Keys: keys("ctrl+o"), Help: "Unfold or fold output", Scope: InTab, Run: func(s *State) { s.Unfolded = !s.Unfolded }},
		{Name: "thinking", Keys: keys("ctrl+t"), Help: "Show or hide reasoning", Scope: InTab, Run: (*State).toggleThinking},
		{Name: "redraw", Keys: keys("ctrl+l"), Help: "Paint the screen again", Scope: Everywhere, Run: func(s *State) { s.Do(Redraw{}) }},
	}
}

func (s *State) toStart() {
	tab, viewed := s.Tab(), s.Viewed()
	viewed.Hold(layout.Position{})
	tab.seekingStart = tab.before != 0 && viewed == &tab.Transcript
}

// ToEnd makes the transcript follow the conversation again.
func (s *State) ToEnd() { s.Viewed().Held, s.Tab().seekingStart = false, false }

func (s *State) toggleThinking() {
	if s.Display.Thinking == "hide" {
		s.Display.Thinking = "show"
		s.Say("reasoning is shown")
	} else {
		s.Display.Thinking = "hide"
		s.Say("reasoning is hidden")
	}
}

func editActions() []Action {
	edit := func(name string, action editor.Action, help string, keys ...string) Action {
		return Action{Name: name, Keys: keys, Help: help, Scope: InField, Run: func(s *State) { s.focused().Do(action) }}
	}
	return []Action{
		{Name: "newline", Keys: keys("ctrl+j", "shift+enter", "alt+enter"), Help: "Start a new line", Scope: InTab, Run: func(s *State) { s.focused().Insert("\n") }},
		{Name: "up", Keys: keys("up"), Help: "Up a line, then to earlier prompts", Run: func(s *State) { s.moveRows(-1) }},
		{Name: "down", Keys: keys("down"), Help: "Down a line, then to later prompts", Run: func(s *State) { s.moveRows(1) }},
		edit("left", editor.Left, "Back a character", "left"),
		edit("right", editor.Right, "Forward a character", "right"),
		edit("word-left", editor.WordLeft, "Back a word", "alt+left", "ctrl+left", "alt+b"),
		edit("word-right", editor.WordRight, "Forward a word", "alt+right", "ctrl+right", "alt+f"),
		edit("line-start", editor.LineStart, "To the start of the line", "home", "ctrl+a", "super+left"),
		edit("line-end", editor.LineEnd, "To the end of the line", "end", "ctrl+e", "super+right"),
		edit("backspace", editor.Backspace, "Delete back", "backspace", "shift+backspace", "ctrl+h"),
		edit("delete", editor.Delete, "Delete forward", "delete", "ctrl+d"),
		edit("delete-word-left", editor.DeleteWordLeft, "Delete the word before", "ctrl+w", "alt+backspace", "ctrl+backspace"),
		edit("delete-word-right", editor.DeleteWordRight, "Delete the word after", "alt+d", "alt+delete", "ctrl+delete"),
		edit("delete-to-start", editor.DeleteToStart, "Delete to the start of the line", "ctrl+u", "super+backspace"),
		edit("delete-to-end", editor.DeleteToEnd, "Delete to the end of the line", "ctrl+k"),
		edit("yank", editor.Yank, "Put back deleted words", "alt+y"),
		edit("undo", editor.Undo, "Undo an edit", "ctrl+_", "ctrl+-", "ctrl+/", "super+z"),
		edit("redo", editor.Redo, "Redo an edit", "alt+/", "shift+super+z"),
	}
}

func (s *State) moveRows(by int) {
	tab := s.Tab()
	if !tab.Draft.MoveRows(by, s.Drawn.Editor) {
		tab.recall.Move(&tab.Draft, s.History, by)
		// A recalled command must not open the palette, which would take the arrows.
		s.closeCompletion()
	}
}
