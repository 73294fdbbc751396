package state

import (
	"cmp"
	"slices"
	"strings"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/layout"
)

// fork copies a session into a new tab: all of it, or what came before a prompt, which goes in the editor.
func (s *State) fork(from *Tab, at *sessions.Item) {
	if !from.Begun && !from.Loading() {
		s.Refuse("there is nothing to fork yet")
		return
	}
	s.Do(Call{from.Key, WorkFunc(func(env Env) Then {
		open := Open{Fork: env.Session}
		var prompt agent.Prompt
		if at != nil {
			open.Before, prompt = at.Seq, env.Session.PromptOf(at)
		}
		return inTab(from.Key, func(s *State, from *Tab) {
			tab := s.front(s.tabLike(from))
			s.start(tab, open)
			// The mark goes first, since a tab shows little more than a word.
			s.name(tab, "fork: "+strings.TrimPrefix(from.Title(), "fork: "))
			if tab.Note("forked from " + from.ID + "; both work on the same files"); at != nil {
				s.GiveBack(tab, prompt)
			}
		})
	})})
}

// ListPrompts is Work that reads every prompt of a session for its timeline.
type ListPrompts struct {
	Show func([]*sessions.Item, error) Then
}

// Do implements Work.
func (l ListPrompts) Do(env Env) Then { return l.Show(env.Session.Items(sessions.Prompt)) }

func showTimeline(s *State, _ string) {
	tab := s.Tab()
	onPrompt := func(run func(*State, *sessions.Item)) func(*State, Row) {
		return func(s *State, row Row) {
			if item, ok := row.Value.(*sessions.Item); ok {
				run(s, item)
			}
		}
	}
	list := &List{Title: "Timeline", Note: "loading…",
		OnChoose: onPrompt(func(s *State, item *sessions.Item) {
			tab.seeking, tab.seekingStart, tab.Team.Open = item.Seq, false, nil
			s.seek(tab)
		}),
		Keys: []ListKey{
			{Key: "ctrl+r", Label: "rewind to before it", Run: onPrompt(func(s *State, item *sessions.Item) {
				if tab.Busy() {
					s.Refuse("a rewind must wait for the turn to end")
					return
				}
				s.ClosePanel()
				s.revert(tab, func(session *host.Session) (agent.Undone, error) { return session.Rewind(item.Seq) })
			})},
			{Key: "ctrl+f", Label: "fork there", Run: onPrompt(func(s *State, item *sessions.Item) {
				s.ClosePanel()
				s.fork(tab, item)
			})},
		}}
	s.Choose(list, nil)
	s.Do(Task{tab.Key, ListPrompts{func(prompts []*sessions.Item, err error) Then {
		return func(s *State) {
			rows := make([]Row, len(prompts))
			for i, item := range prompts {
				const searched = 4 << 10
				words := cmp.Or(item.Shown, item.Message.Text, "(attachments)")
				rows[i] = Row{Label: headline(words), Detail: s.age(item.At), Keywords: words[:min(len(words), searched)], Current: i == len(prompts)-1, Value: item}
			}
			if list.Note = ""; err != nil {
				list.Note = err.Error()
			} else if len(rows) == 0 {
				list.Note = "nothing has been asked yet"
			}
			list.setRows(rows)
		}
	}}})
}

// seek brings the item that a tab is seeking to the top of the view, once the pages back to it have been read.
func (s *State) seek(tab *Tab) {
	sought := func(e *layout.Entry) bool { return e.Item != nil && e.Item.Seq == tab.seeking }
	if i := slices.IndexFunc(tab.Transcript.Entries, sought); i >= 0 {
		tab.Transcript.Hold(layout.Position{Entry: i})
		tab.seeking = 0
	} else if tab.before == 0 {
		tab.seeking = 0
	} else {
		s.loadPage(tab)
	}
}
