package providers

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Model answers requests: one wire format on one route, or a chain of routes.
type Model interface {
	// Stream calls emit, on the calling goroutine, as the reply arrives. When it
	// fails or is cancelled, the Reply still holds the words that had arrived,
	// and no calls.
	Stream(ctx context.Context, req Request, emit func(Delta)) (Reply, error)
}

// ToolSpec describes a tool to a model.
type ToolSpec struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Request asks for the next Assistant message.
type Request struct {
	System   string
	Messages []*Message
	Tools    []ToolSpec
	// NoCalls keeps Tools in the request, for the prompt cache, but forbids their use.
	NoCalls bool
	// Effort is the reasoning variant; empty leaves it to the endpoint.
	Effort string
	// Conversation is a stable id for endpoints that route or cache by one.
	Conversation string
}

// Tokens estimates how much of a window the request takes.
func (r Request) Tokens() int {
	size := len(r.System)
	for _, tool := range r.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	tokens := size / BytesPerToken
	for _, message := range r.Messages {
		tokens += message.Tokens()
	}
	return tokens
}

// DeltaKind says what a Delta carries.
type DeltaKind int

// The kinds of Delta.
const (
	DeltaText      DeltaKind = iota // words of the answer
	DeltaReasoning                  // words of the reasoning
	DeltaCall                       // the name of a tool whose arguments have begun to arrive
	DeltaNote                       // a line for the user, such as which route took over
	DeltaWait                       // why nothing will happen before Until
)

// Delta is a piece of a reply, or news about getting one.
type Delta struct {
	Kind  DeltaKind
	Text  string
	Until time.Time
}

// Finish says how a reply ended.
type Finish string

// The ways that a reply ends.
const (
	Finished Finish = "finished" // with an answer or with calls
	CutOff   Finish = "cut_off"  // at the endpoint's output cap
	Broken   Finish = "broken"   // the stream failed after output had begun
	Filtered Finish = "filtered" // the endpoint withheld the rest
)

// Reply is what one request produced.
type Reply struct {
	Message Message
	Finish  Finish
	Usage   Usage
	Model   string // the model that was asked, which may be a fallback
	// Header is the response's, for the quota that it reports.
	Header http.Header
}

// Usage is what an endpoint reported. Zero counts mean that it did not say.
type Usage struct {
	Input      int `json:"input"` // Cached and CacheWrite included
	Output     int `json:"output"`
	Cached     int `json:"cached"`
	CacheWrite int `json:"cacheWrite,omitempty"`
	// Cost is in US dollars, and nil unless the endpoint gave a cost or prices.
	Cost *float64 `json:"cost,omitempty"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	u.Input += other.Input
	u.Output += other.Output
	u.Cached += other.Cached
	u.CacheWrite += other.CacheWrite
	if other.Cost != nil {
		cost := *other.Cost
		if u.Cost != nil {
			cost += *u.Cost
		}
		u.Cost = &cost
	}
	return u
}

// Total is the number of tokens that count against a budget.
func (u Usage) Total() int { return u.Input + u.Output }

// Since returns what was spent after an earlier total.
func (u Usage) Since(earlier Usage) Usage {
	u.Input -= earlier.Input
	u.Output -= earlier.Output
	u.Cached -= earlier.Cached
	u.CacheWrite -= earlier.CacheWrite
	if u.Cost != nil && earlier.Cost != nil {
		cost := *u.Cost - *earlier.Cost
		u.Cost = &cost
	}
	return u
}

// CacheHitRate is the share of input that came from the endpoint's cache, if it reported any use of one.
func (u Usage) CacheHitRate() (rate float64, known bool) {
	if u.Input == 0 || u.Cached+u.CacheWrite == 0 {
		return 0, false
	}
	return float64(u.Cached) / float64(u.Input), true
}
