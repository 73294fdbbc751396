package wire

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kicode/providers"
)

// Fix is an adjustment to requests that a route's refusal asked for. Its text is stored.
type Fix string

// The fixes that take no value.
const (
	NoStreamOptions  Fix = "no-stream-options"
	NoEffort         Fix = "no-effort"
	EffortNone       Fix = "effort-none"
	ThinkingBudget   Fix = "thinking-budget"     // a Claude model from before adaptive thinking
	DropStale        Fix = "drop-stale-thinking" // a Claude model that ties thinking to all that came before it
	NoSummary        Fix = "no-reasoning-summary"
	NoReasoning      Fix = "no-reasoning" // earlier reasoning is not sent back
	PadReasoning     Fix = "pad-reasoning"
	SkipSignature    Fix = "skip-signature"
	ShortIDs         Fix = "short-ids"
	Alternate        Fix = "alternate-roles"
	NoSystem         Fix = "no-system-role"
	NoImages         Fix = "no-images"
	NoAudio          Fix = "no-audio"
	NoCacheHints     Fix = "no-cache-hints"
	NoToolChoice     Fix = "no-tool-choice"
	CompletionTokens Fix = "max-completion-tokens"
	UseResponses     Fix = "use-responses"
)

// The fixes that are followed by a value.
const (
	outputCap     = "max-output="
	refusedEffort = "no-effort="
	refusedImage  = "no-image="
)

// Has reports whether a fix applies.
func (o Options) Has(fix Fix) bool { return slices.Contains(o.Fixes, fix) }

// Effort returns the reasoning effort to send for the one that was chosen, if any.
func (o Options) Effort(chosen string) string {
	switch {
	case o.Has(NoEffort), o.Has(Fix(refusedEffort + chosen)):
		return ""
	case o.Has(EffortNone):
		return "none"
	}
	return chosen
}

// Output returns the cap on a reply to send: MaxOutput or else fallback, lowered to what the route allows.
func (o Options) Output(fallback int) int {
	limit := fallback
	if o.MaxOutput > 0 {
		limit = o.MaxOutput
	}
	for _, fix := range o.Fixes {
		if value, ok := strings.CutPrefix(string(fix), outputCap); ok {
			if allowed, _ := strconv.Atoi(value); allowed > 0 && (limit == 0 || allowed < limit) {
				limit = allowed
			}
		}
	}
	return limit
}

// takesImage reports whether an image may be sent.
func (o Options) takesImage(image providers.Media) bool {
	return !slices.ContainsFunc(o.Fixes, func(fix Fix) bool {
		refused, ok := strings.CutPrefix(string(fix), refusedImage)
		return fix == NoImages || ok && refused == ShortID(string(image.Data))
	})
}

func newestImages(messages []*providers.Message) (ids []string) {
	const suspects = 3
	for _, message := range slices.Backward(messages) {
		for _, media := range slices.Backward(message.Media) {
			if isImage(media) && len(ids) < suspects {
				ids = append(ids, ShortID(string(media.Data)))
			}
		}
	}
	return ids
}

// A rule offers its fix when a failure mentions one of about and one of saying, which may be empty.
type rule struct {
	fix           Fix
	about, saying string
	note          string
}

const (
	refusedPhrases = "support|not allowed|not permitted|extra_forbidden|unknown|unrecognized|unexpected|not accept|not enabled"
	effortPhrases  = "reasoning_effort|reasoning.effort|reasoning effort|reasoningeffort|output_config|effort parameter|" +
		"support thinking|thinking is not supported|param reasoning;|parameter: 'reasoning'"
	badImagePhrases = "could not process|unable to process|failed to load|failed to decode|valid image|invalid_image|image_parse_error|unsupported image|image exceeds|dimension|too large|too small|does not match"
	noEffortNote    = "this model refused the reasoning effort, so it uses its own default"
)

