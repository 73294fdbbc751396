package host

import (
	"slices"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/providers"
)

const initTask = `Study this project, then write AGENTS.md in the working folder: the notes that a coding agent reads before every task here.
Look at the README, the build and CI files, any rules for other agents, and enough of the code to see how it fits together.
Cover the commands to build, lint and test (one test too), the layout, the conventions, and what is easy to get wrong.
Put down only what you saw, in under 60 lines, with no general advice.
If AGENTS.md exists, keep what it says, and edit only what is wrong or missing.`

// Init records the session's settings in its folder's kicode.json, and returns a request to propose AGENTS.md.
func (s *Session) Init() agent.Prompt {
	state, settings, flags := s.Status(), s.Config(), s.host.options.Flags
	usual, err := settings.Routes()
	if state.Model != "" && (err != nil || usual[0].Model != state.Model) {
		flags.Model = state.Model
	}
	if state.BaseURL != "" && (err != nil || usual[0].BaseURL != state.BaseURL) {
		same := func(e providers.Endpoint) bool { return e.Name == state.Provider && e.BaseURL == state.BaseURL }
		if flags.Provider, flags.BaseURL = "", state.BaseURL; slices.ContainsFunc(settings.Endpoints(), same) {
			flags.Provider, flags.BaseURL = state.Provider, ""
		}
	}
	switch changed, err := config.Init(s.host.home, state.Dir, flags); {
	case err != nil:
		s.Notify(err.Error(), true)
	case changed:
		s.host.Refresh()
		s.Notify("recorded the settings in "+config.FileName, false)
	default:
		s.Notify(config.FileName+" already records the settings", false)
	}
	return agent.Prompt{Text: initTask, Shown: "/init"}
}
