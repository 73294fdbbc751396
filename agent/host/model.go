package host

import (
	"context"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/providers"
	"kicode/providers/routes"
	"kicode/sessions"
)

// chain is a model and what it was made from. It is kept while that holds, for what it has learned of its routes.
type chain struct {
	model  agent.Model
	routes []providers.Route
	window int
}

// route returns a state's routes, and fills in the first where the state names none.
func route(settings *config.Config, state *sessions.State) ([]providers.Route, error) {
	found, err := settings.RoutesFrom(state.Provider, state.BaseURL, state.Model)
	if err == nil {
		state.Provider, state.BaseURL, state.Model = found[0].Name, found[0].BaseURL, found[0].Model
	}
	return found, err
}

func (h *Host) model(settings *config.Config, chosen []providers.Route, unusable error) agent.Model {
	if unusable != nil {
		return noModel{unusable}
	}
	return h.book.Chain(chosen, routes.Options{MaxWait: h.options.MaxWait, Window: settings.Compaction.ContextTokens})
}

// noModel stands in until the user has set up a route, and says what is missing.
type noModel struct{ why error }

func (m noModel) Stream(context.Context, providers.Request, func(providers.Delta)) (providers.Reply, error) {
	return providers.Reply{}, m.why
}

func (noModel) Window() int { return 0 }
