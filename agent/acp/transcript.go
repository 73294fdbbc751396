package acp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/sessions"
	"kicode/tools"
)

// transcript turns a conversation into updates, whether it is happening or stored.
type transcript struct {
	send func(sdk.SessionUpdate)
	// root is the workspace, cwd the client's name for it, and dir where the session works.
	root, cwd, dir string
	notices        bool // the client can show them apart from the conversation

	said, thought bool // of the reply in hand
	calls         map[string]*call
}

func (t *transcript) say(text string) {
	if text != "" {
		t.said = true
		t.send(sdk.UpdateAgentMessageText(text))
	}
}

func (t *transcript) think(text string) {
	if text != "" {
		t.thought = true
		t.send(sdk.UpdateAgentThoughtText(text))
	}
}

// notice tells the user something in kicode's own voice.
func (t *transcript) notice(text string, warning bool) {
	if !t.notices {
		t.send(sdk.UpdateAgentMessageText("\n\n> kicode: " + strings.ReplaceAll(text, "\n", "\n> ") + "\n\n"))
		return
	}
	severity := sdk.NoticeSeverityInfo
	if warning {
		severity = sdk.NoticeSeverityWarning
	}
	t.send(sdk.SessionUpdate{Notice: &sdk.SessionUpdateNotice{Title: text, Severity: severity}})
}

// add sends what the client has not seen of an item. It has seen its own prompts.
func (t *transcript) add(item *sessions.Item) {
	switch item.Kind {
	case sessions.Reply:
		if reasoning := item.Message.Reasoning; reasoning != nil && !t.thought {
			t.think(reasoning.Text)
		}
		if !t.said {
			t.say(item.Message.Text)
		}
		t.said, t.thought = false, false
		for _, made := range item.Message.Calls {
			t.calls[made.ID] = &call{tool: made.Name, args: made.Args}
		}
	case sessions.Result:
		t.finish(item.Message.CallID, item.Card, item.Message.Text, item.Message.Failed)
	case sessions.Report:
		// A card of its own, since that of the call may be many screens up.
		t.finish(fmt.Sprintf("report-%d", item.Seq), item.Card, item.Shown, item.Card.Failed)
	case sessions.Note, sessions.Summary:
		t.notice(item.Shown, false)
	}
}

// replay sends stored items, and leaves the state of a running turn alone.
func (t transcript) replay(items []*sessions.Item) {
	t.calls, t.said, t.thought, t.notices = map[string]*call{}, false, false, false
	for _, item := range items {
		if item.Kind != sessions.Prompt && item.Kind != sessions.Steer {
			t.add(item)
			continue
		}
		lines := []string{typed(item)}
		for _, media := range item.Message.Media {
			lines = append(lines, "["+cmp.Or(media.Name, media.Type)+"]")
		}
		t.send(sdk.UpdateUserMessageText(strings.Join(lines, "\n")))
	}
}

func typed(prompt *sessions.Item) string { return cmp.Or(prompt.Shown, prompt.Message.Text) }

// spelled names a file as the client would, which may have opened the workspace through a link.
func (t *transcript) spelled(path string) string {
	if rest, err := filepath.Rel(t.root, path); err == nil && tools.Within(t.root, path) {
		return filepath.Join(t.cwd, rest)
	}
	return path
}

// named is the reverse of spelled, and names a file from the session's folder.
// Links inside the workspace stay in the name, for a mention to refuse those that lead astray.
func (t *transcript) named(path string) string {
	if rest, err := filepath.Rel(t.cwd, path); err == nil && filepath.IsLocal(rest) {
		path = filepath.Join(t.root, rest)
	} else if !tools.Within(t.root, path) {
		path = tools.Canonical(path)
	}
	return (&tools.Workspace{Dir: t.dir}).Display(path)
}
