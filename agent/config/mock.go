package config

import (
	"cmp"
	"errors"
	"os"
	"strconv"

	"kicode/providers"
)

// mockProvider is the name of the demo endpoint in routes and sessions.
const mockProvider = "mock"

const mockModel = "mock-model"

// NeedsMock reports whether the in-process mock has to be started and given as Flags.MockURL.
func (c *Config) NeedsMock() bool {
	return c.Mock && c.flags.MockURL == "" && trim(os.Getenv("MOCK_PORT")) == ""
}

func (c *Config) isMock(provider string) bool {
	_, declared := c.Providers[provider]
	return provider == mockProvider && (c.Mock || !declared)
}

func (c *Config) mock() (providers.Endpoint, error) {
	endpoint := providers.Endpoint{Name: mockProvider, BaseURL: c.flags.MockURL, API: providers.Chat, Key: "local"}
	if port := trim(os.Getenv("MOCK_PORT")); port != "" || endpoint.BaseURL == "" {
		port = cmp.Or(port, "8787")
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return providers.Endpoint{}, errors.New("MOCK_PORT must be a number from 1 to 65535")
		}
		endpoint.BaseURL = "http://localhost:" + port + "/v1"
	}
	return endpoint, nil
}
