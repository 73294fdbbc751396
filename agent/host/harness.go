package host

import (
	"kicode/agent"
	"kicode/agent/config"
	"kicode/agent/harness"
)

// harnesses are the other agents that the settings declare as subagents.
func (h *Host) harnesses(settings *config.Config) map[string]agent.Harness {
	if harness.Nested() {
		return nil
	}
	all := map[string]agent.Harness{}
	for name, declared := range settings.Harnesses {
		all[name] = harness.New(harness.Options{Harness: declared, Name: name, Version: h.Version(), Keys: &h.keys})
	}
	return all
}