// The first rule that fits wins, so the fix that loses less comes first.
var rules = []rule{
	{NoStreamOptions, "stream_options|include_usage", "", ""},
	{CompletionTokens, "max_completion_tokens", "instead", ""},
	{NoToolChoice, "tool_choice", refusedPhrases, ""},
	{EffortNone, "'none'|\"none\"|`none`|to none|=none", "tools|tool call|function call",
		`this model calls tools here only with reasoning turned off; set "api": "responses" on its provider to have both`},
	{DropStale, "bound to a different conversation|prefix_mismatch|prefix_binding|block_binding", "", ""},
	{ThinkingBudget, "adaptive|output_config|effort parameter", "", ""},
	{NoSummary, "reasoning.summary|reasoning summaries", "", "this account gets no reasoning summaries, so thinking is not shown"},
	{NoEffort, effortPhrases, "/responses", `this model refused a reasoning effort together with tools; set "api": "responses" on its provider to have both`},
	{NoEffort, effortPhrases, "", noEffortNote},
	{UseResponses, "v1/responses|/responses endpoint|use /responses|responses api|unsupported_api_for_model", "only|use |instead|unsupported_api", ""},
	{SkipSignature, "thought_signature|thought signature|thoughtsignature", "", ""},
	{PadReasoning, "reasoning_content", "missing|must be passed|required|lacks|empty", ""},
	{NoReasoning, "reasoning_content|reasoning_details|'reasoning'|.reasoning|loc reasoning|extra_content", refusedPhrases + "|invalid", ""},
	{NoReasoning, "encrypted_content|encrypted content|`signature` in `thinking`|signature in thinking|`redacted_thinking`|block_binding|of type 'reasoning'", "", ""},
	{PadReasoning, "reasoning_content", "", ""},
	{ShortIDs, "length of 9|tool_use.id|tool call id was", "", ""},
	{ShortIDs, "].id|tool_call_id|call_id", "too long|maximum length|pattern", ""},
	{Alternate, "after role 'tool'|after role tool|roles must alternate|successive user|alternate between|should alternate", "", ""},
	{Alternate, "user", "after tool|after a tool|after 'tool'|after `tool`|follow tool|follow a tool|follows a tool|follow role", ""},
	{NoSystem, "system role|developer instruction|system message|does not support 'system'", refusedPhrases, ""},
	{NoCacheHints, "cache_control|prompt_cache_key", "", ""},
	{NoAudio, "audio", refusedPhrases + "|invalid|expected", "this model takes no audio, so it gets a label instead"},
	{NoImages, "image|vision |multimodal|multi-modal", refusedPhrases + "|invalid|expected|not a multi|exceed|" + badImagePhrases,
		"this model refused an image, so it gets labels instead of images"},
	{NoImages, "content must be a string", "", "this model takes text only, so it gets labels instead of images"},
}

var (
	outputPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`max_(?:completion_|output_)?tokens.*?(?:\d > |at most |less than or equal to |<= |\[1, ?|maximum (?:value )?(?:of|is) )` + "`?" + `(\d+)`)
	})
	effortPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:not support(?: effort level)?|(?:unsupported|invalid) value:) '(none|minimal|low|medium|high|xhigh|max)'`)
	})
)

// FixFor returns the adjustment that a failure asks for, unless it is among
// those applied. The note is for the user, when the fix loses them something.
func FixFor(err error, applied []Fix) (fix Fix, note string, ok bool) {
	failure, ok := errors.AsType[*providers.Error](err)
	if !ok {
		return "", "", false
	}
	text := wording(failure)
	switch {
	case failure.Kind == providers.Overflow && failure.Window > 0 && mentions(text, "tokens' is too large"):
		// vLLM counts the cap on the reply against the window, which no compaction cures.
		if fix = Fix(outputCap + strconv.Itoa(failure.Window/8)); !slices.Contains(applied, fix) {
			return fix, "", true
		}
		return "", "", false
	case failure.Kind == providers.NotFound && mentions(text, "support") && !mentions(text, missingPhrases):
		// OpenAI answers 404 for the wrong API, and OpenRouter for images to a text model.
	case failure.Kind != providers.Rejected:
		return "", "", false
	}
	var offers []rule
	if limit := firstNumber(outputPattern(), text); limit > 0 {
		offers = append(offers, rule{fix: Fix(outputCap + strconv.Itoa(limit))})
	}
	if match := effortPattern().FindStringSubmatch(text); match != nil {
		offers = append(offers, rule{fix: Fix(refusedEffort + match[1]), note: noEffortNote})
	}
	// One bad image should not cost a model its sight, so the newest are suspected first.
	for _, image := range failure.Images {
		offers = append(offers, rule{Fix(refusedImage + image), "image", badImagePhrases, "the endpoint refused an image, so the model gets a label instead"})
	}
	for _, offer := range append(offers, rules...) {
		if mentions(text, offer.about) && mentions(text, offer.saying) && !slices.Contains(applied, offer.fix) {
			return offer.fix, offer.note, true
		}
	}
	return "", "", false
}
