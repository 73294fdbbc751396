package catalog

import (
	"cmp"
	"slices"
	"strings"

	"kicode/providers"
)

// Model is what an endpoint says of one model. Zero values mean that it did not say.
type Model struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"` // the ID, unless the endpoint has a display name
	Aliases   []string `json:"aliases,omitempty"`
	Tier      string   `json:"tier,omitempty"`
	Window    int      `json:"window,omitempty"`
	MaxOutput int      `json:"maxOutput,omitempty"`
	Price     *Price   `json:"price,omitempty"`
	Free      bool     `json:"free,omitempty"`
	Tools     *bool    `json:"tools,omitempty"`
	// API is set where the endpoint names the format that suits the model.
	API providers.API `json:"api,omitempty"`
	// Unusable says why kicode cannot work with the model.
	Unusable string `json:"unusable,omitempty"`
}

// Price is in US dollars a million tokens. Where the endpoint lists no price
// for its cache, those tokens cost the same as any other input.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

const million = 1e6

// Cost is the price of a request in US dollars.
func (p Price) Cost(usage providers.Usage) float64 {
	fresh := max(0, usage.Input-usage.Cached-usage.CacheWrite)
	return (float64(fresh)*p.Input + float64(usage.Cached)*p.CacheRead +
		float64(usage.CacheWrite)*p.CacheWrite + float64(usage.Output)*p.Output) / million
}

// tidy sorts models, free ones first, and drops repeats.
func tidy(models []Model) []Model {
	seen := make(map[string]bool, len(models))
	models = slices.DeleteFunc(models, func(m Model) bool {
		repeat := seen[m.ID]
		seen[m.ID] = true
		return repeat
	})
	slices.SortStableFunc(models, func(a, b Model) int {
		switch {
		case a.Free && !b.Free:
			return -1
		case b.Free && !a.Free:
			return 1
		}
		return cmp.Compare(strings.ToLower(a.ID), strings.ToLower(b.ID))
	})
	return models
}

// answersTo reports whether name is another way to ask for the model: a listed
// alias, Ollama's name without its default tag, or a snapshot's without its date.
func (m Model) answersTo(name string) bool {
	rest, ok := strings.CutPrefix(m.ID, name)
	dated := len(rest) == len("-20060102") && strings.HasPrefix(rest, "-20") && strings.Trim(rest[1:], "0123456789") == ""
	return ok && (rest == ":latest" || dated) || slices.Contains(m.Aliases, name)
}
