package state

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"kicode/agent"
	"kicode/tui/layout"
	"kicode/tui/markdown"
	"kicode/tui/text"
)

func sessionCommands() []Command {
	return []Command{
		{Name: "btw", Args: "<question>", Help: "Ask a side question that is not recorded", WhileBusy: true, Unrecorded: true, Run: askAside},
		{Name: "cd", Aliases: []string{"project"}, Args: "<folder>", Help: "Move this session to another folder", Run: changeDir},
		{Name: "clear", Help: "Start afresh here; the session stays on disk", Run: clearTab},
		{Name: "compact", Args: "[prompt]", Help: "Summarise the conversation to make room", Run: compact},
		{Name: "continue", Help: "Go to the latest other session", WhileBusy: true, Run: func(s *State, _ string) { resume(s, "") }},
		{Name: "diff", Args: "[turn|session]", Help: "Show what has changed, by file", WhileBusy: true, Run: showDiff},
		{Name: "export", Help: "Save the conversation as a Markdown file", WhileBusy: true, Run: export},
		{Name: "fork", Help: "Copy this session into a new tab", Run: func(s *State, _ string) { s.fork(s.Tab(), nil) }},
		{Name: "init", Help: "Record kicode.json and have AGENTS.md proposed", Run: initProject},
		{Name: "redo", Help: "Bring back what was undone", Run: redo},
		{Name: "rename", Args: "<name>", Help: "Name this session", WhileBusy: true, Run: rename},
		{Name: "resume", Args: "[id]", Help: "Go to a session, or the latest other one", WhileBusy: true, Run: resume},
		{Name: "review", Args: "[ref]", Help: "Have the model review git's diff", Run: review},
		{Name: "sessions", Aliases: []string{"open"}, Args: "[words]", Help: "Search, open or delete sessions", WhileBusy: true, Run: showSessions},
		{Name: "timeline", Help: "Jump to a prompt, or rewind or fork there", WhileBusy: true, Run: showTimeline},
		{Name: "undo", Help: "Drop the last request and restore its files", Run: undo},
		{Name: "worktrees", Args: "[name]", Help: "Open, create or remove git worktrees", WhileBusy: true, Run: showWorktrees},
	}
}

// inTab returns a result for one tab, which is dropped if that has been closed meanwhile.
func inTab(key int, then func(*State, *Tab)) Then {
	return func(s *State) {
		if tab := s.TabByKey(key); tab != nil {
			then(s, tab)
		}
	}
}

// failedIn is Failure for a tab that may no longer be in view.
func failedIn(key int, err error) Then {
	if err == nil {
		return nil
	}
	return inTab(key, func(_ *State, tab *Tab) { tab.Warn(err.Error()) })
}

// stoppable returns Work whose Context also ends when stop is called.
func stoppable(work WorkFunc) (_ Work, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	return WorkFunc(func(env Env) Then {
		defer context.AfterFunc(env.Context, stop)()
		env.Context = ctx
		return work(env)
	}), stop
}

func askAside(s *State, question string) {
	const longestShown = 400
	draft := s.argument()
	asked := text.Line{layout.Bold(text.Secondary, strings.Join(strings.Fields(question), " "))}.Truncate(longestShown)
	answer, foot := &markdown.Doc{}, layout.Lines(text.Line{layout.Ink(text.Muted, "…")})
	work, stop := stoppable(func(env Env) Then {
		prompt, err := withFiles(env, promptOf(draft), draft)
		if err == nil && len(prompt.Media) > 0 {
			err = errors.New("a side question takes no pictures or sounds; ask it as a prompt")
		}
		if err == nil {
			err = env.Session.Aside(env.Context, prompt.Text, func(words string) {
				env.Stream(func(*State) { answer.Append(words) })
			})
		}
		return func(s *State) {
			end := layout.Ink(text.Muted, "not kept in the session")
			if err != nil {
				end = layout.Ink(text.Warning, Advice(err.Error()))
			} else if answer.Source() == "" {
				end = layout.Ink(text.Warning, "the model gave no answer; ask again")
			}
			*foot = *layout.Lines(nil, text.Line{end})
			width := max(s.Drawn.Body.W, 1)
			for _, job := range answer.Unhighlighted(width, 0, answer.Height(width)) {
				s.Do(Highlight{answer, job})
			}
		}
	})
	s.Panel = &Pager{Title: "By the way", Body: layout.Stack{layout.Lines(asked, nil), layout.Markdown{Doc: answer}, foot}, OnClose: func(*State) { stop() }}
	s.Do(Task{s.Tab().Key, work})
}

