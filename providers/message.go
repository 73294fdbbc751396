// Package providers defines what kicode says to a model and hears back,
// whatever the wire format. Each format lives in a sub-package.
package providers

import "encoding/json"

// Role says who a Message is from. The system prompt is not a Message.
type Role string

// The roles of a conversation.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one step of a conversation. It is never changed once shared, so
// wire formats may cache its encoding by pointer. The JSON form is stored in
// session logs.
type Message struct {
	Role  Role    `json:"role"`
	Text  string  `json:"text,omitempty"`
	Media []Media `json:"media,omitempty"`

	// Calls, Reasoning and Route belong to Assistant messages. Route is the ID
	// of the route that wrote it: reasoning and signatures go back to no other.
	Calls     []Call     `json:"calls,omitempty"`
	Reasoning *Reasoning `json:"reasoning,omitempty"`
	Route     string     `json:"route,omitempty"`

	// CallID and Failed belong to Tool messages.
	CallID string `json:"callId,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// Media is an image or a sound. A session log keeps Data in a file named Hash.
type Media struct {
	Type string `json:"type"` // MIME type
	Name string `json:"name,omitempty"`
	Hash string `json:"hash,omitempty"`
	Data []byte `json:"-"`
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"` // unique in the conversation
	Name string `json:"name"`
	// Args is always a JSON object, since endpoints reject any other history.
	Args json.RawMessage `json:"args"`
	// Problem says why the arguments as sent were unusable. Such a call is
	// answered with an error and never run.
	Problem string `json:"problem,omitempty"`
	// Signature is what the endpoint attached to the call and wants back.
	Signature json.RawMessage `json:"signature,omitempty"`
}

// Reasoning is what a model thought before it answered.
type Reasoning struct {
	Text string `json:"text,omitempty"`
	// Field is the name that the text arrived under, and goes back under.
	Field string `json:"field,omitempty"`
	// Blocks are the endpoint's own signed or encrypted records, verbatim.
	Blocks json.RawMessage `json:"blocks,omitempty"`
}

// BytesPerToken is the ratio behind every size estimate. Reported usage corrects it.
const BytesPerToken = 4

const (
	messageTokens = 4    // role markers and separators
	mediaTokens   = 1200 // a screenshot, after the endpoint has scaled it
)

// Tokens estimates how much of a window the message takes.
func (m *Message) Tokens() int {
	size := len(m.Text)
	if m.Reasoning != nil {
		size += len(m.Reasoning.Text)
	}
	for _, call := range m.Calls {
		size += len(call.ID) + len(call.Name) + len(call.Args)
	}
	return size/BytesPerToken + messageTokens + len(m.Media)*mediaTokens
}
