package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/tools"
)

const (
	defaultTimeout = 120 // seconds
	maxTitle       = 200
	progressPause  = 100 * time.Millisecond
)

// Tools returns every server's tools, by server and then by name.
func (p *Pool) Tools() []tools.Tool {
	var all []tools.Tool
	for _, s := range p.servers {
		for _, tool := range s.snapshot().tools {
			name := p.names.of(s.name, tool.name)
			all = append(all, tools.Tool{
				Name: name, Description: tool.description, Schema: tool.encoded,
				Prepare: func(args json.RawMessage) (*tools.Action, error) { return s.prepare(name, tool, args) },
			})
		}
	}
	return all
}

func (s *server) prepare(name string, tool remoteTool, given json.RawMessage) (*tools.Action, error) {
	args, err := tool.schema.arguments(given)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	var detail bytes.Buffer
	if err := json.Indent(&detail, args, "", "  "); err != nil {
		return nil, err
	}
	return &tools.Action{
		Name: name, Kind: tools.KindExternal, Title: shorten(string(args), maxTitle), Detail: detail.String(),
		// The server's word that a tool only reads may speed it up, but never gets it past the gate.
		Trusted: s.AutoApprove, Concurrent: tool.readOnly,
		Run: func(ctx context.Context, run tools.Runtime) (tools.Result, error) {
			result, err := request(ctx, s, func(ctx context.Context, conn *connection) (*sdk.CallToolResult, error) {
				params := &sdk.CallToolParams{Name: tool.name, Arguments: args}
				token, stop := conn.watchProgress(ctx, run.Progress)
				defer stop()
				params.SetProgressToken(token)
				return conn.session.CallTool(ctx, params)
			})
			if err != nil {
				return tools.Result{}, err
			}
			return render(result)
		},
	}, nil
}

// watchProgress shows a call's progress, at a readable rate, until stop is called or ctx ends.
func (c *connection) watchProgress(ctx context.Context, show func(string)) (token string, stop func()) {
	token = strconv.FormatInt(c.tokens.Add(1), 10)
	var mu sync.Mutex
	var shown time.Time
	stopped := false
	c.progress.Store(token, func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if !stopped && ctx.Err() == nil && time.Since(shown) >= progressPause {
			shown = time.Now()
			show(shorten(message, maxTitle) + "\n")
		}
	})
	return token, func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		c.progress.Delete(token)
	}
}

// request makes one request of a server, starting it first if it has stopped.
// It is repeated only if the server turned it away unread.
func request[T any](ctx context.Context, s *server, send func(context.Context, *connection) (T, error)) (result T, err error) {
	if s.pool.opts.Interactive {
		ctx = withLogin(ctx)
	}
	for _, afresh := range []bool{false, true} {
		var conn *connection
		if conn, err = s.connection(ctx, afresh); err != nil {
			return result, err
		}
		if result, err = attempt(ctx, s, conn, send); err == nil {
			return result, nil
		}
		// The SDK reports the same error for a stream that was lost after the request had run.
		if !errors.Is(err, sdk.ErrSessionMissing) || !strings.Contains(err.Error(), "sending") {
			break
		}
	}
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	return result, fmt.Errorf("MCP server %s: %s", s.name, s.explain(err))
}

func attempt[T any](ctx context.Context, s *server, conn *connection, send func(context.Context, *connection) (T, error)) (T, error) {
	seconds := cmp.Or(max(s.Timeout, 0), defaultTimeout)
	late := fmt.Errorf(`no answer within %d s, so the call was cancelled (its "timeout" setting allows longer)`, seconds)
	ctx, unbind := s.pool.bind(ctx)
	defer unbind()
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(seconds)*time.Second, late)
	defer cancel()
	conn.calls.Add(1)
	defer conn.calls.Add(-1)

	result, err := within(ctx, func() (T, error) { return send(ctx, conn) })
	if err == nil {
		return result, nil
	}
	if _, answered := errors.AsType[*jsonrpc.Error](err); answered && !lost(err) {
		return result, err
	}
	conn.suspect.Store(true)
	return result, conn.failure(err)
}
