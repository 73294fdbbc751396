package catalog

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strconv"
	"strings"

	"kicode/providers"
)

func (s Service) isOpenCode() bool {
	return s.ID == openCodeGo || s.ID == openCodeZen || s.ID == openCodeConsole
}

// Resolve returns the route with the API that serves its model, and the base
// URL of that API. An API that the user set is kept.
func (c *Catalog) Resolve(route providers.Route) providers.Route {
	service := At(route.BaseURL)
	if route.API == "" && service.ID == copilot {
		route.API = c.Lookup(route).API
	}
	route.API = cmp.Or(route.API, service.API, service.apiFor(route.Model))
	if service.ID == openCodeConsole && route.API == providers.Anthropic {
		route.BaseURL = strings.Replace(route.BaseURL, "/openai/", "/anthropic/", 1)
	}
	return route
}

func (s Service) apiFor(model string) providers.API {
	is := func(family string) bool { return strings.HasPrefix(model, family) }
	switch {
	case (s.ID == openAI || s.ID == copilot) && reasonsOnResponses(model),
		s.isOpenCode() && (is("gpt-") && !is("gpt-oss") || is("grok-") || is("muse-spark")):
		return providers.Responses
	case s.isOpenCode() && (is("claude-") || is("qwen")), s.ID == openCodeGo && is("minimax-"):
		return providers.Anthropic
	}
	return providers.Chat
}

// reasonsOnResponses picks OpenAI's models that chat either does not serve or
// serves without reasoning once there are tools.
func reasonsOnResponses(model string) bool {
	if version, ok := strings.CutPrefix(model, "gpt-"); ok {
		major, _ := strconv.Atoi(version[:len(version)-len(strings.TrimLeft(version, "0123456789"))])
		if major >= 5 {
			return true
		}
	}
	oSeries := len(model) > 1 && model[0] == 'o' && '1' <= model[1] && model[1] <= '9'
	return oSeries || strings.Contains(model, "codex") || strings.HasPrefix(model, "gpt-") && strings.Contains(model, "-pro")
}

// Header returns what adds the service's own headers to a request, or nil if it
// has none. None of them claims that kicode is another client.
func (s Service) Header() func(providers.Request) http.Header {
	switch {
	case s.isOpenCode():
		standIn := rand.Text()
		return func(req providers.Request) http.Header {
			return http.Header{"X-Opencode-Session": {cmp.Or(req.Conversation, standIn)}}
		}
	case s.ID == copilot:
		return copilotHeader
	case s.ID == OpenRouter:
		return func(providers.Request) http.Header { return http.Header{"X-Title": {"kicode"}} }
	}
	return nil
}

// copilotHeader says who prompted a request, which Copilot bills by, and
// whether it holds images, which Copilot refuses unannounced.
func copilotHeader(req providers.Request) http.Header {
	header := http.Header{"X-Initiator": {"user"}}
	if n := len(req.Messages); n > 0 && req.Messages[n-1].Role != providers.User {
		header.Set("X-Initiator", "agent")
	}
	for _, message := range req.Messages {
		if len(message.Media) > 0 {
			header.Set("Copilot-Vision-Request", "true")
		}
	}
	return header
}

// NeedsCacheMarks reports whether a resolved route caches a prompt only when
// asked to. Other endpoints may refuse the marks.
func NeedsCacheMarks(route providers.Route) bool {
	vendor, _, _ := strings.Cut(strings.TrimPrefix(route.Model, "~"), "/")
	return route.API == providers.Anthropic ||
		At(route.BaseURL).ID == OpenRouter && (vendor == "anthropic" || vendor == "qwen" || vendor == "alibaba")
}
