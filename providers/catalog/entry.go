package catalog

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"kicode/providers"
)

// entry is the union of every service's description of a model.
type entry struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	DisplayName string   `json:"display_name"`
	Aliases     []string `json:"aliases"`
	Type        string   `json:"type"`
	Tier        string   `json:"tier"`
	Free        bool     `json:"free"`
	IsFree      bool     `json:"is_free"`

	ContextLength    number `json:"context_length"`     // OpenRouter, Together
	ContextWindow    number `json:"context_window"`     // Groq
	MaxContextLength number `json:"max_context_length"` // Mistral
	MaxInputTokens   number `json:"max_input_tokens"`   // Anthropic
	MaxPromptLength  number `json:"max_prompt_length"`  // xAI
	MaxModelLen      number `json:"max_model_len"`      // vLLM
	Meta             struct {
		Served number `json:"n_ctx"` // llama.cpp; its n_ctx_train is not what it serves
	} `json:"meta"`
	MaxTokens number `json:"max_tokens"` // Anthropic

	Pricing struct {
		// OpenRouter, in dollars a token.
		Prompt     number `json:"prompt"`
		Completion number `json:"completion"`
		CacheRead  number `json:"input_cache_read"`
		CacheWrite number `json:"input_cache_write"`
		// Together, in dollars a million.
		Input  number `json:"input"`
		Output number `json:"output"`
	} `json:"pricing"`
	// xAI, in hundredths of a cent a million.
	PromptPrice     number `json:"prompt_text_token_price"`
	CachedPrice     number `json:"cached_prompt_text_token_price"`
	CompletionPrice number `json:"completion_text_token_price"`

	SupportsTools       *bool    `json:"supports_tools"`
	SupportedParameters []string `json:"supported_parameters"` // OpenRouter
	SupportedEndpoints  []string `json:"supported_endpoints"`  // Copilot
	Capabilities        struct {
		FunctionCalling *bool `json:"function_calling"` // Mistral
		// Copilot.
		Type     string `json:"type"`
		Supports struct {
			ToolCalls *bool `json:"tool_calls"`
		} `json:"supports"`
		Limits struct {
			Prompt number `json:"max_prompt_tokens"`
			Output number `json:"max_output_tokens"`
		} `json:"limits"`
	} `json:"capabilities"`
}

// number is sent as a number or as a string. Anything else, or a negative, is unknown.
type number struct {
	value float64
	known bool
}

func (n *number) UnmarshalJSON(data []byte) error {
	if value, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64); err == nil && value >= 0 && value <= math.MaxInt32 {
		*n = number{value, true}
	}
	return nil
}

func (n number) count() int { return int(n.value) }

func (e *entry) model(service Service) Model {
	id := e.ID
	if service.ID == google {
		id = strings.TrimPrefix(id, "models/")
	}
	m := Model{
		ID: id, Name: cmp.Or(e.DisplayName, e.Name, id), Aliases: e.Aliases, Tier: e.Tier,
		Window: cmp.Or(e.Meta.Served.count(), e.MaxModelLen.count(), e.Capabilities.Limits.Prompt.count(), e.MaxInputTokens.count(),
			e.MaxPromptLength.count(), e.ContextLength.count(), e.ContextWindow.count(), e.MaxContextLength.count()),
		MaxOutput: cmp.Or(e.MaxTokens.count(), e.Capabilities.Limits.Output.count()),
		Price:     e.price(),
		Tools:     cmp.Or(e.Capabilities.FunctionCalling, e.Capabilities.Supports.ToolCalls, e.SupportsTools),
		API:       e.api(),
	}
	if m.Tools == nil && e.SupportedParameters != nil {
		m.Tools = new(slices.Contains(e.SupportedParameters, "tools"))
	}
	if m.Price != nil {
		m.Free = m.Price.Input == 0 && m.Price.Output == 0
	} else {
		m.Free = e.Free || e.IsFree || strings.EqualFold(e.Tier, "free") || strings.HasSuffix(id, ":free") || strings.HasSuffix(id, "-free")
	}
	switch {
	case slices.Contains([]string{"embedding", "embeddings", "rerank", "moderation", "image", "audio", "video"}, cmp.Or(e.Capabilities.Type, e.Type)):
		m.Unusable = "not a chat model"
	case m.Tools != nil && !*m.Tools:
		m.Unusable = "cannot call tools"
	case service.isOpenCode() && strings.HasPrefix(id, "gemini"):
		m.Unusable = "served only on Google's own API"
	case service.isOpenCode() && m.Free:
		m.Unusable = "answers only OpenCode's own client"
	}
	return m
}

func (e *entry) price() *Price {
	p := e.Pricing
	return cmp.Or(
		priceOf(million, p.Prompt, p.Completion, p.CacheRead, p.CacheWrite),
		priceOf(1, p.Input, p.Output, number{}, number{}),
		priceOf(1e-4, e.PromptPrice, e.CompletionPrice, e.CachedPrice, number{}),
	)
}

func priceOf(scale float64, input, output, cacheRead, cacheWrite number) *Price {
	if !input.known || !output.known {
		return nil
	}
	// Rounding undoes the error of scaling, which a table would print.
	dollars := func(n number) float64 { return math.Round(n.value*scale*1e9) / 1e9 }
	return &Price{dollars(input), dollars(output), dollars(cmp.Or(cacheRead, input)), dollars(cmp.Or(cacheWrite, input))}
}

// api prefers Responses where it is offered, since chat cannot mix reasoning with tools.
func (e *entry) api() providers.API {
	switch {
	case slices.Contains(e.SupportedEndpoints, "/responses"):
		return providers.Responses
	case slices.Contains(e.SupportedEndpoints, "/chat/completions"):
		return providers.Chat
	}
	return ""
}
