package state

import (
	"cmp"
	"slices"
	"time"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/sessions"
	"kicode/tui/editor"
	"kicode/tui/layout"
)

// earlierTabs is how many of a folder's stored sessions start on the bar. With them all,
// Tab would open one stale session after another on its way round to the first.
const earlierTabs = 4

// Tab is one session on the bar.
type Tab struct {
	// Key names the tab in effects and events. It is never reused.
	Key int
	// ID is the session's. A new session has none until it has opened.
	ID     string
	Status agent.Status
	Branch string

	Transcript layout.Transcript
	// Begun is set once there is a conversation, rather than only notes.
	Begun bool
	Draft editor.Editor
	// Cards wait for the user, oldest first.
	Cards   []Card
	Pending agent.Pending
	Turn    Turn
	Team    Team
	Log     []LogLine

	title  string // from the first request
	recall editor.Recall
	stage  stage
	before int64 // the item that the next page ends at; zero when there are no more
	paging bool
	// seekingStart keeps the view at the top while the pages before it arrive.
	seekingStart bool
	seeking      int64         // the item to jump to, once its page has been read
	returned     string        // the draft, as kicode put it there
	aside        editor.Editor // that draft, while a command is typed in its place
	folder       *folder       // nil until the session has been asked
	own          OwnCommands
	thought      *layout.Entry // streaming, like answer
	answer       *layout.Entry
	calls        map[string]*layout.Entry // running
}

// stage is how far a tab's session is from being usable.
type stage int

const (
	dormant stage = iota // listed, but not yet visited
	starting
	resuming
	opened
)

// Turn is what a tab's session is doing.
type Turn struct {
	Running bool
	// Requested is set from the sending of a prompt until its turn starts.
	Requested bool
	Stopping  bool
	Since     time.Time
	Activity  agent.Activity
}

// Busy reports whether a turn runs, or is about to.
func (t *Tab) Busy() bool { return t.Turn.Running || t.Turn.Requested }

func (t *Tab) atWork() bool { return t.Busy() && !t.Turn.Stopping || t.Team.Active() }

// Loading reports whether a stored conversation is still on its way.
func (t *Tab) Loading() bool { return t.stage == resuming }

// Title names the tab.
func (t *Tab) Title() string { return cmp.Or(t.Status.Title, t.title, "new session") }

// Note adds a line to the transcript that is not kept in the session.
func (t *Tab) Note(words string) { t.add(layout.NewEntry(layout.Note, words)) }

// Warn is Note for something that went wrong.
func (t *Tab) Warn(words string) { t.add(layout.NewEntry(layout.Warning, words)) }

func (t *Tab) add(e *layout.Entry) *layout.Entry {
	t.Transcript.Entries = append(t.Transcript.Entries, e)
	t.Begun = t.Begun || e.Kind != layout.Note && e.Kind != layout.Warning
	return e
}

// TabByKey returns a tab, or nil if it has been closed.
func (s *State) TabByKey(key int) *Tab {
	return first(s.Tabs, func(t *Tab) bool { return t.Key == key })
}

func (s *State) tabOf(id string) *Tab {
	return first(s.Tabs, func(t *Tab) bool { return id != "" && t.ID == id })
}

func (s *State) makeTab(id string) *Tab {
	s.lastTab++
	delete(s.older, id)
	tab := &Tab{Key: s.lastTab, ID: id, calls: map[string]*layout.Entry{}}
	tab.Status.State = sessions.State{Provider: s.Route.Name, BaseURL: s.Route.BaseURL, Model: s.Route.Model,
		Variant: s.Config.Variant, Dir: s.Root, Mode: string(gate.Build)}
	return tab
}

// addTab puts a tab at the front of the bar and in view, without opening its session.
func (s *State) addTab(id string) *Tab { return s.front(s.makeTab(id)) }

func (s *State) front(tab *Tab) *Tab {
	s.Tabs, s.Active = slices.Insert(s.Tabs, 0, tab), 0
	return tab
}

