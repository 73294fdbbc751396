package mock

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// Request is a chat request, as an endpoint sees it.
type Request struct {
	Model      string    `json:"model"`
	Messages   []Message `json:"messages"`
	Effort     string    `json:"reasoning_effort"`
	ToolChoice string    `json:"tool_choice"`
	Tools      []struct {
		Function struct{ Name string }
	} `json:"tools"`
}

// Message is one message of a Request.
type Message struct {
	Role   string `json:"role"`
	Text   Text   `json:"content"`
	CallID string `json:"tool_call_id"`
	Calls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

// Text is a message's words, whether they were sent as a string or as parts.
type Text string

// UnmarshalJSON accepts both forms.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(t))
	}
	var parts []struct{ Text Text }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*t += part.Text
	}
	return err
}

// ToolNames returns the names of the tools on offer.
func (r Request) ToolNames() (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Function.Name)
	}
	return names
}

// Results returns the text of every tool result, oldest first.
func (r Request) Results() (results []string) {
	for _, message := range r.Messages {
		if message.Role == "tool" {
			results = append(results, string(message.Text))
		}
	}
	return results
}

// Done is the event that ends a stream.
const Done = "[DONE]"

// TextEvent is an event with words of the answer.
func TextEvent(text string) string {
	return fmt.Sprintf(`{"choices":[{"index":0,"delta":{"content":%s}}]}`, quote(text))
}

// CallEvent is an event with one whole call, under a new id.
func CallEvent(index int, name, args string) string {
	return fmt.Sprintf(`{"choices":[{"index":0,"delta":{"tool_calls":[{"index":%d,"id":"call_%s","type":"function","function":{"name":%s,"arguments":%s}}]}}]}`,
		index, rand.Text()[:12], quote(name), quote(args))
}

// Finish is an event with a finish reason.
func Finish(reason string) string {
	return fmt.Sprintf(`{"choices":[{"index":0,"delta":{},"finish_reason":%s}]}`, quote(reason))
}

// Send streams events at once. A client that has gone is not an error.
func Send(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
	_ = http.NewResponseController(w).Flush()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
