package wire_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/providers/anthropic"
	"kicode/providers/chat"
	"kicode/providers/responses"
	"kicode/providers/wire"
)

// format is what the conformance suite knows of an API. The events follow the vendors' references.
type format struct {
	name  string
	new   func(providers.Route, wire.Options) providers.Model
	path  string
	begin []string
	think []string // "Look first.", signed with the word SEALED
	say   func(text string) []string
	call  func(index int, id, name string, pieces ...string) []string
	end   func(providers.Finish) []string // reports 100 tokens in, 60 of them cached, and 7 out
	fail  string                          // "overloaded"
	whole string                          // "done", and a read of a.txt
	// steps reads a request as a strict server would, into lines such as "call c1".
	steps func(body []byte) ([]string, error)
}

var formats = []format{
	{
		name: "chat", new: chat.New, path: "/v1/chat/completions",
		begin: []string{`{"choices":[{"delta":{"role":"assistant","content":null}}]}`},
		think: []string{
			`{"choices":[{"delta":{"reasoning":"Look first.","reasoning_details":[{"type":"reasoning.text","index":0,"text":"Look first."}]}}]}`,
			`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"SEALED"}]}}]}`,
		},
		say: func(text string) []string {
			return []string{fmt.Sprintf(`{"choices":[{"delta":{"content":%s}}]}`, wire.JSON(text))}
		},
		call: func(index int, id, name string, pieces ...string) []string {
			const event = `{"choices":[{"delta":{"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}]}}]}`
			events := []string{fmt.Sprintf(event, index, id, name, "")}
			for _, piece := range pieces {
				events = append(events, fmt.Sprintf(event, index, "", "", piece))
			}
			return events
		},
		end: func(finish providers.Finish) []string {
			return []string{
				fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, pick(finish, "stop", "length", "content_filter")),
				`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":60}}}`, "[DONE]",
			}
		},
		fail:  `{"choices":[],"error":{"code":503,"message":"overloaded"}}`,
		whole: `{"choices":[{"message":{"content":"done","tool_calls":[{"id":"c1","function":{"name":"read","arguments":"{\"path\":\"a.txt\"}"}}]}}]}`,
		steps: chatSteps,
	},
	{
		name: "anthropic", new: anthropic.New, path: "/v1/messages",
		begin: []string{`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":1}}}`, `{"type":"ping"}`},
		think: []string{
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Look first."}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"SEALED"}}`,
		},
		say: func(text string) []string {
			return []string{
				`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
				fmt.Sprintf(`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":%s}}`, wire.JSON(text)),
			}
		},
		call: func(index int, id, name string, pieces ...string) []string {
			events := []string{fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{"type":"tool_use","id":%q,"name":%q,"input":{}}}`, index+2, id, name)}
			for _, piece := range pieces {
				events = append(events, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"input_json_delta","partial_json":%q}}`, index+2, piece))
			}
			return events
		},
		end: func(finish providers.Finish) []string {
			return []string{
				fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"output_tokens":7}}`, pick(finish, "end_turn", "max_tokens", "refusal")),
				`{"type":"message_stop"}`,
			}
		},
		fail:  `{"type":"error","error":{"type":"overloaded_error","message":"overloaded"}}`,
		whole: `{"content":[{"type":"text","text":"done"},{"type":"tool_use","id":"c1","name":"read","input":{"path":"a.txt"}}],"stop_reason":"tool_use"}`,
		steps: anthropicSteps,
	},
	{
		name: "responses", new: responses.New, path: "/v1/responses",
		begin: []string{`{"type":"response.created","response":{"status":"in_progress","error":null}}`},
		think: []string{
			`{"type":"response.reasoning_summary_part.added"}`,
			`{"type":"response.reasoning_summary_text.delta","delta":"Look first."}`,
			`{"type":"response.output_item.done","item":{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"Look first."}],"encrypted_content":"SEALED"}}`,
		},
		say: func(text string) []string {
			return []string{
				fmt.Sprintf(`{"type":"response.output_text.delta","delta":%s}`, wire.JSON(text)),
				fmt.Sprintf(`{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"output_text","text":%s}]}}`, wire.JSON(text)),
			}
		},
		call: func(index int, id, name string, pieces ...string) []string {
			const item = `{"type":"response.output_item.%s","output_index":%d,"item":{"type":"function_call","call_id":%q,"name":%q,"arguments":%q}}`
			events := []string{fmt.Sprintf(item, "added", index, id, name, "")}
			for _, piece := range pieces {
				events = append(events, fmt.Sprintf(`{"type":"response.function_call_arguments.delta","output_index":%d,"delta":%q}`, index, piece))
			}
			return append(events, fmt.Sprintf(item, "done", index, id, name, strings.Join(pieces, "")))
		},
		end: func(finish providers.Finish) []string {
			return []string{fmt.Sprintf(`{"type":"response.%s","response":{"incomplete_details":{"reason":%q},"usage":{"input_tokens":100,"output_tokens":7,"input_tokens_details":{"cached_tokens":60}}}}`,
				pick(finish, "completed", "incomplete", "incomplete"), pick(finish, "", "max_output_tokens", "content_filter"))}
		},
		fail:  `{"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"overloaded"}}}`,
		whole: `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"done"}]},{"type":"function_call","call_id":"c1","name":"read","arguments":"{\"path\":\"a.txt\"}"}]}`,
		steps: responsesSteps,
	},
}

