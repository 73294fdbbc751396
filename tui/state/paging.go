package state

import (
	"cmp"

	"kicode/sessions"
	"kicode/tui/layout"
)

// pageMargin is how near the oldest loaded entry the view comes before more are read.
const pageMargin = 20

// Paged brings stored items that go before all those in the transcript.
type Paged struct {
	Tab int
	// Before is the LoadPage's.
	Before int64
	Items  []*sessions.Item
	More   bool
	Err    error
}

func (p Paged) apply(s *State) {
	tab := s.TabByKey(p.Tab)
	// A page may have been asked for before an undo read the transcript afresh.
	if tab == nil || p.Before != 0 && p.Before != tab.before {
		return
	}
	if tab.paging, tab.before = false, 0; p.More && len(p.Items) > 0 {
		tab.before = p.Items[0].Seq
	}
	if p.Err != nil {
		tab.Warn("earlier messages could not be read: " + p.Err.Error())
	}
	var page Tab
	for _, item := range p.Items {
		page.addItem(item)
	}
	tab.Team.relink(page.Transcript.Entries)
	tab.Transcript.Prepend(page.Transcript.Entries)
	if tab.seekingStart {
		tab.Transcript.Hold(layout.Position{})
		tab.seekingStart = tab.before != 0
	}
	tab.Begun, tab.title = tab.Begun || len(p.Items) > 0, cmp.Or(tab.title, page.title)
	if tab.seeking != 0 {
		s.seek(tab)
	}
}

func (s *State) loadOlder(tab *Tab) {
	if s.Drawn.Window.Top.Entry < pageMargin {
		s.loadPage(tab)
	}
}

func (s *State) loadPage(tab *Tab) {
	if tab.before != 0 && !tab.paging {
		tab.paging = true
		s.Do(LoadPage{tab.Key, tab.before})
	}
}
