package routes

import (
	"regexp"
	"strings"
	"sync"

	"kicode/providers/secrets"
)

const maxReason = 200

// credential matches what looks like a key, since a gateway may quote one that we never held.
var credential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bbearer\s+\S{8,}` +
		`|\b(?:sk|pk|gsk|csk|xai|hf|gh[opsu]|github_pat)[-_][\w*.-]{6,}` +
		`|\b(?:api[-_]?key|key|token|secret|password)["']?\s*[=:]\s*\S{8,}` +
		`|[\w+=-]{32,}`)
})

// scrub makes a gateway's sentence fit to keep on disk.
func (b *Book) scrub(reason string) string {
	reason = credential().ReplaceAllLiteralString(b.keys.Redact(reason), secrets.Placeholder)
	if letters := []rune(reason); len(letters) > maxReason {
		return string(letters[:maxReason]) + "…"
	}
	return reason
}

// scrubUserinfo drops the user and password from the URL that text ends with.
func scrubUserinfo(text string) string {
	scheme, rest, _ := strings.Cut(text, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return text
}
