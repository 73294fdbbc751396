package state

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"kicode/agent/config"
	"kicode/mcp"
	"kicode/providers"
)

// loaded is the workspace's settings, and the route that they give a new session.
type loaded struct {
	*config.Config
	route   providers.Route
	problem string
}

// loadConfig belongs in Work, since a route's key comes from the environment.
func loadConfig(env Env) loaded {
	l := loaded{Config: env.Host.Config()}
	if routes, err := l.Routes(); err != nil {
		l.problem = err.Error()
	} else {
		l.route = routes[0]
	}
	return l
}

// configure follows settings that have just been read, and returns what is wrong with their keys.
func (s *State) configure(settings loaded) (warnings []string) {
	old, thinking := s.Config, s.Display.Thinking
	s.Config, s.Display, s.Route, s.Problem = settings.Config, settings.Display, settings.route, settings.problem
	// What the user has toggled or declined stands until the settings behind it change.
	if settings.Display.Thinking == old.Display.Thinking {
		s.Display.Thinking = thinking
	}
	if !reflect.DeepEqual(settings.Untrusted, old.Untrusted) {
		s.askTrust(settings.Untrusted)
	}
	for _, tab := range s.Tabs {
		s.survey(tab)
	}
	s.actions, warnings = bind(actionTable(), settings.Display.Keys)
	return warnings
}

// reloaded returns a result that follows the host's settings as they now are, and then does more.
func reloaded(env Env, more Then) Then {
	settings := loadConfig(env)
	return func(s *State) {
		s.configure(settings)
		more.apply(s)
	}
}

// raise brings up what a folder's settings need: the question of trust, and their warnings after some others.
func (s *State) raise(tab *Tab, settings *config.Config, others []string) {
	s.askTrust(settings.Untrusted)
	for _, warning := range slices.Concat(others, settings.Warnings) {
		// The trust card says the same, and offers the remedy.
		if settings.Untrusted == nil || !strings.Contains(warning, "--trust") {
			tab.Warn(warning)
		}
	}
}

// folder is what applies where a tab works, which /cd and worktrees make differ from the workspace's.
type folder struct {
	settings *config.Config
	servers  []string // that were started
}

// survey asks a tab's session about its folder.
func (s *State) survey(tab *Tab) {
	if tab.stage == opened {
		s.Do(Call{tab.Key, readFolder{tab}})
	}
}

type readFolder struct{ tab *Tab }

func (r readFolder) Do(env Env) Then {
	found := &folder{settings: env.Session.Config()}
	for _, server := range env.Session.MCP().Status() {
		if server.State != mcp.Disabled {
			found.servers = append(found.servers, server.Name)
		}
	}
	return func(*State) { r.tab.folder = found }
}

// settings are those of the tab in view.
func (s *State) settings() *config.Config {
	if tab := s.Tab(); tab.folder != nil && tab.Status.Dir != s.Root {
		return tab.folder.settings
	}
	return s.Config
}

// consult has the settings in view asked about endpoints before the next key. Their answers draw on the environment.
func (s *State) consult(ask func(*config.Config) Then) {
	settings := s.settings()
	s.Do(Await{WorkFunc(func(Env) Then { return ask(settings) })})
}

// Sources lists the settings files and the MCP servers of the tab in view.
func (s *State) Sources() (files, servers string) {
	settings := s.settings()
	if found := s.Tab().folder; found != nil {
		return s.shortenAll(settings.Files), strings.Join(found.servers, ", ")
	}
	declared := slices.DeleteFunc(slices.Sorted(maps.Keys(settings.MCP)), func(name string) bool {
		enabled := settings.MCP[name].Enabled
		return enabled != nil && !*enabled
	})
	return s.shortenAll(settings.Files), strings.Join(declared, ", ")
}

// Advice rewords a problem whose remedy was written for the command line.
func Advice(problem string) string {
	switch cause, _, _ := strings.Cut(problem, ": "); {
	case cause == config.ErrNoEndpoint.Error():
		return cause + ": /connect adds a service or a local server"
	case strings.HasPrefix(cause, config.ErrNoModel.Error()):
		return cause + ": /models lists them"
	}
	return strings.TrimSuffix(problem, " in the full-screen UI")
}

// savedAs tells of a save, and of whatever sets one of its keys regardless.
func savedAs(env Env, err error, what string, keys ...string) Then {
	if source := env.Host.Config().Overrider(keys...); err == nil && source != "" {
		return func(s *State) { s.Refuse("saved, but " + source + " overrides it") }
	}
	return saying(err, "saved: "+what)
}

func reload(s *State, _ string) {
	tab := s.Tab()
	s.inSession(func(env Env) Then {
		env.Host.Reload()
		settings, own := loadConfig(env), env.Session.Config()
		return func(s *State) {
			s.raise(tab, own, s.configure(settings))
			tab.Note("reloaded " + cmp.Or(s.shortenAll(own.Files), "the instructions; there is no kicode.json"))
		}
	})
}
