package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/secrets"
)

// What is missing when there is no route. The errors that wrap these say what to do.
var (
	ErrNoEndpoint = errors.New("no endpoint is configured")
	ErrNoKey      = errors.New("no key")
	ErrNoModel    = errors.New("no model is chosen")
)

// MockProvider is the name of the demo endpoint in routes and sessions.
const MockProvider = "mock"

const mockModel = "mock-model"

// Endpoints lists the declared providers by name, with their keys.
func (c *Config) Endpoints() []providers.Endpoint {
	var endpoints []providers.Endpoint
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		endpoint, _ := c.withKey(c.declared(name)) // Usable gives the reason
		endpoints = append(endpoints, endpoint)
	}
	return endpoints
}

// Endpoint is where the first route goes, whether or not a model is chosen.
// When only its key is at fault, it is returned along with the error.
func (c *Config) Endpoint() (providers.Endpoint, error) {
	endpoint, err := c.chosen()
	if err != nil {
		return endpoint, err
	}
	return c.withKey(endpoint)
}

// EndpointFrom is Endpoint for a session's own choice.
func (c *Config) EndpointFrom(provider, baseURL string) (providers.Endpoint, error) {
	return c.resolve(provider, baseURL)
}

// Usable says why one of Endpoints cannot be used, or returns nil.
func (c *Config) Usable(endpoint providers.Endpoint) error {
	_, err := c.withKey(endpoint)
	return err
}

// Protect registers every key, so that it is redacted and kept from child processes.
func (c *Config) Protect(keys *secrets.Keys) {
	add := func(variable, written string) {
		key, _ := TidyKey(written)
		keys.Add(variable, cmp.Or(key, trim(written)))
	}
	for name := range c.Providers {
		variable := c.declared(name).KeyEnv
		add(variable, os.Getenv(variable))
	}
	for _, key := range c.flags.Keys {
		add("", key)
	}
	add("", c.flags.APIKey)
}

// NeedsMock reports whether the in-process mock has to be started and given as Flags.MockURL.
func (c *Config) NeedsMock() bool {
	return c.Mock && c.flags.MockURL == "" && trim(os.Getenv("MOCK_PORT")) == ""
}

// Routes returns the configured route, then its fallbacks.
func (c *Config) Routes() ([]providers.Route, error) { return c.RoutesFrom("", "", "") }

// RoutesFrom is Routes for a session's own choice. What is left empty comes from the configuration.
func (c *Config) RoutesFrom(provider, baseURL, model string) ([]providers.Route, error) {
	// The mock lasts for one run, and --mock promises that nothing leaves this machine.
	leavesMock := c.isMock(provider) && !c.Mock
	entersMock := c.flags.Mock && c.Mock && provider != MockProvider && provider+baseURL != ""
	if leavesMock || entersMock {
		provider, baseURL, model = "", "", ""
	}
	first, err := c.resolve(provider, baseURL)
	if err != nil {
		return nil, err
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
		} else if endpoint, err := c.resolve(spare.Provider, spare.BaseURL); err == nil {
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
		if _, err := c.resolve(spare.Provider, spare.BaseURL); err != nil {
			check.note([]string{"fallback[" + strconv.Itoa(i) + "]"}, "is left out: "+err.Error())
		}
	}
	c.report(FileName+": ", &check)
}

func (c *Config) isMock(provider string) bool {
	_, declared := c.Providers[provider]
	return provider == MockProvider && (c.Mock || !declared)
}

// resolve finds an endpoint and its key. A provider's name counts only while
// the provider is still at baseURL, so that its key follows no old address.
func (c *Config) resolve(provider, baseURL string) (providers.Endpoint, error) {
	if provider == "" && baseURL == "" || c.Mock && provider == MockProvider {
		return c.Endpoint()
	}
	if baseURL != "" {
		var err error
		if baseURL, err = TidyURL(baseURL); err != nil {
			return providers.Endpoint{}, fmt.Errorf("the base URL %w", err)
		}
	}
	endpoint, err := c.named(provider)
	if baseURL != "" && endpoint.BaseURL != baseURL {
		endpoint, err = c.bare(baseURL), nil
	}
	if err != nil {
		return endpoint, err
	}
	return c.withKey(endpoint)
}

// chosen is the configured endpoint, without its key.
func (c *Config) chosen() (providers.Endpoint, error) {
	switch name := c.chosenProvider(); {
	case c.unusable != nil:
		return providers.Endpoint{}, c.unusable
	case c.Mock:
		return c.mock()
	case c.BaseURL != "":
		return c.bare(c.BaseURL), nil
	case name != "":
		return c.named(name)
	case len(c.Providers) > 1:
		return providers.Endpoint{}, fmt.Errorf(`several providers are declared (%s): choose one with --provider, or "provider" in kicode.json`, c.providerNames())
	}
	return providers.Endpoint{}, fmt.Errorf("%w: run kicode and use /connect, declare a provider in kicode.json, or pass --base-url and --model", ErrNoEndpoint)
}

