package config

import (
	"cmp"
	"fmt"
	"os"

	"kicode/providers"
	"kicode/providers/secrets"
)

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
	for _, variable := range c.keyVariables {
		add(variable, os.Getenv(variable))
	}
	for _, key := range c.flags.Keys {
		add("", key)
	}
	add("", c.flags.APIKey)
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
	reach := endpoint.Reach()
	return reach == providers.Internet || reach == providers.PrivateNetwork && c.Providers[endpoint.Name].APIKeyEnv != ""
}
