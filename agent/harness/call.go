package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/tools"
)

// call is what a harness has said of one of its tool calls.
type call struct {
	id        sdk.ToolCallId
	title     string
	kind      sdk.ToolKind
	input     json.RawMessage
	locations []sdk.ToolCallLocation
	content   []sdk.ToolCallContent
	started   time.Time
}

func (c *call) apply(u sdk.ToolCallUpdate) {
	patch(&c.title, u.Title)
	patch(&c.kind, u.Kind)
	patch(&c.input, u.RawInput)
	patch(&c.locations, u.Locations)
	patch(&c.content, u.Content)
}

func patch[T any](field *T, p sdk.Patch[T]) {
	if value, ok := p.Value(); ok {
		*field = value
	}
}

// tool names the one of ours that is most like the call's.
func (c *call) tool() (string, tools.Kind) {
	switch c.kind {
	case sdk.ToolKindRead:
		return "read", tools.KindRead
	case sdk.ToolKindSearch:
		return "search", tools.KindSearch
	case sdk.ToolKindEdit:
		return "edit", tools.KindEdit
	case sdk.ToolKindExecute:
		return "bash", tools.KindExecute
	case sdk.ToolKindFetch:
		return "fetch", tools.KindFetch
	}
	return "tool", tools.KindExternal
}

// subject is the title in one line, less the tool's name.
func (c *call) subject() string {
	tool, _ := c.tool()
	return strings.TrimPrefix(strings.Join(strings.Fields(fmt.Sprintf("%.200s", c.title)), " "), tool+" ")
}

func resolve(dir, path string) string { return (&tools.Workspace{Dir: dir}).Resolve(path) }

// paths lists every file that the call names.
func (c *call) paths(dir string) []string {
	var paths []string
	for _, location := range c.locations {
		paths = append(paths, resolve(dir, location.Path))
	}
	for _, content := range c.content {
		if content.Diff != nil {
			paths = append(paths, resolve(dir, content.Diff.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (c *call) changes(dir string) []*tools.Change {
	var changes []*tools.Change
	for _, content := range c.content {
		if diff := content.Diff; diff != nil {
			change := &tools.Change{Path: resolve(dir, diff.Path), New: diff.NewText, Created: diff.OldText == nil}
			if !change.Created {
				change.Old = *diff.OldText
			}
			change.Diff, change.Added, change.Removed = tools.Diff(change.Old, change.New)
			changes = append(changes, change)
		}
	}
	return changes
}

// text is the call's words, without the fences that agents put round them for Markdown.
func (c *call) text() string {
	var texts []string
	for _, content := range c.content {
		if content.Content == nil || content.Content.Content.Text == nil {
			continue
		}
		text := content.Content.Content.Text.Text
		if _, body, _ := strings.Cut(text, "\n"); strings.HasPrefix(text, "```") && strings.HasSuffix(body, "\n```") {
			text = strings.TrimSuffix(body, "\n```")
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}