func changeDir(s *State, path string) {
	if quote := path[0]; len(path) > 2 && path[len(path)-1] == quote && (quote == '"' || quote == '\'') {
		path = path[1 : len(path)-1]
	}
	key := s.Tab().Key
	s.Do(Call{key, WorkFunc(func(env Env) Then {
		if err := env.Session.ChangeDir(path); err != nil {
			return failedIn(key, err)
		}
		return arrived(env, key)
	})})
}

// arrived says where a session now works, and brings up what that folder's settings need.
func arrived(env Env, key int) Then {
	dir, settings := env.Session.Status().Dir, env.Session.Config()
	return inTab(key, func(s *State, tab *Tab) {
		tab.Note("working in " + s.Shorten(dir))
		s.raise(tab, settings, nil)
		s.survey(tab)
	})
}

// clearTab puts a new session, with the same settings, in the place of the one in view.
func clearTab(s *State, _ string) {
	old := s.Tab()
	tab := s.tabLike(old)
	tab.Draft, tab.returned, s.Tabs[s.Active] = old.Draft, old.returned, tab
	s.Do(old.closing())
	like := tab.Status.State
	s.start(tab, Open{Like: &like})
	if old.Begun {
		s.Say("cleared; /continue or /sessions goes back")
	}
}

func compact(s *State, _ string) {
	draft := s.argument()
	s.Send(Send{Prompt: promptOf(draft), Draft: draft, Compacts: true})
}

func export(s *State, _ string) {
	key := s.Tab().Key
	s.Do(Task{key, WorkFunc(func(env Env) Then {
		path, err := env.Session.Export()
		if err != nil {
			return failedIn(key, err)
		}
		return inTab(key, func(s *State, tab *Tab) { tab.Note("exported to " + s.Shorten(path)) })
	})})
}

func rename(s *State, name string) {
	tab := s.Tab()
	s.name(tab, name)
	s.Say("renamed to " + tab.Title())
}

func (s *State) name(tab *Tab, name string) {
	title, key := cmp.Or(headline(name), tab.Status.Title), tab.Key
	tab.Status.Title = title
	s.Do(Call{key, WorkFunc(func(env Env) Then { return failedIn(key, env.Session.Rename(title)) })})
}

// headline returns the start of some words as one short line.
func headline(words string) string {
	const longest = 100
	words = strings.ToValidUTF8(words[:min(len(words), 10*longest)], "")
	return text.Plain(strings.Join(strings.Fields(words), " "), text.Style{}).Truncate(longest).String()
}

func review(s *State, ref string) {
	s.Send(Send{Compose: func(env Env) (agent.Prompt, error) { return env.Session.Review(env.Context, ref) }})
}

func initProject(s *State, _ string) {
	s.Send(Send{Compose: func(env Env) (agent.Prompt, error) { return env.Session.Init(), nil }})
}

// age says how long ago something was, or the date if that is over a month.
func (s *State) age(at time.Time) string {
	const day = 24 * time.Hour
	switch since := s.Now.Sub(at); {
	case s.Now.IsZero(): // a preview has no clock
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return layout.Count(int(since/time.Minute), "minute") + " ago"
	case since < day:
		return layout.Count(int(since/time.Hour), "hour") + " ago"
	case since < 31*day:
		return layout.Count(int(since/day), "day") + " ago"
	}
	return at.In(s.Now.Location()).Format(time.DateOnly)
}
