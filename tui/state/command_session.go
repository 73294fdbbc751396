package state

import (
	"cmp"

	"kicode/agent"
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
		{Name: "sessions", Aliases: []string{"open"}, Args: "[words]", Help: "Search, open or delete sessions", WhileBusy: true, Run: (*State).OpenSessions},
		{Name: "timeline", Help: "Jump to a prompt, or rewind or fork there", WhileBusy: true, Run: showTimeline},
		{Name: "undo", Args: "[all]", Help: "Drop the last request and restore its files", Run: undo},
		{Name: "worktrees", Args: "[name]", Help: "Open, create or remove git worktrees", WhileBusy: true, Run: showWorktrees},
	}
}

func changeDir(s *State, path string) {
	if quote := path[0]; len(path) > 2 && path[len(path)-1] == quote && (quote == '"' || quote == '\'') {
		path = path[1 : len(path)-1]
	}
	key := s.Tab().Key
	s.inSession(func(env Env) Then {
		if err := env.Session.ChangeDir(path); err != nil {
			return failedIn(key, err)
		}
		return arrived(env, key)
	})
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

func review(s *State, ref string) {
	s.Send(Send{Compose: func(env Env) (agent.Prompt, error) { return env.Session.Review(env.Context, ref) }})
}

func initProject(s *State, _ string) {
	s.Send(Send{Compose: func(env Env) (agent.Prompt, error) { return env.Session.Init(), nil }})
}
