package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"kicode/providers/secrets"
	"kicode/tools"
)

// TestMain lets the test binary stand in for a local server.
func TestMain(m *testing.M) {
	if temper := os.Getenv("STAND_IN"); temper != "" {
		standIn(temper)
		return
	}
	m.Run()
}

// standIn is a server of the older revision, written as carelessly as real ones are.
func standIn(temper string) {
	fmt.Println("a banner on standard output")
	if temper == "broken" {
		fmt.Fprintf(os.Stderr, "no-such-database for %s\n%s", os.Getenv("TOKEN"), strings.Repeat("    at frame\n", 10))
		os.Exit(3)
	}
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Name string }
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		answer := func(body string) { fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\r\n", request.ID, body) }
		say := func(text any) {
			answer(fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, fmt.Sprint(text)))
		}
		switch request.Method + " " + request.Params.Name {
		case "initialize ":
			answer(`"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}`)
		case "tools/list ":
			answer(`"result":{"tools":[{"name":"pid"},{"name":"env"},{"name":"exit"},{"name":"hang"},{"name":"deaf"},{"name":"ignore"},{"name":"flood"},{"name":"line"},{"name":"chatter"}]}`)
		case "tools/call pid":
			say(os.Getpid())
		case "tools/call env":
			say(os.Environ())
		case "tools/call exit":
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(7)
		case "tools/call deaf":
			say("no longer reading")
			time.Sleep(time.Hour)
		case "tools/call hang":
			time.Sleep(time.Hour)
		case "tools/call ignore":
		case "tools/call flood":
			flood(os.Stdout, "noise\n", 1<<30)
		case "tools/call line":
			flood(os.Stdout, "x", 1<<30)
		case "tools/call chatter":
			flood(os.Stderr, "noise\n", 8<<20)
			flood(os.Stdout, `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`+"\n", 1<<16)
			fmt.Println(`{"level":"info","request":{"jsonrpc":"2.0","id":1}}`)
			say("done")
		default:
			switch temper {
			case "touchy":
				os.Exit(1)
			case "silent":
			default:
				answer(`"error":{"code":-32601,"message":"unknown method"}`)
			}
		}
	}
}

func flood(to io.Writer, text string, size int) {
	block := strings.Repeat(text, 1<<16/len(text))
	for range size >> 16 {
		fmt.Fprint(to, block)
	}
}

func local(temper string) Server {
	self, _ := os.Executable()
	return Server{Type: "local", Command: []string{self}, Environment: map[string]string{"STAND_IN": temper}}
}

type rig struct {
	*testing.T
	*Pool
	changes chan struct{}
	mu      sync.Mutex
	notes   []string
}

func start(t *testing.T, servers map[string]Server, opts Options) *rig {
	r := &rig{T: t, changes: make(chan struct{}, 1)}
	if opts.Keys == nil {
		opts.Keys = &secrets.Keys{}
	}
	if opts.Home == "" {
		opts.Home = t.TempDir()
	}
	if opts.Notify == nil {
		opts.Notify = func(text string, _ bool) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.notes = append(r.notes, text)
		}
	}
	opts.Changed = func() {
		select {
		case r.changes <- struct{}{}:
		default:
		}
	}
	r.Pool = Start(servers, opts)
	t.Cleanup(r.Close)
	r.Wait(t.Context())
	return r
}

func (r *rig) until(holds func() bool) {
	for !holds() {
		<-r.changes
	}
}

func use(ctx context.Context, offered []tools.Tool, name, args string) (tools.Result, error) {
	tool, ok := tools.Find(offered, name)
	if !ok {
		return tools.Result{}, fmt.Errorf("%s is not offered", name)
	}
	action, err := tool.Prepare(json.RawMessage(args))
	if err != nil {
		return tools.Result{}, err
	}
	return action.Run(ctx, tools.Runtime{Limit: tools.MaxResult, Progress: func(string) {}})
}

func (r *rig) ok(name, args string) string {
	r.Helper()
	result, err := use(r.Context(), r.Tools(), name, args)
	if err != nil {
		r.Fatalf("%v; %+v", err, r.Status())
	}
	return result.Text
}

func (r *rig) fails(name, args string, words ...string) {
	r.Helper()
	_, err := use(r.Context(), r.Tools(), name, args)
	r.holds(fmt.Sprint(err), words...)
}

func (r *rig) holds(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Errorf("%q lacks %q", text, word)
		}
	}
}
