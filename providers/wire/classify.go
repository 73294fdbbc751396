package wire

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"kicode/providers"
)

// classify reads a failure. The status is zero for one inside a successful response.
func classify(status int, header http.Header, body []byte, now time.Time) *providers.Error {
	c := parseComplaint(body)
	maps.Copy(c.header, header)
	failure := &providers.Error{
		Status: cmp.Or(status, c.status),
		Reason: c.reason,
		Detail: strings.Join(c.words, "; "),
		Header: c.header,
	}
	if failure.Reason == "" {
		failure.Reason = cmp.Or(failure.Detail, http.StatusText(failure.Status), "the endpoint failed and gave no reason")
	}
	text := wording(failure)
	failure.Kind = kindOf(failure.Status, text)
	failure.RetryAt = retryAt(c.header, text, now)
	switch {
	case failure.Kind == providers.Overflow:
		failure.Window = firstNumber(windowPattern(), text)
	case status/100 == 3 && header.Get("Location") != "":
		failure.Reason = "redirected to " + header.Get("Location") + "; if you trust that address, make it the base URL"
	}
	return failure
}

// wording is all that a failure says, in the form that phrases are matched against.
func wording(failure *providers.Error) string {
	return strings.ToLower(oneLine(failure.Reason+"; "+failure.Detail, maxDetail))
}

// mentions reports whether text holds any of the phrases, which "|" separates.
func mentions(text, phrases string) bool {
	return slices.ContainsFunc(strings.Split(phrases, "|"), func(phrase string) bool { return strings.Contains(text, phrase) })
}

const (
	overflowPhrases = "context_length_exceeded|maximum context length|exceeds the context window|prompt is too long|" +
		"prompt too long|input is too long|maximum prompt length|reduce the length of the messages|available context size|" +
		"greater than the context length|model_max_prompt_tokens_exceeded|exceed_context_size|exceed context limit|" +
		"context length exceeded|context window exceed|context_window_exceeded|context size has been exceeded|" +
		"exceeded model token limit|longer than the model|maximum model length|range of input length|" +
		"exceeds the context length|exceeds the maximum number of tokens|request_too_large|context length of only"
	// Words such as "quota" and "billing" are absent: per-minute limits use them too.
	quotaPhrases = "insufficient_quota|insufficient quota|insufficient credit|insufficient balance|insufficient funds|" +
		"credit balance|more credits|out of credits|per day|per-day|perday|per_day|daily limit|daily quota|monthly limit|" +
		"monthly quota|usage limit|usage_limit|usagelimit|spending limit|key limit exceeded|billing_hard_limit|billing_error"
	throttlePhrases = "rate limit|rate_limit|ratelimit|rate-limit|too many requests|resource_exhausted|per minute"
	keyPhrases      = "invalid_api_key|api_key_invalid|api key not valid|incorrect api key|invalid api key|" +
		"valid api key|api key expired|authentication_error"
	missingPhrases = "model_not_found|model not found|invalid model|not a valid model|unknown model|model not exist|" +
		"model_decommissioned|model_not_supported|not_found_error"
	// llama.cpp answers 500 to these faults of the request, which no retry cures.
	incurablePhrases = "input is not supported|failed to parse tool call arguments|missing tool call|failed to parse messages|" +
		"roles must alternate|requires --jinja|jinja exception"
	// The model slipped and the endpoint blamed the request. Another try usually works.
	slipPhrases = "tool_use_failed|output_parse_failed"
)

func kindOf(status int, text string) providers.Failure {
	switch {
	case status == http.StatusUnauthorized && !mentions(text, quotaPhrases):
		return providers.Unauthorized
	case status == http.StatusPaymentRequired, mentions(text, quotaPhrases):
		return providers.OutOfQuota
	case mentions(text, throttlePhrases) && (status == http.StatusRequestEntityTooLarge || mentions(text, "request too large")):
		return providers.OutOfQuota // the request is above the plan's whole minute, so waiting is no help
	case status == http.StatusTooManyRequests:
		return providers.Throttled
	case status == http.StatusRequestEntityTooLarge, mentions(text, overflowPhrases),
		mentions(text, "input token count|prompt token count") && mentions(text, "exceeds"):
		return providers.Overflow
	case mentions(text, throttlePhrases) && status < http.StatusInternalServerError:
		return providers.Throttled
	case status == http.StatusForbidden, status == http.StatusProxyAuthRequired, mentions(text, keyPhrases):
		return providers.Unauthorized
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusGone,
		status/100 == 3, mentions(text, missingPhrases):
		return providers.NotFound
	case mentions(text, slipPhrases), status == http.StatusRequestTimeout, status == http.StatusConflict,
		status == http.StatusFailedDependency, status > http.StatusUnavailableForLegalReasons && status < http.StatusInternalServerError:
		return providers.ServerFault
	case status/100 == 4, mentions(text, incurablePhrases), status == 0 && mentions(text, "invalid_request|invalid_prompt"):
		return providers.Rejected
	}
	return providers.ServerFault
}

var windowPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\bn_ctx:?|context (?:length|size|window)(?: is| of)?(?: only)?|maximum (?:prompt|model) length (?:is|of)|` +
		`tokens allowed|exceeds the limit of|while limit is|model token limit:|tokens >|\+ \d+ >|input length should be \[1,) \(?(\d[\d,]{1,10})` +
		`|(\d+) maximum context length`)
})

// firstNumber returns the number that the first match of pattern captured, or zero.
func firstNumber(pattern *regexp.Regexp, text string) int {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(strings.ReplaceAll(cmp.Or(match[1:]...), ",", ""))
	return number
}

var delayPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:retrydelay|(?:try again|retry) (?:in|after)) ((?:[\d.]+ ?(?:ms|h|m|s))+)`)
})

func retryAt(header http.Header, text string, now time.Time) time.Time {
	after := strings.TrimSpace(header.Get("Retry-After"))
	if date, err := http.ParseTime(after); err == nil {
		// Count from the server's own clock when the two disagree by more than the header's precision.
		if sent, err := http.ParseTime(header.Get("Date")); err == nil && now.Sub(sent).Abs() > 2*time.Second {
			return now.Add(date.Sub(sent))
		}
		return date
	}
	delays := []string{header.Get("Retry-After-Ms") + "ms", after + "s"}
	// Other units can be told by their first letter, but this one would be taken for minutes.
	if match := delayPattern().FindStringSubmatch(strings.ReplaceAll(text, "millisec", "ms")); match != nil {
		delays = append(delays, strings.ReplaceAll(match[1], " ", ""))
	}
	for _, delay := range delays {
		if wait, err := time.ParseDuration(delay); err == nil && wait >= 0 {
			return now.Add(wait)
		}
	}
	return time.Time{}
}
