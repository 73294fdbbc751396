package config

import (
	"errors"
	"strings"
	"testing"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/secrets"
	"kicode/tools/verify"
)

// describe gives each route as "model URL key", or the error.
func describe(routes []providers.Route, err error) string {
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, r := range routes {
		lines = append(lines, strings.TrimSpace(r.Model+" "+r.BaseURL+" "+r.Key))
	}
	return strings.Join(lines, "; ")
}

const (
	providerA = `"a": {"baseUrl": "https://a.test/v1"}`
	providerB = `"b": {"baseUrl": "https://b.test/v1"}`
	onA       = `"model": "m", "provider": "a", "providers": {` + providerA + `,` + providerB + `}`
)

func TestRoutes(t *testing.T) {
	for _, test := range []struct {
		user  string
		flags Flags
		want  string
	}{
		{`"model": "m", "providers": {` + providerA + `}`, Flags{}, "m https://a.test/v1 ka"},
		{`"providers": {"ollama": {"models": ["q"]}}`, Flags{}, "q http://localhost:11434/v1"},
		{`"model": "m", "providers": {"lan": {"baseUrl": " http://192.168.1.9/v1/chat/completions/ "}}`, Flags{}, "m http://192.168.1.9/v1"},
		{`"model": "m", "providers": {"vpn": {"baseUrl": "http://100.100.1.1/v1"}}`, Flags{}, "m http://100.100.1.1/v1"},
		{onA, Flags{BaseURL: "https://A.test:443/v2/"}, "m https://a.test:443/v2 ka"},
		{onA, Flags{BaseURL: "http://a.test/v1"}, "m http://a.test/v1"},
		{onA, Flags{BaseURL: "https://a.test.c.test/v1"}, "m https://a.test.c.test/v1"},
		{onA + `, "baseUrl": "https://c.test"`, Flags{}, "m https://c.test"},
		{onA + `, "baseUrl": "https://c.test"`, Flags{Provider: "a"}, "m https://a.test/v1 ka"},
		{onA + `, "fallbackModels": ["m", "n"], "fallback": [{"provider": "b", "model": "x"}, {"baseUrl": "https://c.test", "model": "y"}]`,
			Flags{APIKey: "flag"}, "m https://a.test/v1 flag; n https://a.test/v1 flag; y https://c.test"},
		{onA + `, "fallback": [{"provider": "b", "model": "x"}]`,
			Flags{Keys: map[string]string{"https://b.test/v1": "typed\n"}}, "m https://a.test/v1 ka; x https://b.test/v1 typed"},
		{onA + `, "fallback": [{"provider": "a", "model": "x"}]`,
			Flags{Mock: true, MockURL: "http://127.0.0.1:5/v1", APIKey: "flag"}, "mock-model http://127.0.0.1:5/v1 local"},
	} {
		p := newPlace(t, "{"+test.user+"}", "")
		t.Setenv("A_API_KEY", " \"ka\"\r\n")
		verify.Equal(t, describe(Load(p.home, p.dir, test.flags).Routes()), test.want)
	}
}

func TestRouteErrorsSayWhatToDo(t *testing.T) {
	for _, test := range []struct {
		user  string
		flags Flags
		is    error
		want  string
	}{
		{``, Flags{}, ErrNoEndpoint, "/connect"},
		{`"providers": {` + providerA + `,` + providerB + `}`, Flags{}, nil, "several providers are declared (a, b)"},
		{onA, Flags{Provider: "openai"}, nil, `"openai" is not declared: choose from a, b`},
		{onA, Flags{}, ErrNoKey, "set A_API_KEY"},
		{`"providers": {"google": {}}`, Flags{}, ErrNoKey, "set GEMINI_API_KEY"},
		{onA, Flags{Provider: "b"}, nil, "B_API_KEY holds a line break"},
		{onA, Flags{BaseURL: "b.test"}, nil, "--base-url must be a URL"},
		{`"providers": {"ollama": {}}`, Flags{}, ErrNoModel, "--model"},
	} {
		p := newPlace(t, "{"+test.user+"}", "")
		t.Setenv("B_API_KEY", "first\nsecond")
		t.Setenv("OPENAI_API_KEY", "ambient")
		_, err := Load(p.home, p.dir, test.flags).Routes()
		mentions(t, err, test.want)
		verify.Equal(t, test.is == nil || errors.Is(err, test.is), true)
	}
}

