package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/tools"
)

func echoServer(names ...string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "echo"}, nil)
	for _, name := range names {
		addEcho(server, name)
	}
	return server
}

func addEcho(server *sdk.Server, name string) {
	tool := &sdk.Tool{Name: name, Description: "Repeats what " + name + " is given", InputSchema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}}}`)}
	server.AddTool(tool, func(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: name + string(req.Params.Arguments)}}}, nil
	})
}

func handler(server *sdk.Server, stateless bool) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: stateless})
}

func host(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

func TestBothRevisionsOverHTTP(t *testing.T) {
	t.Setenv("DOCS_TOKEN", "open-sesame")
	for _, stateless := range []bool{false, true} {
		server := echoServer("echo")
		inner := handler(server, stateless)
		url := host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer open-sesame" {
				t.Error("a request lacks the header")
			}
			inner.ServeHTTP(w, r)
		}))
		r := start(t, map[string]Server{"s": {URL: url, Headers: map[string]string{"authorization": "Bearer {env:DOCS_TOKEN}"}}}, Options{})
		r.holds(r.ok("s_echo", `{"n":"3"}`), `echo{"n":3}`)
		if !stateless {
			addEcho(server, "later")
			r.until(func() bool { return len(r.Tools()) == 2 })
		}
	}
}

func TestAForgottenSessionIsReplacedUnnoticed(t *testing.T) {
	var current atomic.Value
	current.Store(handler(echoServer("echo"), false))
	url := host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().(http.Handler).ServeHTTP(w, r) }))
	r := start(t, map[string]Server{"s": {URL: url}}, Options{})
	current.Store(handler(echoServer("echo"), false))
	r.ok("s_echo", "{}")
}

func TestManyToolsAreOfferedThroughSearch(t *testing.T) {
	names := []string{"create_issue"}
	for i := range 60 {
		names = append(names, fmt.Sprint("create_widget_", i))
	}
	r := start(t, map[string]Server{"hub": {URL: host(t, handler(echoServer(names...), true)), AutoApprove: true}}, Options{})
	offered := r.Offer(8000)
	if len(r.Offer(128_000)) != 61 || len(offered) != 2 {
		t.Fatal(len(r.Offer(128_000)), len(offered))
	}
	found, err := use(t.Context(), offered, searchName, `{"query":"create new issues"}`)
	if err != nil || !strings.HasPrefix(found.Text, "hub_create_issue: ") {
		t.Error(found.Text, err)
	}
	r.holds(found.Text, `"integer"`, "Also matching")
	action, err := offered[1].Prepare(json.RawMessage(`{"name":"hub_create_issue","arguments":"{\"n\":\"1\"}"}`))
	if err != nil || action.Name != "hub_create_issue" || action.Kind != tools.KindExternal || !action.Trusted || action.Detail != "{\n  \"n\": 1\n}" {
		t.Errorf("%+v, %v", action, err)
	}
	_, err = offered[1].Prepare(json.RawMessage(`{"name":"bash"}`))
	r.holds(fmt.Sprint(err), searchName)
}

func TestPromptsTakeWhatWasTyped(t *testing.T) {
	server := echoServer()
	prompt := &sdk.Prompt{Name: "code review", Arguments: []*sdk.PromptArgument{{Name: "file", Required: true}, {Name: "focus"}}}
	server.AddPrompt(prompt, func(_ context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		text := &sdk.TextContent{Text: req.Params.Arguments["file"] + "|" + req.Params.Arguments["focus"]}
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: text}}}, nil
	})
	r := start(t, map[string]Server{"s": {URL: host(t, handler(server, true))}}, Options{})
	for typed, want := range map[string]string{
		"a.go": "a.go|", `"my file.go" the slow parts`: "my file.go|the slow parts", `focus="x = 1" file=b.go`: "b.go|x = 1", "": "/s:code-review needs file",
	} {
		got, err := r.Expand(t.Context(), r.Prompts()[0].Name, typed)
		r.holds(fmt.Sprint(got, err), want)
	}
}

// issuer is an MCP server that is its own OAuth issuer, and takes each refresh token once.
type issuer struct {
	sync.Mutex
	serial  int
	revoked bool
	logins  int
}

func (i *issuer) routes() http.Handler {
	mux, inner := http.NewServeMux(), handler(echoServer("echo"), true)
	reply := func(w http.ResponseWriter, status int, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, format, args...)
	}
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		i.Lock()
		good := !i.revoked && r.Header.Get("Authorization") == fmt.Sprint("Bearer access-token-", i.serial)
		i.Unlock()
		switch {
		case r.Header.Get("MCP-Protocol-Version") == "": // it knows only the newest handshake
			w.WriteHeader(http.StatusBadRequest)
		case good:
			inner.ServeHTTP(w, r)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusCreated, `{"client_id":"c"}`) })
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=yes&state="+r.FormValue("state"), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		i.Lock()
		defer i.Unlock()
		if r.FormValue("code") == "yes" {
			i.logins++
		} else if r.FormValue("refresh_token") != fmt.Sprint("refresh-token-", i.serial) {
			reply(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
			return
		}
		i.serial, i.revoked = i.serial+1, false
		reply(w, http.StatusOK, `{"access_token":"access-token-%d","refresh_token":"refresh-token-%[1]d","token_type":"Bearer","expires_in":3600}`, i.serial)
	})
	return mux
}

func TestALoginIsAskedForKeptAndRenewed(t *testing.T) {
	var site issuer
	servers, home := map[string]Server{"s": {URL: host(t, site.routes())}}, t.TempDir()
	browser := func(note string, _ bool) {
		if _, address, ok := strings.Cut(note, ", open http"); ok {
			if response, err := http.Get("http" + address); err == nil {
				response.Body.Close()
			}
		}
	}
	first := start(t, servers, Options{Home: home, Notify: browser, Interactive: true})
	if state := first.Status()[0].State; state != NeedsLogin || site.logins != 0 {
		t.Fatal(first.Status())
	}
	if err := first.Reconnect(t.Context(), "s"); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(first.servers[0].login.path()); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatal(info, err)
	}

	second, third := start(t, servers, Options{Home: home}), start(t, servers, Options{Home: home})
	site.Lock()
	site.revoked = true
	site.Unlock()
	second.ok("s_echo", "{}")
	third.ok("s_echo", "{}")
	first.servers[0].login.grant.Token.Expiry = first.servers[0].login.grant.Token.Expiry.AddDate(0, 0, -1)
	first.ok("s_echo", "{}")
	if site.logins != 1 || site.serial != 2 || strings.Contains(third.opts.Keys.Redact("access-token-2"), "token") {
		t.Errorf("%d logins and %d tokens, or a token that is not redacted", site.logins, site.serial)
	}
}

func TestStoredLogins(t *testing.T) {
	sample, err := os.ReadFile(filepath.Join("..", "testdata", "formats", "mcp-login-1.json"))
	if g, _ := parseGrant(sample); err != nil || !g.Token.Valid() || g.Token.RefreshToken != "sample-refresh-token" || g.ClientID != "client-1" {
		t.Error(g, err)
	}
	if _, err := parseGrant([]byte(`{"version":2,"token":[]}`)); err == nil {
		t.Error("a newer file would be overwritten")
	}
}
