package routes

import (
	"net/http"
	"strconv"
	"time"
)

// quota is an allowance that an endpoint reported. Limit is 0 if it gave none.
type quota struct {
	Unit      string    `json:"unit"`
	Limit     int       `json:"limit,omitempty"`
	Remaining int       `json:"remaining"`
	Reset     time.Time `json:"reset,omitzero"`
}

func (q quota) spent(now time.Time) bool {
	return q.Unit != "" && q.Remaining == 0 && q.Reset.After(now)
}

// tighter reports whether q will hold a route back sooner, or for longer, than other.
func (q quota) tighter(other quota) bool {
	switch {
	case other.Unit == "":
		return true
	case q.Remaining == 0 && other.Remaining == 0:
		return q.Reset.After(other.Reset)
	}
	return float64(q.Remaining)/float64(max(q.Limit, 1)) < float64(other.Remaining)/float64(max(other.Limit, 1))
}

// readQuota returns the tightest allowance in a response's headers.
func readQuota(header http.Header, now time.Time) (tightest quota) {
	for _, form := range [...]struct{ unit, before, after string }{
		{"requests", "X-Ratelimit-", ""},          // OpenRouter
		{"requests", "X-Ratelimit-", "-Requests"}, // OpenAI, Groq
		{"tokens", "X-Ratelimit-", "-Tokens"},
		{"requests", "X-Ratelimit-", "-Requests-Day"}, // Cerebras
		{"requests", "X-Ratelimit-", "-Requests-Minute"},
		{"tokens", "X-Ratelimit-", "-Tokens-Day"},
		{"tokens", "X-Ratelimit-", "-Tokens-Minute"},
		{"requests", "Anthropic-Ratelimit-Requests-", ""},
		{"tokens", "Anthropic-Ratelimit-Tokens-", ""},
	} {
		remaining, err := strconv.Atoi(header.Get(form.before + "Remaining" + form.after))
		if err != nil || remaining < 0 {
			continue
		}
		limit, _ := strconv.Atoi(header.Get(form.before + "Limit" + form.after))
		q := quota{form.unit, max(limit, 0), remaining, readReset(header.Get(form.before+"Reset"+form.after), now)}
		if q.tighter(tightest) {
			tightest = q
		}
	}
	return tightest
}

// readReset takes a date, a duration, seconds from now, or an epoch in seconds or milliseconds.
func readReset(text string, now time.Time) time.Time {
	const epochSeconds, epochMilliseconds, tooLate = 1e9, 1e12, 1e13
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		switch {
		case number >= 0 && number < epochSeconds:
			return now.Add(time.Duration(number * float64(time.Second)))
		case number >= epochSeconds && number < epochMilliseconds:
			return time.Unix(int64(number), 0)
		case number >= epochMilliseconds && number < tooLate:
			return time.UnixMilli(int64(number))
		}
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return now.Add(duration)
	}
	date, _ := time.Parse(time.RFC3339, text)
	return date
}
