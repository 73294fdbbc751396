package config

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/providers/catalog"
)

// Connection is a provider that is declared, or as it would be.
type Connection struct {
	providers.Endpoint
	// Declaration is what has to be written; nil for a provider that is there already.
	Declaration *Provider
	// KeyErr says why its key is missing or cannot be used.
	KeyErr error
}

// Connect finds the provider for a declared name, a known service or a base URL. It writes nothing.
func (c *Config) Connect(target string) (Connection, error) {
	if _, declared := c.Providers[target]; declared {
		return c.connection(target, nil), nil
	}
	service, known := catalog.Find(target)
	if !known {
		baseURL, err := TidyURL(target)
		if err != nil {
			return Connection{}, fmt.Errorf("the address %w", err)
		}
		if service = catalog.At(baseURL); service.BaseURL != baseURL {
			service = catalog.Service{ID: nameFor(baseURL), BaseURL: baseURL}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		if c.declared(name).BaseURL == service.BaseURL {
			return c.connection(name, nil), nil
		}
	}
	name := service.ID
	for n := 2; c.taken(name); n++ {
		name = fmt.Sprintf("%s-%d", service.ID, n)
	}
	// With no "api" the format follows the model, which "chat" would prevent.
	declaration := Provider{BaseURL: service.BaseURL, APIKeyEnv: service.KeyEnv, API: string(service.API)}
	with := *c
	with.Providers = map[string]Provider{name: declaration}
	maps.Copy(with.Providers, c.Providers)
	return with.connection(name, &declaration), nil
}

func (c *Config) taken(name string) bool {
	_, declared := c.Providers[name]
	return declared
}

func (c *Config) connection(name string, declaration *Provider) Connection {
	endpoint, err := c.withKey(c.declared(name))
	return Connection{endpoint, declaration, err}
}

// nameFor names a provider after its host. The whole host is used, since the name picks the
// key's variable, and a part of it could pick one that was meant for another service.
func nameFor(baseURL string) string {
	if (providers.Endpoint{BaseURL: baseURL}).Reach() == providers.ThisMachine {
		return "local"
	}
	parsed, _ := url.Parse(baseURL) // it has been tidied
	host := parsed.Hostname()
	if !strings.Contains(host, ".") {
		host += "-server"
	}
	return strings.NewReplacer(".", "-", ":", "-").Replace(host)
}
