package catalog

import (
	"testing"

	"kicode/providers"
)

func routeTo(service, model string) providers.Route {
	found, _ := Find(service)
	return providers.Route{Name: "mine", BaseURL: found.BaseURL, Model: model}
}

func TestServicesAreFoundByIDNameAndAddress(t *testing.T) {
	for _, service := range Services() {
		byID, _ := Find(service.ID)
		byName, _ := Find(service.Name)
		if byID != service || byName != service || At(service.BaseURL) != service || service.Local != (service.KeyEnv == "") {
			t.Errorf("%s is ambiguous or incomplete", service.ID)
		}
	}
	for address, want := range map[string]string{"https://API.deepseek.com/v1": "deepseek", "https://api.deepseek.com.example.org": ""} {
		if got := At(address).ID; got != want {
			t.Errorf("%s is %q", address, got)
		}
	}
}

func TestEachModelGetsItsAPI(t *testing.T) {
	c := New(t.TempDir())
	for want, routes := range map[providers.API][][2]string{
		providers.Chat: {
			{"openai", "gpt-4o"}, {"openrouter", "openai/gpt-5.4"}, {"opencode", "kimi-k2.6"}, {"opencode", "minimax-m2.7"},
			{"copilot", "claude-opus-5"}, {"groq", "gpt-5"},
		},
		providers.Responses: {{"openai", "gpt-5.6"}, {"openai", "o3-pro"}, {"openai", "codex-mini"}, {"copilot", "gpt-5-codex"}, {"opencode", "gpt-5"}},
		providers.Anthropic: {{"anthropic", "claude-opus-5"}, {"opencode", "claude-opus-5"}, {"opencode-go", "minimax-m2.7"}},
	} {
		for _, r := range routes {
			if got := c.Resolve(routeTo(r[0], r[1])).API; got != want {
				t.Errorf("%v uses %s, want %s", r, got, want)
			}
		}
	}
	explicit := routeTo("anthropic", "claude-opus-5")
	if explicit.API = providers.Chat; c.Resolve(explicit).API != providers.Chat {
		t.Error("the user's API was overridden")
	}
}

func TestOpenCodeConsoleLivesOutsideItsBaseURL(t *testing.T) {
	route := routeTo("opencode-console", "claude-opus-5")
	list, _ := listURL(route.Endpoint, At(route.BaseURL))
	if base := New(t.TempDir()).Resolve(route).BaseURL; list.Path != "/inference/v1/models" || base != "https://opencode.ai/inference/anthropic/v1" {
		t.Error(list, base)
	}
}

func TestOpenCodeGetsAStableSession(t *testing.T) {
	header := At(routeTo("opencode-go", "").BaseURL).Header()
	session := func(id string) string { return header(providers.Request{Conversation: id}).Get("X-Opencode-Session") }
	if first := session(""); session("abc") != "abc" || first == "" || first != session("") {
		t.Error("the session header is missing or unstable")
	}
}

func TestCacheMarksGoOnlyWhereNeeded(t *testing.T) {
	c := New(t.TempDir())
	for r, want := range map[[2]string]bool{
		{"openrouter", "anthropic/claude-opus-5"}: true, {"openrouter", "qwen/qwen3-coder"}: true, {"anthropic", "claude-opus-5"}: true,
		{"openrouter", "openai/gpt-5"}: false, {"together", "qwen/qwen3-coder"}: false,
	} {
		if NeedsCacheMarks(c.Resolve(routeTo(r[0], r[1]))) != want {
			t.Errorf("%v: want %v", r, want)
		}
	}
}
