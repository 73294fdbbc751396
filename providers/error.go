package providers

import (
	"fmt"
	"net/http"
	"time"
)

// Failure classifies an Error by what can be done about it.
type Failure string

// The kinds of Failure.
const (
	Unreachable  Failure = "unreachable"  // no connection, or a stream that broke or went silent
	Throttled    Failure = "throttled"    // a rate limit that will pass
	OutOfQuota   Failure = "quota"        // no credit or allowance left
	NotFound     Failure = "not_found"    // no such model or path
	ServerFault  Failure = "server"       // 5xx, or an answer that is not the API's
	Unauthorized Failure = "unauthorized" // the key was refused
	Overflow     Failure = "overflow"     // the request does not fit the window
	Rejected     Failure = "rejected"     // any other refusal of the request itself
)

// Error is an endpoint's failure.
type Error struct {
	Kind   Failure
	Route  string // as Route.String gives it
	Status int    // the HTTP status, or the code of an error inside a stream
	Reason string // one bounded line, in the endpoint's words where it gave any
	// Detail is all the words of the failure's body, for matching and not for showing.
	Detail string
	// RetryAt is when the endpoint said to come back, if it did.
	RetryAt time.Time
	// Window is the real window in tokens, when an Overflow revealed it.
	Window int
	// Images identifies the newest images of a Rejected request, since one may be the cause.
	Images []string
	Header http.Header
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return fmt.Sprintf("%s: %s", e.Route, e.Reason)
	}
	return fmt.Sprintf("%s: HTTP %d: %s", e.Route, e.Status, e.Reason)
}
