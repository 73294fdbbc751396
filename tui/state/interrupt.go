package state

import (
	"slices"

	"kicode/tui/editor"
)

func (s *State) stop() {
	if tab := s.Tab(); tab.Busy() {
		tab.Turn.Stopping = true
		s.Do(Call{tab.Key, Stop{tab.Key}})
	}
}

func (s *State) interrupt() {
	switch tab := s.Tab(); {
	case tab.Busy() && !tab.Turn.Stopping:
		s.ClosePanel()
		s.stop()
	case s.Panel != nil:
		s.ClosePanel()
	case len(tab.Cards) > 0 && !tab.Busy():
		// A background call is asking, and no turn runs whose end would withdraw its card.
		tab.Cards[0].refuse(s)
	case !tab.Draft.Empty():
		tab.Draft.SetText("")
		tab.recall = editor.Recall{}
	default:
		s.quit()
	}
}

// quit leaves, but asks for the key again if that would stop work which is out of sight.
func (s *State) quit() {
	if slices.ContainsFunc(s.Tabs, (*Tab).atWork) && !s.warned {
		s.warned = true
		s.Refuse("a session is still working; press again to quit")
		return
	}
	s.leave()
}

func (s *State) leave() {
	for _, tab := range s.Tabs {
		s.keepDraft(tab)
	}
	s.Do(Quit{})
}