func pick(finish providers.Finish, finished, cutOff, filtered string) string {
	return map[providers.Finish]string{providers.Finished: finished, providers.CutOff: cutOff, providers.Filtered: filtered}[finish]
}

// node is any message, item, block or part of a request.
type node struct {
	Role, Type, Text, ID, Name, Arguments, Output string
	Content, Input                                json.RawMessage
	ToolCallID                                    string `json:"tool_call_id"`
	ToolUseID                                     string `json:"tool_use_id"`
	CallID                                        string `json:"call_id"`
	Calls                                         []node `json:"tool_calls"`
	Function                                      *node
}

// contentSteps lists content, with tool results in it replaced by their ids.
func contentSteps(role string, content json.RawMessage) (steps []string) {
	var text string
	if wire.Present(content) && json.Unmarshal(content, &text) == nil {
		return []string{role + " " + text}
	}
	var parts []node
	_ = json.Unmarshal(content, &parts)
	for _, part := range parts {
		switch {
		case strings.Contains(part.Type, "image"):
			steps = append(steps, "image")
		case part.Type == "tool_use":
			steps = append(steps, fmt.Sprintf("call %s %s %s", part.ID, part.Name, part.Input))
		case part.Type == "tool_result":
			steps = append(steps, contentSteps("result "+part.ToolUseID, part.Content)...)
		case strings.Contains(part.Type, "text"):
			steps = append(steps, role+" "+part.Text)
		}
	}
	return steps
}

func chatSteps(body []byte) (steps []string, err error) {
	var request struct{ Messages []node }
	err = json.Unmarshal(body, &request)
	for _, m := range request.Messages {
		if m.Role == "tool" {
			m.Role = "result " + m.ToolCallID
		}
		steps = append(steps, contentSteps(m.Role, m.Content)...)
		for _, call := range m.Calls {
			if call.Type != "function" {
				return nil, fmt.Errorf("a call has type %q", call.Type)
			}
			steps = append(steps, fmt.Sprintf("call %s %s %s", call.ID, call.Function.Name, call.Function.Arguments))
		}
	}
	return steps, err
}

func anthropicSteps(body []byte) ([]string, error) {
	var request struct {
		System   json.RawMessage
		Messages []node
	}
	err := json.Unmarshal(body, &request)
	steps := contentSteps("system", request.System)
	for i, m := range request.Messages {
		if m.Role != []string{"user", "assistant"}[i%2] {
			return nil, fmt.Errorf("turn %d is from %q", i, m.Role)
		}
		steps = append(steps, contentSteps(m.Role, m.Content)...)
	}
	return steps, err
}

func responsesSteps(body []byte) (steps []string, err error) {
	var request struct {
		Instructions string
		Store        *bool
		Input        []node
	}
	if err = json.Unmarshal(body, &request); err != nil || request.Store == nil || *request.Store {
		return nil, fmt.Errorf("store is not false: %w", err)
	}
	if slices.ContainsFunc(request.Input, func(item node) bool { return item.ID != "" }) {
		return nil, fmt.Errorf("an item has an id, which is not stored")
	}
	if request.Instructions != "" {
		steps = []string{"system " + request.Instructions}
	}
	for _, item := range request.Input {
		switch item.Type {
		case "message":
			steps = append(steps, contentSteps(item.Role, item.Content)...)
		case "function_call":
			steps = append(steps, fmt.Sprintf("call %s %s %s", item.CallID, item.Name, item.Arguments))
		case "function_call_output":
			steps = append(steps, fmt.Sprintf("result %s %s", item.CallID, item.Output))
		}
	}
	return steps, nil
}
