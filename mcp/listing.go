package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxListed      = 5000
	maxDescription = 4000
	maxName        = 64
)

// listing is what a server offers, by name. It is not changed once shared.
type listing struct {
	tools   []remoteTool
	prompts []*sdk.Prompt
}

// remoteTool is a tool under the server's own name.
type remoteTool struct {
	name, description string
	schema            schema
	encoded           json.RawMessage
	readOnly          bool
}

func list(ctx context.Context, session *sdk.ClientSession) (offered listing, err error) {
	capabilities := cmp.Or(session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	// Some servers have tools without saying so.
	listed, err := collect(session.Tools(ctx, nil), func(tool *sdk.Tool) string { return tool.Name })
	if _, refused := errors.AsType[*jsonrpc.Error](err); err != nil && (capabilities.Tools != nil || !refused || errors.Is(err, errNeedsLogin)) {
		return offered, err
	}
	for _, tool := range listed {
		offered.tools = append(offered.tools, adapt(tool))
	}
	if capabilities.Prompts != nil {
		// The tools are worth having even if the prompts cannot be had.
		offered.prompts, _ = collect(session.Prompts(ctx, nil), func(prompt *sdk.Prompt) string { return prompt.Name })
	}
	return offered, nil
}

// collect sorts a paged list by name, since a server's own order may vary and spoil the prompt cache.
func collect[T any](pages iter.Seq2[*T, error], name func(*T) string) ([]*T, error) {
	var items []*T
	for item, err := range pages {
		switch {
		case err != nil:
			return nil, err
		case len(items) == maxListed:
			return nil, fmt.Errorf("it lists more than the limit of %d entries", maxListed)
		case item != nil && name(item) != "":
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b *T) int { return cmp.Compare(name(a), name(b)) })
	return slices.CompactFunc(items, func(a, b *T) bool { return name(a) == name(b) }), nil
}

func adapt(tool *sdk.Tool) remoteTool {
	// Endpoints refuse a schema that is not an object with properties.
	shape := schema{"properties": map[string]any{}}
	given, _ := tool.InputSchema.(map[string]any)
	maps.Copy(shape, given)
	shape["type"] = "object"
	encoded, _ := json.Marshal(shape) // it came from JSON
	return remoteTool{
		name: tool.Name, description: shorten(cmp.Or(tool.Description, tool.Title), maxDescription),
		schema: shape, encoded: encoded, readOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
	}
}

// names gives each tool a name that every endpoint accepts. A name is never
// given twice, so a rule that allows one tool cannot come to allow another.
// No built-in tool has an underscore in its name, and each of these has one.
type names struct {
	mu    sync.Mutex
	given map[[2]string]string
	taken map[string]bool
}

func (n *names) of(server, tool string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if name, ok := n.given[[2]string{server, tool}]; ok {
		return name
	}
	if n.given == nil {
		n.given, n.taken = map[[2]string]string{}, map[string]bool{searchName: true, callName: true}
	}
	base := legal(server) + "_" + legal(tool)
	if strings.ContainsAny(base[:1], "0123456789-") {
		base = "_" + base // Gemini wants a letter or an underscore first
	}
	name := base[:min(len(base), maxName)]
	for i := 2; n.taken[name]; i++ {
		suffix := "_" + strconv.Itoa(i)
		name = base[:min(len(base), maxName-len(suffix))] + suffix
	}
	n.given[[2]string{server, tool}], n.taken[name] = name, true
	return name
}

func legal(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}
