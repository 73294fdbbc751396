package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/layout"
)

// resume goes to a session by its id, or else to the latest that is not in view.
func resume(s *State, id string) {
	if tab := s.tabOf(id); tab != nil {
		s.Show(tab)
		return
	}
	latest := id == "" || id == host.Latest
	s.inSession(func(env Env) Then {
		stored, err := env.Host.Store().List()
		own := env.Session.ID()
		i := slices.IndexFunc(stored, func(info sessions.Info) bool { return info.ID == id || latest && info.ID != own })
		switch {
		case i >= 0:
			return func(s *State) { s.reopen(stored[i]) }
		case err != nil:
			return Failure(err)
		case latest:
			return func(s *State) { s.Refuse("this folder has no other session") }
		}
		// The list passes over a log that is damaged, which has a better reason.
		log, err := env.Host.Store().Peek(id)
		if err == nil {
			err = cmp.Or(log.Close(), fmt.Errorf("%s is a subagent's session", id))
		} else if errors.Is(err, sessions.ErrNotFound) {
			err = fmt.Errorf("%w: %s", sessions.ErrNotFound, id) // its own advice is for the command line
		}
		return Failure(fmt.Errorf("%w; /sessions lists this folder's", err))
	})
}

func (s *State) reopen(info sessions.Info) { s.OpenTab(info.ID).title = info.Title }

// sessionPicker is the list of the folder's stored sessions.
type sessionPicker struct {
	List
	all []sessions.Info
	// found has what the search of their text found, by id.
	found      map[string]string
	stopSearch func()
}

// ListSessions is Work that reads the folder's stored sessions for their panel.
type ListSessions struct {
	Show func([]sessions.Info, error) Then
}

// Do implements Work.
func (l ListSessions) Do(env Env) Then { return l.Show(env.Host.Store().List()) }

// OpenSessions lists the folder's sessions, with a search for some words.
func (s *State) OpenSessions(words string) {
	p := &sessionPicker{stopSearch: func() {}}
	p.List = List{Title: "Sessions", Note: "loading…", OnSearch: p.search,
		OnClose: func(*State) { p.stopSearch() },
		OnChoose: func(s *State, row Row) {
			p.stopSearch()
			s.reopen(row.Value.(sessions.Info))
		}}
	p.offerRemoval("delete", p.askToDelete)
	p.Search.SetText(headline(words))
	s.Choose(&p.List, nil)
	s.Do(Task{Work: ListSessions{func(all []sessions.Info, err error) Then {
		return func(s *State) {
			p.all = all
			if p.search(s, p.Search.Text()); err != nil {
				p.Note = err.Error()
			} else if len(all) == 0 {
				p.Note = "this folder has no sessions yet"
			}
		}
	}}})
}

// search shows the titles that match at once, and then what it finds in the conversations.
func (p *sessionPicker) search(s *State, query string) {
	p.stopSearch()
	p.Note, p.found = "", nil
	if p.show(s); strings.TrimSpace(query) == "" || len(p.all) == 0 {
		return
	}
	p.Note = "searching…"
	var work Work
	work, p.stopSearch = stoppable(func(env Env) Then {
		matches, err := env.Host.Store().Search(env.Context, query)
		return func(s *State) { p.searchEnded(env.Context, s, matches, err) }
	})
	s.Do(Task{Work: work})
}

func (p *sessionPicker) searchEnded(ctx context.Context, s *State, matches []sessions.Info, err error) {
	if ctx.Err() != nil {
		return
	}
	if p.Note, p.found = "", map[string]string{}; err != nil {
		p.Note = err.Error()
	}
	for _, info := range matches {
		p.found[info.ID] = info.Preview
	}
	p.show(s)
}

func (p *sessionPicker) show(s *State) {
	query := strings.ToLower(strings.TrimSpace(p.Search.Text()))
	words := strings.Fields(query)
	var rows []Row
	for _, info := range p.all {
		passage, found := p.found[info.ID]
		// A few letters would match ids by chance.
		const leastID = 4
		if !found && !holdsAll(strings.ToLower(info.Title), words) && (len(query) < leastID || !strings.HasPrefix(info.ID, query)) {
			continue
		}
		row := Row{ID: info.ID, Label: cmp.Or(info.Title, info.ID), Detail: s.age(info.Updated),
			Help: layout.Dotted(info.ID, cmp.Or(passage, info.Preview)), Value: info}
		if tab := s.tabOf(info.ID); tab == s.Tab() {
			row.Mark = "●"
		} else if tab != nil && tab.Busy() {
			row.Mark = "◐"
		}
		rows = append(rows, row)
	}
	p.setRows(rows)
}

func (p *sessionPicker) askToDelete(s *State, row Row, confirm func(*State, string, Then)) {
	if tab := s.tabOf(row.ID); tab != nil && tab.stage != dormant {
		s.Refuse("that session is open; close its tab first")
		return
	}
	confirm(s, "delete “"+row.Label+"” for good", func(s *State) {
		s.Do(Task{Work: WorkFunc(func(env Env) Then {
			err := env.Host.Store().Delete(row.ID)
			return func(s *State) { p.deleted(s, row, err) }
		})})
	})
}

func (p *sessionPicker) deleted(s *State, row Row, err error) {
	if err != nil {
		s.Refuse(err.Error())
		return
	}
	s.removeTab(s.tabOf(row.ID))
	delete(s.older, row.ID)
	p.all = slices.DeleteFunc(p.all, func(info sessions.Info) bool { return info.ID == row.ID })
	p.show(s)
	s.Say("deleted “" + row.Label + "”")
}
