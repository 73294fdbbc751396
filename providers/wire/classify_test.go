package wire

import (
	"net/http"
	"testing"
	"time"

	"kicode/providers"
)

var now = time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)

func TestTheReasonIsFoundInAnyShape(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":{"message":"tea","code":null}}`:                   "tea",
		`{"error":"tea"}`:                                           "tea",
		`{"error":"Bad Request","message":"tea"}`:                   "tea",
		`{"detail":"tea"}`:                                          "tea",
		`[{"error":{"code":400,"message":"tea"}}]`:                  "tea",
		`{"errors":[{"message":"tea"},{"message":"milk"}]}`:         "tea; milk",
		`{"message":{"detail":[{"loc":["body","x"],"msg":"tea"}]}}`: "[body x] tea",
		`{"error":{"message":"upstream","metadata":{"raw":"{\"error\":{\"message\":\"tea\"}}"}}}`: "tea",
		`{"error":{"code":"no_tea"}}`:         "code no_tea",
		`data: {"error":"tea"}`:               "tea",
		"tea\n":                               "tea",
		"<html><title>Tea &amp; milk</title>": `a web page titled "Tea & milk"`,
		"":                                    "Bad Request",
	} {
		if got := classify(400, nil, []byte(body), now).Reason; got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestKinds(t *testing.T) {
	for want, tests := range map[providers.Failure][]struct {
		status int
		body   string
	}{
		providers.Unauthorized: {{401, "no"}, {403, "<html>"}, {400, "API key not valid. Please pass a valid API key."}},
		providers.OutOfQuota: {
			{402, "pay"}, {429, `{"error":{"message":"over","code":"insufficient_quota"}}`}, {400, "Your credit balance is too low"},
			{413, `{"error":{"message":"reduce the length of the messages","code":"rate_limit_exceeded"}}`},
			{429, "Rate limit exceeded: free-models-per-day"}, {403, "Key limit exceeded"},
		},
		providers.Throttled: {
			{429, "later"}, {0, `{"error":{"code":"429","message":"later"}}`}, {0, `{"error":{"type":"rate_limit_error"}}`},
			{429, "You exceeded your current quota, please check your plan and billing details."},
		},
		providers.NotFound:    {{404, "no"}, {400, "x is not a valid model ID"}, {405, ""}},
		providers.ServerFault: {{500, "oops"}, {529, ""}, {408, ""}, {498, "capacity"}, {0, `{"error":"oops"}`}, {400, `{"error":{"code":"tool_use_failed"}}`}},
		providers.Rejected: {
			{400, "no"}, {500, "image input is not supported - hint: mmproj"}, {500, "Failed to parse tool call arguments as JSON"},
			{500, "Failed to parse messages: Missing tool call type"}, {0, `{"error":{"type":"invalid_request_error"}}`},
			{422, `{"detail":[{"msg":"no","input":"what is the maximum context length per day?"}]}`},
		},
		providers.Overflow: {{413, "<html>"}, {0, `{"code":"context_length_exceeded"}`}, {500, "Context size has been exceeded."}},
	} {
		for _, test := range tests {
			if got := classify(test.status, nil, []byte(test.body), now).Kind; got != want {
				t.Errorf("%d %s: got %s, want %s", test.status, test.body, got, want)
			}
		}
	}
}

func TestOverflowRevealsTheWindow(t *testing.T) {
	for body, want := range map[string]int{
		"This model's maximum context length is 32,768 tokens. However, you requested 40000 tokens": 32768,
		"prompt is too long: 213462 tokens > 200000 maximum":                                        200000,
		"input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000":               200000,
		"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).":   1048575,
		"This model's maximum prompt length is 131072 but the request contains 537812 tokens.":      131072,
		"request (40265 tokens) exceeds the available context size (32768 tokens)":                  32768,
		`{"error":{"type":"exceed_context_size_error","n_prompt_tokens":9000,"n_ctx":8192}}`:        8192,
		"prompt token count of 140000 exceeds the limit of 128000":                                  128000,
		"Prompt contains 40000 tokens, too large for model with 32768 maximum context length":       32768,
		"Please reduce the length of the messages. Current length is 9000 while limit is 8192":      8192,
		"The input (9000 tokens) is longer than the model's context length (8192 tokens).":          8192,
		"The number of tokens to keep from the initial prompt is greater than the context length":   0,
		"Your input exceeds the context window of this model.":                                      0,
	} {
		if got := classify(400, nil, []byte(body), now); got.Kind != providers.Overflow || got.Window != want {
			t.Errorf("%s: got %s with %d, want %d", body, got.Kind, got.Window, want)
		}
	}
}

func TestWhenToComeBack(t *testing.T) {
	date := func(d time.Duration) string { return now.Add(d).Format(http.TimeFormat) }
	for _, test := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"3"}}, "", 3 * time.Second},
		{http.Header{"Retry-After": {"0.5"}}, "", 500 * time.Millisecond},
		{http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"20"}}, "", 20 * time.Millisecond},
		{http.Header{"Retry-After": {date(time.Minute)}}, "", time.Minute},
		{http.Header{"Retry-After": {date(time.Hour + time.Minute)}, "Date": {date(time.Hour)}}, "", time.Minute},
		{nil, `[{"error":{"details":[{"retryDelay":"34.4s"}]}}]`, 34400 * time.Millisecond},
		{nil, "Please try again in 7m12.5s.", 432500 * time.Millisecond},
		{nil, "Please retry after 6 seconds.", 6 * time.Second},
		{nil, "Try again in 5 minutes.", 5 * time.Minute},
		{nil, "Please retry after 500 milliseconds.", 500 * time.Millisecond},
		{nil, `{"error":{"metadata":{"headers":{"Retry-After":9}}}}`, 9 * time.Second},
	} {
		if got := classify(429, test.header, []byte(test.body), now).RetryAt.Sub(now); got != test.want {
			t.Errorf("%v %s: got %v, want %v", test.header, test.body, got, test.want)
		}
	}
	for _, value := range []string{"", "soon", "-1", "NaN", "1e99", "99999999999999999999"} {
		if got := classify(429, http.Header{"Retry-After": {value}}, nil, now).RetryAt; !got.IsZero() {
			t.Errorf("Retry-After %q: got %v", value, got)
		}
	}
}

