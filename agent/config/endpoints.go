package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"kicode/providers"
	"kicode/providers/catalog"
)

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

// EndpointFrom is Endpoint for a session's own choice. A provider's name counts only while
// the provider is still at baseURL, so that its key follows no old address.
func (c *Config) EndpointFrom(provider, baseURL string) (providers.Endpoint, error) {
	if provider == "" && baseURL == "" || c.Mock && provider == mockProvider {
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
