package host

import (
	"errors"

	"kicode/agent/config"
	"kicode/providers"
	"kicode/tools/sandbox"
)

// Save writes one key into the user's settings, and applies it.
func (h *Host) Save(key string, value any) error {
	defer h.Refresh()
	return config.Set(h.home, key, value)
}

// Declare writes a provider into the user's settings, and applies it.
func (h *Host) Declare(name string, provider config.Provider) error {
	defer h.Refresh()
	return config.Declare(h.home, name, provider)
}

// SaveModel makes a model and its endpoint the ones that new sessions use.
func (h *Host) SaveModel(endpoint providers.Endpoint, model string) error {
	key, value := "provider", endpoint.Name
	switch _, declared := config.Load(h.home, h.home, config.Flags{}).Providers[endpoint.Name]; {
	case endpoint.Name == "":
		key, value = "baseUrl", endpoint.BaseURL
	case !declared:
		return errors.New("the default is not saved, since your own kicode.json does not declare " + endpoint.Name)
	}
	if err := config.Set(h.home, key, value); err != nil {
		return err
	}
	return h.Save("model", model)
}

// LogPath is the session's file, or "" while it has none.
func (s *Session) LogPath() string { return s.log.Path() }

// Sandbox says why the session's commands cannot be confined, or returns nil.
func (s *Session) Sandbox() error { return sandbox.Available(s.Status().Dir) }
