package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"kicode/providers"
)

// What is missing when there is no route. The errors that wrap these say what to do.
var (
	ErrNoEndpoint = errors.New("no endpoint is configured")
	ErrNoKey      = errors.New("no key")
	ErrNoModel    = errors.New("no model is chosen")
)

// Routes returns the configured route, then its fallbacks.
func (c *Config) Routes() ([]providers.Route, error) { return c.RoutesFrom("", "", "") }

// RoutesFrom is Routes for a session's own choice. What is left empty comes from the configuration.
func (c *Config) RoutesFrom(provider, baseURL, model string) ([]providers.Route, error) {
	// The mock lasts for one run, and --mock promises that nothing leaves this machine.
	leavesMock := c.isMock(provider) && !c.Mock
	entersMock := c.flags.Mock && c.Mock && provider != mockProvider && provider+baseURL != ""
	if leavesMock || entersMock {
		provider, baseURL, model = "", "", ""
	}
	first, err := c.EndpointFrom(provider, baseURL)
	if err != nil {
		return nil, err
	}
	if _, err := c.chosen(); first.Key == "" && errors.Is(err, ErrNoEndpoint) {
		// With nothing configured, --api-key can only be meant for the session's own endpoint.
		if first.Key, err = TidyKey(c.flags.APIKey); err != nil {
			return nil, fmt.Errorf("--api-key %w", err)
		}
	}
	if model = cmp.Or(model, c.Model); model == "" && len(first.Models) > 0 {
		model = first.Models[0]
	}
	if model == "" {
		return nil, fmt.Errorf(`%w for %s: pass --model or set "model" in kicode.json; kicode --models lists them`, ErrNoModel, first.Host())
	}
	var routes []providers.Route
	add := func(endpoint providers.Endpoint, model string) {
		route := providers.Route{Endpoint: endpoint, Model: model}
		if !slices.ContainsFunc(routes, func(r providers.Route) bool { return r.ID() == route.ID() && r.Key == route.Key }) {
			routes = append(routes, route)
		}
	}
	add(first, model)
	if c.isMock(first.Name) {
		return routes, nil
	}
	for _, spare := range c.FallbackModels {
		add(first, spare)
	}
	for _, spare := range c.Fallback {
		if spare.Provider == "" && spare.BaseURL == "" {
			add(first, spare.Model)
		} else if endpoint, err := c.EndpointFrom(spare.Provider, spare.BaseURL); err == nil {
			add(endpoint, spare.Model)
		}
	}
	return routes, nil
}

func (c *Config) warnOfFallbacks() {
	var check checker
	for i, spare := range c.Fallback {
		if c.Mock || spare.Provider == "" && spare.BaseURL == "" {
			continue
		}
		if _, err := c.EndpointFrom(spare.Provider, spare.BaseURL); err != nil {
			check.note([]string{"fallback[" + strconv.Itoa(i) + "]"}, "is left out: "+err.Error())
		}
	}
	c.report(FileName+": ", &check)
}
