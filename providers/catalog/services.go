// Package catalog knows the services that kicode can connect to, the models
// that an endpoint serves, and the ones that the user keeps to hand.
package catalog

import (
	"net/url"
	"strings"

	"kicode/providers"
)

// Service is an endpoint that /connect offers.
type Service struct {
	ID      string // the name that it is declared under
	Name    string
	BaseURL string
	KeyEnv  string // empty when it needs no key
	// API is set only where one format other than chat serves every model.
	API     providers.API
	Popular bool
	Local   bool
	// Warning says why the service may refuse kicode even with a good key.
	Warning string
}

// The services that need more than a base URL and a bearer key.
const (
	openCodeGo      = "opencode-go"
	openCodeZen     = "opencode"
	openCodeConsole = "opencode-console"
	openAI          = "openai"
	anthropic       = "anthropic"
	copilot         = "copilot"
	google          = "google"
	xAI             = "xai"

	// OpenRouter is the ID of the one service that reports what a key has left.
	OpenRouter = "openrouter"
)

// Services lists the known services, popular ones first and local ones last.
func Services() []Service {
	return []Service{
		{ID: openCodeGo, Name: "OpenCode Go", BaseURL: "https://opencode.ai/zen/go/v1", KeyEnv: "OPENCODE_API_KEY", Popular: true},
		{ID: openCodeZen, Name: "OpenCode Zen", BaseURL: "https://opencode.ai/zen/v1", KeyEnv: "OPENCODE_API_KEY", Popular: true},
		{
			ID: openCodeConsole, Name: "OpenCode Console", BaseURL: "https://opencode.ai/inference/openai/v1", KeyEnv: "OPENCODE_API_KEY", Popular: true,
			Warning: "its free models answer only OpenCode's own client, so choose a paid one",
		},
		{ID: openAI, Name: "OpenAI", BaseURL: "https://api.openai.com/v1", KeyEnv: "OPENAI_API_KEY", Popular: true},
		{ID: OpenRouter, Name: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1", KeyEnv: "OPENROUTER_API_KEY", Popular: true},
		{ID: anthropic, Name: "Anthropic", BaseURL: "https://api.anthropic.com/v1", KeyEnv: "ANTHROPIC_API_KEY", API: providers.Anthropic, Popular: true},
		{ID: google, Name: "Google", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyEnv: "GEMINI_API_KEY", Popular: true},
		{ID: "groq", Name: "Groq", BaseURL: "https://api.groq.com/openai/v1", KeyEnv: "GROQ_API_KEY", Popular: true},
		{
			ID: copilot, Name: "GitHub Copilot", BaseURL: "https://api.githubcopilot.com", KeyEnv: "GITHUB_TOKEN", Popular: true,
			Warning: "it refuses personal access tokens, so GITHUB_TOKEN has to hold an OAuth token",
		},
		{ID: "302ai", Name: "302.AI", BaseURL: "https://api.302.ai/v1", KeyEnv: "AI302_API_KEY"},
		{ID: "abacus", Name: "Abacus", BaseURL: "https://routellm.abacus.ai/v1", KeyEnv: "ABACUS_API_KEY"},
		{ID: "abliteration", Name: "abliteration.ai", BaseURL: "https://api.abliteration.ai/v1", KeyEnv: "ABLIT_KEY"},
		{
			ID: "agentrouter", Name: "AgentRouter", BaseURL: "https://agentrouter.org/v1", KeyEnv: "AGENTROUTER_API_KEY",
			Warning: "it answers 401 to clients that are not on its list, and kicode is not",
		},
		{ID: "cerebras", Name: "Cerebras", BaseURL: "https://api.cerebras.ai/v1", KeyEnv: "CEREBRAS_API_KEY"},
		{ID: "deepseek", Name: "DeepSeek", BaseURL: "https://api.deepseek.com", KeyEnv: "DEEPSEEK_API_KEY"},
		{ID: "mistral", Name: "Mistral", BaseURL: "https://api.mistral.ai/v1", KeyEnv: "MISTRAL_API_KEY"},
		{ID: "together", Name: "Together", BaseURL: "https://api.together.ai/v1", KeyEnv: "TOGETHER_API_KEY"},
		{ID: xAI, Name: "xAI", BaseURL: "https://api.x.ai/v1", KeyEnv: "XAI_API_KEY"},
		{ID: "ollama", Name: "Ollama", BaseURL: "http://localhost:11434/v1", Local: true},
		{ID: "lmstudio", Name: "LM Studio", BaseURL: "http://127.0.0.1:1234/v1", Local: true},
		{ID: "llamacpp", Name: "llama.cpp", BaseURL: "http://127.0.0.1:8080/v1", Local: true},
	}
}

// Find looks a service up by ID or name, ignoring case, spaces and punctuation.
func Find(idOrName string) (Service, bool) {
	fold := strings.NewReplacer(" ", "", "-", "", "_", "", ".", "").Replace
	for _, service := range Services() {
		if strings.EqualFold(fold(idOrName), fold(service.ID)) || strings.EqualFold(fold(idOrName), fold(service.Name)) {
			return service, true
		}
	}
	return Service{}, false
}

// At returns the service that answers at a base URL, whatever name the user
// declared it under. It is the zero Service for any other endpoint.
func At(baseURL string) Service {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return Service{}
	}
	address := strings.ToLower(parsed.Scheme+"://"+parsed.Host) + parsed.Path + "/"
	for _, service := range Services() {
		if strings.HasPrefix(address, service.BaseURL+"/") {
			return service
		}
	}
	return Service{}
}