func (c *Config) chosenProvider() string {
	if c.Provider == "" && len(c.Providers) == 1 {
		for name := range c.Providers {
			return name
		}
	}
	return c.Provider
}

func (c *Config) providerNames() string {
	return strings.Join(slices.Sorted(maps.Keys(c.Providers)), ", ")
}

func (c *Config) named(name string) (providers.Endpoint, error) {
	if _, declared := c.Providers[name]; declared {
		return c.declared(name), nil
	}
	remedy := `add it to "providers" in kicode.json, or use /connect`
	if len(c.Providers) > 0 {
		remedy = "choose from " + c.providerNames() + ", or " + remedy
	}
	return providers.Endpoint{}, fmt.Errorf("provider %q is not declared: %s", name, remedy)
}

func (c *Config) mock() (providers.Endpoint, error) {
	endpoint := providers.Endpoint{Name: MockProvider, BaseURL: c.flags.MockURL, API: providers.Chat, Key: "local"}
	if port := trim(os.Getenv("MOCK_PORT")); port != "" || endpoint.BaseURL == "" {
		port = cmp.Or(port, "8787")
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return providers.Endpoint{}, errors.New("MOCK_PORT must be a number from 1 to 65535")
		}
		endpoint.BaseURL = "http://localhost:" + port + "/v1"
	}
	return endpoint, nil
}

// declared fills in what a provider leaves out from the service of the same name.
func (c *Config) declared(name string) providers.Endpoint {
	p := c.Providers[name]
	service, _ := catalog.Find(name)
	if p.BaseURL != "" && p.BaseURL != service.BaseURL {
		service = catalog.Service{}
	}
	variable := strings.Map(func(r rune) rune {
		if inVariable(r) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, name) + "_API_KEY"
	return providers.Endpoint{
		Name:    name,
		BaseURL: cmp.Or(p.BaseURL, service.BaseURL),
		API:     cmp.Or(providers.API(p.API), service.API),
		KeyEnv:  cmp.Or(p.APIKeyEnv, service.KeyEnv, variable),
		Models:  p.Models,
	}
}

// bare is an undeclared endpoint. It shares the key of a provider with the same origin.
func (c *Config) bare(baseURL string) providers.Endpoint {
	endpoint := providers.Endpoint{BaseURL: baseURL, API: catalog.At(baseURL).API}
	best := 0
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		p := c.declared(name)
		if origin(p.BaseURL) != origin(baseURL) {
			continue
		}
		rank := 1
		if p.BaseURL == baseURL {
			rank++
			endpoint.API = p.API
		}
		if os.Getenv(p.KeyEnv) != "" {
			rank += 2
		}
		if rank > best {
			best, endpoint.KeyEnv = rank, p.KeyEnv
		}
	}
	return endpoint
}

func origin(baseURL string) string {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return baseURL
	}
	port := "80"
	if parsed.Scheme == "https" {
		port = "443"
	}
	return parsed.Scheme + " " + parsed.Hostname() + " " + cmp.Or(parsed.Port(), port)
}

// withKey adds the key typed for an endpoint, else the one given as a flag, else its variable's.
func (c *Config) withKey(endpoint providers.Endpoint) (providers.Endpoint, error) {
	if c.isMock(endpoint.Name) && endpoint.KeyEnv == "" {
		return endpoint, nil
	}
	source, written := endpoint.KeyEnv, os.Getenv(endpoint.KeyEnv)
	if typed := c.flags.Keys[endpoint.BaseURL]; typed != "" {
		source, written = "the key given to /key", typed
	} else if c.flags.APIKey != "" {
		first, _ := c.chosen()
		if first.BaseURL == endpoint.BaseURL && (endpoint.Name == "" || first.Name == "" || endpoint.Name == first.Name) {
			source, written = "--api-key", c.flags.APIKey
		}
	}
	var err error
	if endpoint.Key, err = TidyKey(written); err != nil {
		return endpoint, fmt.Errorf("%s %w", source, err)
	}
	if endpoint.Key == "" && endpoint.Name != "" && c.needsKey(endpoint) {
		return endpoint, fmt.Errorf("%w for provider %q: set %s, or use /key in the full-screen UI", ErrNoKey, endpoint.Name, endpoint.KeyEnv)
	}
	return endpoint, nil
}

// needsKey spares this machine, and servers on the local network that name no variable.
func (c *Config) needsKey(endpoint providers.Endpoint) bool {
	parsed, err := url.Parse(endpoint.BaseURL)
	if err != nil {
		return true
	}
	host := parsed.Hostname()
	address, _ := netip.ParseAddr(host)
	if address.IsLoopback() || address.IsUnspecified() || strings.HasSuffix("."+host, ".localhost") {
		return false
	}
	nearby := address.IsPrivate() || !strings.ContainsAny(host, ".:") ||
		strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
	return !nearby || c.Providers[endpoint.Name].APIKeyEnv != ""
}
