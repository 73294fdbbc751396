package routes

import (
	"regexp"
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