// tabLike makes a tab for a new session that has another's settings.
func (s *State) tabLike(other *Tab) *Tab {
	tab, like := s.makeTab(""), other.Status
	tab.Status.State = sessions.State{Provider: like.Provider, BaseURL: like.BaseURL, Model: like.Model, Variant: like.Variant, Dir: like.Dir, Mode: like.Mode}
	return tab
}

func (s *State) open(tab *Tab, latest bool) { s.start(tab, Open{ID: tab.ID, Latest: latest}) }

func (s *State) start(tab *Tab, open Open) {
	if open.Tab, tab.stage = tab.Key, starting; open.Stored() {
		tab.stage = resuming
	}
	s.Do(open)
	s.offerCommands()
}

// OpenTab goes to a stored session's tab, adding one if need be. With no id it starts a new session.
func (s *State) OpenTab(id string) *Tab {
	tab := s.tabOf(id)
	if tab == nil {
		tab = s.addTab(id)
	}
	s.Show(tab)
	return tab
}

// Show brings a tab into view. The one that it replaces goes on working.
func (s *State) Show(tab *Tab) {
	if i := slices.Index(s.Tabs, tab); i >= 0 {
		if s.Active = i; tab.stage == dormant {
			s.open(tab, false)
		}
		s.offerCommands()
	}
}

func (s *State) cycleTabs(by int) { s.Show(stepFrom(s.Tabs, s.Tab(), by)) }

// CloseTab takes a tab off the bar and stops its turn. Its session stays on disk.
func (s *State) CloseTab(tab *Tab) {
	s.Do(tab.closing())
	s.removeTab(tab)
}

func (t *Tab) closing() Close {
	if t.Begun || t.stage == dormant {
		return Close{Tab: t.Key, Hide: t.ID}
	}
	return Close{Tab: t.Key}
}

func (s *State) removeTab(tab *Tab) {
	i := slices.Index(s.Tabs, tab)
	if i < 0 {
		return
	}
	s.keepDraft(tab)
	if s.Tabs = slices.Delete(s.Tabs, i, i+1); len(s.Tabs) == 0 {
		s.addTab("")
	} else if i < s.Active || s.Active == len(s.Tabs) {
		s.Active--
	}
	s.Show(s.Tab())
}

// Opened answers Open.
type Opened struct {
	Tab    int
	ID     string
	Status agent.Status
	Err    error
}

func (o Opened) apply(s *State) {
	tab := s.TabByKey(o.Tab)
	switch {
	case tab == nil:
	case o.Err != nil:
		s.failedToOpen(tab, o.Err)
	default:
		// The list of stored sessions may have come first, with the one that was to be continued.
		if twin := s.tabOf(o.ID); twin != nil && twin != tab {
			tab.title = twin.title
			s.removeTab(twin)
		}
		tab.ID, tab.stage = o.ID, opened
		s.hear(tab, o.Status)
		s.Do(FindBranch{tab.Key, tab.Status.Dir})
		s.survey(tab)
	}
}

func (s *State) failedToOpen(tab *Tab, err error) {
	initial := tab.Key == 1
	switch {
	case initial && s.Session != "":
		s.Do(Quit{err})
	case initial && s.Continue:
		s.Continue = false
		tab.Warn(err.Error() + "; this is a new session")
		tab.Turn = Turn{}
		s.open(tab, false)
	case len(s.Tabs) == 1 && tab.ID == "":
		s.Do(Quit{err})
	default:
		s.Do(Close{Tab: tab.Key})
		s.removeTab(tab)
		s.Tab().Warn(err.Error())
	}
}

// Listed brings the folder's stored sessions, newest first, less those whose tabs were closed.
type Listed struct{ Sessions []sessions.Info }

func (l Listed) apply(s *State) {
	s.older = map[string]bool{}
	for i, info := range l.Sessions {
		tab := s.tabOf(info.ID)
		if tab == nil && i < earlierTabs {
			tab = s.makeTab(info.ID)
			s.Tabs = append(s.Tabs, tab)
		}
		if tab != nil {
			tab.title = info.Title
		} else {
			s.older[info.ID] = true
		}
	}
}

// Older counts the stored sessions that would be on the bar if it started with them all.
func (s *State) Older() int { return len(s.older) }
