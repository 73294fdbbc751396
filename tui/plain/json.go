package plain

import (
	"encoding/json"
	"strings"
	"time"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/providers"
	"kicode/sessions"
)

// jsonEvent is a line of --json before the last. Its type says which fields it has.
type jsonEvent struct {
	Type     string           `json:"type"`
	Subagent string           `json:"subagent,omitempty"`
	ID       string           `json:"id,omitempty"`
	Name     string           `json:"name,omitempty"`
	Args     json.RawMessage  `json:"args,omitempty"`
	Text     string           `json:"text,omitempty"`
	Failed   bool             `json:"failed,omitempty"`
	Diff     string           `json:"diff,omitempty"`
	Model    string           `json:"model,omitempty"`
	Usage    *providers.Usage `json:"usage,omitempty"`
	Until    time.Time        `json:"until,omitzero"`
}

// jsonResult is the last line of --json.
type jsonResult struct {
	Type         string          `json:"type"`
	Text         string          `json:"text"`
	Stop         agent.Stop      `json:"stop"`
	Error        string          `json:"error,omitempty"`
	Usage        providers.Usage `json:"usage"`
	Cost         *float64        `json:"cost,omitempty"`
	CacheHitRate *float64        `json:"cacheHitRate,omitempty"`
	Session      string          `json:"session,omitempty"`
}

type jsonOutput struct {
	encoder *json.Encoder
	asides  *textOutput

	answer strings.Builder
	// before is what the session had spent when this run began.
	before *providers.Usage
}

func newJSONOutput(streams Streams) *jsonOutput {
	encoder := json.NewEncoder(streams.Out)
	encoder.SetEscapeHTML(false)
	return &jsonOutput{encoder: encoder, asides: newTextOutput(streams)}
}

func (o *jsonOutput) show(event agent.Event) error {
	switch e := event.(type) {
	case agent.Status:
		if o.before == nil {
			o.before = &e.Usage
		}
	case agent.Notice, agent.Activity:
		_ = o.asides.show(e) // a person watching the pipeline sees it too
	case agent.Added:
		switch e.Item.Kind {
		case sessions.Reply:
			o.answer.WriteString(e.Item.Message.Text)
		case sessions.Result, sessions.Report:
			o.answer.Reset()
		case sessions.Note:
			o.asides.item(e.Item)
		}
	}
	for _, line := range jsonEvents(event) {
		if err := o.encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

func jsonEvents(event agent.Event) []jsonEvent {
	switch e := event.(type) {
	case agent.Text:
		return []jsonEvent{{Type: "text", Text: e.Text}}
	case agent.Thought:
		return []jsonEvent{{Type: "reasoning", Text: e.Text}}
	case agent.Notice:
		return []jsonEvent{{Type: "note", Text: e.Text}}
	case agent.Activity:
		if !e.Until.IsZero() {
			return []jsonEvent{{Type: "wait", Text: e.Text, Until: e.Until}}
		}
	case agent.Added:
		return itemEvents(e.Item)
	case agent.FromSubagent:
		// Its words are left out: they reach the parent as the task's result.
		switch e.Event.(type) {
		case agent.Added, agent.Notice, agent.Activity:
			lines := jsonEvents(e.Event)
			for i := range lines {
				lines[i].Subagent = e.ID
			}
			return lines
		}
	}
	return nil
}

func itemEvents(item *sessions.Item) []jsonEvent {
	switch item.Kind {
	case sessions.Reply:
		var lines []jsonEvent
		if stats := item.Stats; stats != nil && stats.Usage.Total() > 0 {
			lines = append(lines, jsonEvent{Type: "usage", Model: stats.Model, Usage: &stats.Usage})
		}
		for _, call := range item.Message.Calls {
			lines = append(lines, jsonEvent{Type: "tool_call", ID: call.ID, Name: call.Name, Args: call.Args})
		}
		return lines
	case sessions.Result:
		return []jsonEvent{{Type: "tool_result", ID: item.Message.CallID, Name: item.Card.Tool, Text: item.Message.Text,
			Failed: item.Message.Failed, Diff: item.Card.Diff}}
	case sessions.Report:
		return []jsonEvent{{Type: "job_result", ID: item.Card.Call, Name: item.Card.Tool, Text: item.Shown, Failed: item.Card.Failed}}
	case sessions.Summary:
		return []jsonEvent{{Type: "compaction", Text: item.Shown}}
	case sessions.Note:
		return []jsonEvent{{Type: "note", Text: item.Shown}}
	}
	return nil
}

func (o *jsonOutput) finish(s *host.Session, ended agent.TurnEnded) error {
	result := jsonResult{Type: "result", Text: o.answer.String(), Stop: ended.Stop}
	if s != nil {
		result.Usage = s.Status().Usage.Since(*o.before)
	}
	result.Cost, result.Usage.Cost = result.Usage.Cost, nil
	if rate, known := result.Usage.CacheHitRate(); known {
		result.CacheHitRate = &rate
	}
	if ended.Err != nil {
		result.Error = ended.Err.Error()
	}
	if s != nil && s.Log.OnDisk() {
		result.Session = s.ID()
	}
	return o.encoder.Encode(result)
}
