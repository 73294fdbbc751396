package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/gate"
	"kicode/agent/link"
	"kicode/tools"
)

// wholeFiles is the size up to which an approval shows an edit in its whole file.
const wholeFiles = 512 << 10

// choice is an answer on offer.
type choice struct {
	sdk.PermissionOption
	decision gate.Decision
}

// choices name the rules that "always" would allow, and leave it out where there are none.
func choices(rules []string) []choice {
	offer := func(id sdk.PermissionOptionId, name string, kind sdk.PermissionOptionKind, decision gate.Decision) choice {
		return choice{sdk.PermissionOption{OptionId: id, Name: name, Kind: kind}, decision}
	}
	all := []choice{offer("once", "Allow once", sdk.PermissionOptionKindAllowOnce, gate.Once)}
	if always := "Allow " + strings.Join(rules, ", "); len(rules) > 0 {
		all = append(all, offer("session", always+" for this session", sdk.PermissionOptionKindAllowAlways, gate.ForSession),
			offer("project", always+" in this project", sdk.PermissionOptionKindAllowAlways, gate.ForProject))
	}
	return append(all, offer("refuse", "Refuse", sdk.PermissionOptionKindRejectOnce, gate.Refuse))
}

// ask puts an approval to the client. Anything but a choice that allows the call refuses it.
func (s *session) ask(e agent.ApprovalNeeded) {
	card, own := s.transcript.question(e)
	request := sdk.RequestPermissionRequest{SessionId: s.id(), ToolCall: card}
	offered := choices(e.Rules)
	for _, c := range offered {
		request.Options = append(request.Options, c.PermissionOption)
	}
	ctx, release := context.WithCancel(s.life)
	conclude := func(decision gate.Decision) {
		release()
		delete(s.asking, e.ID)
		status := sdk.ToolCallStatusInProgress
		if decision == gate.Refuse {
			status = sdk.ToolCallStatusFailed
		} else if !own {
			status = sdk.ToolCallStatusCompleted
		}
		s.send(sdk.UpdateToolCall(card.ToolCallId, sdk.WithUpdateStatus(status)))
		s.live.Approve(e.ID, gate.Answer{Decision: decision})
	}
	s.asking[e.ID] = func() { conclude(gate.Refuse) }

	wait := s.link.Call(sdk.ClientMethodSessionRequestPermission, request)
	s.chores.Go(func() {
		var response sdk.RequestPermissionResponse
		err := wait(ctx, &response)
		s.post(func() {
			if s.asking[e.ID] == nil {
				return
			}
			decision := gate.Refuse
			switch selected := response.Outcome.Selected; {
			case errors.Is(err, link.ErrClosed), err == nil && selected == nil:
				s.cancel()
			case err != nil:
				s.transcript.notice("the call was refused, since the editor did not ask you about it: "+err.Error(), true)
			default:
				for _, c := range offered {
					if c.OptionId == selected.OptionId {
						decision = c.decision
					}
				}
			}
			conclude(decision)
		})
	})
}

// question describes a call for its approval. One made by a subagent or a script has no card of its own, and is given one.
func (t *transcript) question(e agent.ApprovalNeeded) (card sdk.ToolCallUpdate, own bool) {
	id, title := e.CallID, titleOf(e.Tool, e.Title)
	if e.From != "" {
		title = e.From + ": " + title
	}
	if own = e.From == "" && t.calls[id] != nil; !own {
		id = fmt.Sprintf("approval-%d", e.ID)
		t.send(sdk.StartToolCall(sdk.ToolCallId(id), title, sdk.WithStartKind(kindOf(e.Tool)), sdk.WithStartStatus(sdk.ToolCallStatusPending)))
	}
	var content []sdk.ToolCallContent
	if e.Reason != "" {
		content = append(content, fenced(e.Reason))
	}
	switch change := e.Change; {
	case change == nil:
		content = append(content, fenced(e.Detail))
	case len(change.Old)+len(change.New) > wholeFiles:
		content = append(content, hunks(t.spelled(change.Path), change.Diff)...)
	default:
		content = append(content, diff(t.spelled(change.Path), change.Old, change.New, change.Created))
	}
	card = sdk.ToolCallUpdate{ToolCallId: sdk.ToolCallId(id), Title: sdk.PatchSet(title), Kind: sdk.PatchSet(kindOf(e.Tool)),
		Status: sdk.PatchSet(sdk.ToolCallStatusPending), Content: sdk.PatchSet(content)}
	// What is in question may not be in the call's arguments, as after a redirect.
	if name := map[tools.Kind]string{tools.KindFetch: "url", tools.KindExecute: "command"}[e.Kind]; name != "" {
		input, _ := json.Marshal(map[string]string{name: e.Detail}) // strings always encode
		card.RawInput = sdk.PatchSet(json.RawMessage(input))
	}
	return card, own
}
