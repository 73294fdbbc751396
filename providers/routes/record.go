package routes

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"time"

	"kicode/providers"
	"kicode/providers/wire"
)

const (
	// recordLifetime is how long a route that nobody uses is remembered.
	recordLifetime = 30 * 24 * time.Hour
	// Endpoints change, so what they taught is asked again in time.
	fixLifetime    = 7 * 24 * time.Hour
	windowLifetime = 24 * time.Hour
	// quotaRest is how long a route is passed over when it named no reset.
	quotaRest = 5 * time.Minute

	resultsKept = 6
	answered    = "+"
	faulted     = "-"
)

// record holds the facts about one route. Its health is always derived from them.
type record struct {
	Model   string    `json:"model"`
	Host    string    `json:"host"`
	Touched time.Time `json:"touched"`
	// Account tells keys apart, since limits belong to a key.
	Account  string    `json:"account,omitempty"`
	Answered time.Time `json:"answered,omitzero"`
	// Failure is set while the latest request is one that failed.
	Failure failure `json:"failure,omitzero"`
	// Results are the latest answers and faults, oldest first; empty if none was a fault.
	Results string     `json:"results,omitempty"`
	Quota   quota      `json:"quota,omitzero"`
	Fixes   []wire.Fix `json:"fixes,omitempty"`
	Fixed   time.Time  `json:"fixed,omitzero"`
	Window  overflow   `json:"window,omitzero"`
	// Unopened is wire.Options.Unopened. It needs no lifetime, since the first reply to differ corrects it.
	Unopened bool `json:"unopenedThink,omitempty"`
}

type failure struct {
	Kind   providers.Failure `json:"kind"`
	Status int               `json:"status,omitempty"`
	Reason string            `json:"reason"`
	At     time.Time         `json:"at"`
	Until  time.Time         `json:"until,omitzero"`
}

// overflow is a window that an error revealed. It holds while the endpoint's
// list of models says what it said then.
type overflow struct {
	Tokens int       `json:"tokens"`
	Listed int       `json:"listed,omitempty"`
	At     time.Time `json:"at"`
}

// account is too short to say anything about the key, and long enough to notice a new one.
func account(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:2])
}

func (r *record) addResult(result string) {
	r.Results += result
	r.Results = r.Results[max(0, len(r.Results)-resultsKept):]
	if !strings.Contains(r.Results, faulted) {
		r.Results = ""
	}
}

func (r *record) fixes(now time.Time) []wire.Fix {
	if now.Sub(r.Fixed) > fixLifetime {
		return nil
	}
	return slices.Clone(r.Fixes)
}

func (r *record) window(listed int, now time.Time) int {
	if r.Window.Listed != listed || now.Sub(r.Window.At) > windowLifetime {
		return 0
	}
	return r.Window.Tokens
}

// restsUntil is when the route is next worth asking. Faults alone never make it rest.
func (r *record) restsUntil(now time.Time) time.Time {
	switch {
	case r.Failure.Until.After(now):
		return r.Failure.Until
	case r.Quota.spent(now):
		return r.Quota.Reset
	case r.Failure.Kind == providers.OutOfQuota && r.Failure.Until.IsZero() && !tooLargeForPlan(r.Failure.Status):
		return r.Failure.At.Add(quotaRest)
	}
	return time.Time{}
}

// tooLargeForPlan picks the quota that one request broke by its size: waiting
// does not help it, and a smaller request is still welcome.
func tooLargeForPlan(status int) bool { return status == http.StatusRequestEntityTooLarge }