func TestFixes(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		want   Fix
		loses  bool
	}{
		{422, `{"message":{"detail":[{"loc":["body","stream_options"]}]}}`, NoStreamOptions, false},
		{400, "With function tools, model m needs /v1/responses, or set reasoning_effort to 'none'.", EffortNone, true},
		{400, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.", NoEffort, true},
		{400, `{"error":{"message":"Unsupported parameter","param":"reasoning_effort"}}`, NoEffort, true},
		{400, `"llama3" does not support thinking`, NoEffort, true},
		{400, "Unsupported value: 'reasoning_effort' does not support 'xhigh' with this model.", "no-effort=xhigh", true},
		{404, "This model is only supported in v1/responses and not in v1/chat/completions.", UseResponses, false},
		{400, `{"error":{"message":"not accessible","code":"unsupported_api_for_model"}}`, UseResponses, false},
		{400, "thinking is enabled but reasoning_content is missing in assistant tool call message at index 2", PadReasoning, false},
		{400, "The `reasoning_content` in the thinking mode must be passed back to the API.", PadReasoning, false},
		{400, "'messages.2' : property 'reasoning_content' is unsupported", NoReasoning, false},
		{400, "messages.1.content.0: Invalid `signature` in `thinking` block", NoReasoning, false},
		{400, "Invalid `signature` in `thinking` block. The block is bound to a different conversation.", DropStale, false},
		{400, "Function call is missing a thought_signature in functionCall parts.", SkipSignature, false},
		{400, "Tool call id refused: use a-z, A-Z, 0-9, with a length of 9.", ShortIDs, false},
		{400, "Invalid 'messages[2].tool_calls[0].id': string too long.", ShortIDs, false},
		{400, "message 4 has no reasoning_content", PadReasoning, false},
		{400, "A user message cannot follow a tool message", Alternate, false},
		{400, "Unexpected role 'user' after role 'tool'", Alternate, false},
		{500, "Jinja Exception: Conversation roles must alternate user/assistant", Alternate, false},
		{400, "Developer instruction is not enabled for models/gemma", NoSystem, false},
		{500, "image input is not supported - hint: provide the mmproj", NoImages, true},
		{404, "No endpoints found that support image input", NoImages, true},
		{400, "unknown variant `image_url`, expected `text`", NoImages, true},
		{400, "messages[1].content must be a string", NoImages, true},
		{500, "audio input is not supported", NoAudio, true},
		{400, "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens", "max-output=8192", false},
		{400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", "max-output=8192", false},
		{400, "`max_tokens` must be less than or equal to `4096`", "max-output=4096", false},
		{400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", CompletionTokens, false},
		{400, "adaptive thinking is not supported on this model", ThinkingBudget, false},
		{400, "Your organization must be verified to generate reasoning summaries.", NoSummary, true},
		{400, "'max_tokens' is too large: 32000. This model's maximum context length is 32768 tokens", "max-output=4096", false},
		{400, `reasoning_effort must be "none" when tools are given`, EffortNone, true},
		{400, "tool_choice 'none' is not supported with tools", NoToolChoice, false},
		{400, "the teapot is resting", "", false},
		{404, "model gpt-image-1 was not found", "", false},
		{503, "stream_options", "", false},
	} {
		failure := classify(test.status, nil, []byte(test.body), now)
		fix, note, ok := FixFor(failure, nil)
		if fix != test.want || ok != (fix != "") || test.loses != (note != "") {
			t.Errorf("%s: got %q with note %q, want %q", test.body, fix, note, test.want)
		}
		if again, _, ok := FixFor(failure, []Fix{fix}); ok && again == fix {
			t.Errorf("%s: %q was offered twice", test.body, fix)
		}
	}
}

func TestLocalServersMayBeSilentForLonger(t *testing.T) {
	for host, want := range map[string]time.Duration{
		"localhost:11434": localIdle, "192.168.1.4": localIdle, "api.example.com": remoteIdle,
	} {
		if got := defaultIdle(providers.Endpoint{BaseURL: "http://" + host + "/v1"}); got != want {
			t.Errorf("%s: got %v, want %v", host, got, want)
		}
	}
}

func TestTheCacheEncodesOnceAndForgets(t *testing.T) {
	var cache Cache[string]
	encodings := 0
	encode := func(m *providers.Message) string { encodings++; return m.Text }
	kept, compacted := &providers.Message{Text: "kept"}, &providers.Message{Text: "compacted"}
	cache.Encode([]*providers.Message{compacted, kept}, encode)
	for range 2 * sweepEvery {
		cache.Encode([]*providers.Message{kept}, encode)
	}
	if encodings != 2 || len(cache.entries) != 1 {
		t.Errorf("%d encodings, %d entries", encodings, len(cache.entries))
	}
}