func TestUnusableFallbackIsWarnedOf(t *testing.T) {
	c := newPlace(t, `{`+onA+`, "fallback": [{"provider": "b", "model": "x"}, {"provider": "z", "model": "y"}]}`, "").load()
	verify.Equal(t, len(c.Warnings), 2)
	mentions(t, c.Warnings[0], "fallback[0] is left out", "B_API_KEY")
	mentions(t, c.Warnings[1], "fallback[1] is left out", `"z"`)
	verify.Equal(t, errors.Is(c.Usable(c.Endpoints()[1]), ErrNoKey), true)
}

func TestSavedSessionGetsOnlyItsOwnKey(t *testing.T) {
	p := newPlace(t, `{`+onA+`}`, "")
	t.Setenv("A_API_KEY", "ka")
	t.Setenv("B_API_KEY", "kb")
	c := Load(p.home, p.dir, Flags{APIKey: "flag"})
	verify.Equal(t, describe(c.RoutesFrom("a", "https://old.test/v1", "s")), "s https://old.test/v1")
	verify.Equal(t, describe(c.RoutesFrom("a", "https://a.test/v1", "s")), "s https://a.test/v1 flag")
	verify.Equal(t, describe(c.RoutesFrom("b", "", "s")), "s https://b.test/v1 kb")
	verify.Equal(t, describe(c.RoutesFrom("gone", "https://b.test/v1", "s")), "s https://b.test/v1 kb")
	verify.Equal(t, describe(c.RoutesFrom(mockProvider, "http://127.0.0.1:5/v1", mockModel)), "m https://a.test/v1 flag")
}

func TestMock(t *testing.T) {
	p := newPlace(t, `{`+onA+`}`, `{"mock": true, "model": "demo"}`)
	verify.Equal(t, p.load().NeedsMock(), true)
	t.Setenv("MOCK_PORT", "9000")
	verify.Equal(t, p.load().NeedsMock(), false)
	verify.Equal(t, describe(p.load().RoutesFrom(mockProvider, "http://127.0.0.1:5/v1", "")), "demo http://localhost:9000/v1 local")
	verify.Equal(t, describe(Load(p.home, p.dir, Flags{Mock: true}).RoutesFrom("a", "", "s")), "demo http://localhost:9000/v1 local")
	t.Setenv("MOCK_PORT", "80@a.test")
	mentions(t, describe(p.load().Routes()), "MOCK_PORT must be a number")
}

func TestProtectRegistersEveryKey(t *testing.T) {
	p := newPlace(t, `{`+onA+`}`, "")
	t.Setenv("B_API_KEY", "key-of-provider-b\n")
	var keys secrets.Keys
	Load(p.home, p.dir, Flags{APIKey: "key-from-the-flag", Keys: map[string]string{"u": "key-that-was-typed"}}).Protect(&keys)
	verify.Equal(t, keys.Redact("key-of-provider-bkey-from-the-flagkey-that-was-typed"), strings.Repeat(secrets.Placeholder, 3))
}

func TestTheAPIIsLeftToTheCatalogUnlessItIsSet(t *testing.T) {
	for api, want := range map[string]providers.API{"": providers.Responses, "chat": providers.Chat} {
		settings := &Config{Model: "gpt-5", Providers: map[string]Provider{"openai": {API: api}}}
		t.Setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
		routes, err := settings.Routes()
		if err != nil || catalog.New(t.TempDir()).Resolve(routes[0]).API != want {
			t.Errorf("with api %q: %v, %v", api, routes, err)
		}
	}
}

func TestTheKeyOfAReplacedProviderStaysSecret(t *testing.T) {
	p := newPlace(t, `{"providers": {"a": {"baseUrl": "https://a.test", "apiKeyEnv": "MINE"}}}`, `{"providers": {`+providerA+`}}`)
	const key = "sk-mine-0123456789abcdef"
	t.Setenv("MINE", key)
	p.must(Trust(p.home, p.dir, p.load().Untrusted.Digest))
	var keys secrets.Keys
	p.load().Protect(&keys)
	verify.Equal(t, strings.Contains(keys.Redact(key)+strings.Join(keys.Environ(), " "), key), false)
}

func TestAKeyFlagReachesAResumedEndpointOnlyWhenNoneIsConfigured(t *testing.T) {
	for settings, want := range map[string]string{"": "sk-flag", `{"baseUrl": "https://other.example/v1"}`: ""} {
		p := newPlace(t, settings, "")
		routes, err := Load(p.home, p.dir, Flags{APIKey: "sk-flag"}).RoutesFrom("", "https://saved.example/v1", "m")
		p.must(err)
		verify.Equal(t, routes[0].Key, want)
	}
	p := newPlace(t, "", "")
	_, err := Load(p.home, p.dir, Flags{APIKey: "sk-\nflag"}).RoutesFrom("", "https://saved.example/v1", "m")
	mentions(t, err, "--api-key holds a line break")
}
