package acp

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tools"
)

// Each update replaces a call's whole output, so only its end is sent, and only so often.
const (
	liveOutput     = 4 << 10
	outputInterval = 100 * time.Millisecond
)

// call is a model's call that has no result yet.
type call struct {
	tool    string
	args    json.RawMessage
	started bool
	output  string
	due     bool // output is waiting to be sent
}

func kindOf(tool string) sdk.ToolKind {
	switch tool {
	case "read":
		return sdk.ToolKindRead
	case "glob", "grep":
		return sdk.ToolKindSearch
	case "write", "edit":
		return sdk.ToolKindEdit
	case "bash":
		return sdk.ToolKindExecute
	case "fetch":
		return sdk.ToolKindFetch
	case "task", "todo":
		return sdk.ToolKindThink
	}
	return sdk.ToolKindOther
}

func titleOf(tool, subject string) string {
	if kindOf(tool) == sdk.ToolKindExecute && subject != "" {
		return subject
	}
	return strings.TrimSpace(tool + " " + subject)
}

func (t *transcript) card(id, tool, subject string, status sdk.ToolCallStatus) *sdk.SessionUpdateToolCall {
	card := &sdk.SessionUpdateToolCall{ToolCallId: sdk.ToolCallId(id), Title: titleOf(tool, subject), Kind: kindOf(tool), Status: status}
	if c := t.calls[id]; c != nil {
		card.RawInput = c.args
	}
	return card
}

func (t *transcript) start(e agent.CallStarted) {
	card := t.card(e.ID, e.Tool, e.Title, sdk.ToolCallStatusInProgress)
	for _, path := range e.Paths {
		card.Locations = append(card.Locations, sdk.ToolCallLocation{Path: t.spelled(path)})
	}
	t.calls[e.ID] = &call{tool: e.Tool, args: card.RawInput, started: true}
	t.send(sdk.SessionUpdate{ToolCall: card})
}

func (s *session) showOutput(e agent.CallOutput) {
	c := s.transcript.calls[e.ID]
	if c == nil { // it has gone to the background
		return
	}
	c.output += e.Text[max(0, len(e.Text)-liveOutput):]
	c.output = c.output[max(0, len(c.output)-liveOutput):]
	if c.due {
		return
	}
	c.due = true
	time.AfterFunc(outputInterval, func() {
		s.post(func() {
			// An update would replace the question of an approval that is open.
			if c.due = false; s.transcript.calls[e.ID] == c && len(s.asking) == 0 {
				output := fenced(strings.ToValidUTF8(c.output, ""))
				s.send(sdk.UpdateToolCall(sdk.ToolCallId(e.ID), sdk.WithUpdateContent([]sdk.ToolCallContent{output})))
			}
		})
	})
}

// finish ends a call's card, or sends it whole if the client never saw it start.
func (t *transcript) finish(id string, card *sessions.Card, output string, failed bool) {
	defer delete(t.calls, id)
	c := cmp.Or(t.calls[id], &call{})
	card = cmp.Or(card, &sessions.Card{Tool: c.tool})
	status := sdk.ToolCallStatusCompleted
	if failed {
		status = sdk.ToolCallStatusFailed
	}
	var content []sdk.ToolCallContent
	if card.Diff != "" {
		content = hunks(t.spelled((&tools.Workspace{Dir: t.dir}).Resolve(card.Title)), card.Diff)
	}
	if card.Diff == "" || card.Failed {
		content = append(content, fenced(output))
	}
	if c.started {
		t.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content)))
		return
	}
	whole := t.card(id, card.Tool, card.Title, status)
	whole.Content = content
	t.send(sdk.SessionUpdate{ToolCall: whole})
}

// fenced keeps text as it is in clients, which read content as Markdown.
func fenced(text string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(host.Fenced("", text)))
}

// hunks turns a unified diff into the old and new text of each place that changed.
func hunks(path, unified string) []sdk.ToolCallContent {
	var content []sdk.ToolCallContent
	for hunk := range strings.SplitSeq(unified, "\n@@ ") {
		header, body, _ := strings.Cut(hunk, "\n")
		var before, after strings.Builder
		for line := range strings.SplitSeq(body, "\n") {
			if strings.IndexAny(line, " -") == 0 {
				before.WriteString(line[1:] + "\n")
			}
			if strings.IndexAny(line, " +") == 0 {
				after.WriteString(line[1:] + "\n")
			}
		}
		content = append(content, diff(path, before.String(), after.String(), strings.HasPrefix(header, "@@ -0,0 ")))
	}
	return content
}

func diff(path, before, after string, created bool) sdk.ToolCallContent {
	if created {
		return sdk.ToolDiffContent(path, after)
	}
	return sdk.ToolDiffContent(path, after, before)
}
