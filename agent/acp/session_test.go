package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	mcp "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/providers"
	"kicode/providers/mock/script"
	"kicode/sessions"
	"kicode/tools/verify"
)

func TestTheSchemaCheckRefusesWhatIsWrong(t *testing.T) {
	schema := connect(t).schema
	for line, answers := range map[string]string{
		`{"jsonrpc":"2.0","id":1,"result":{"stopReason":"tired"}}`:                                                 "session/prompt",
		`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"plan"}}}`: "",
	} {
		if schema.Check([]byte(line), answers) == nil {
			t.Error("accepted", line)
		}
	}
}

func TestVersionTwoIsAnsweredWithOne(t *testing.T) {
	contains(t, connect(t).call("initialize", object{"protocolVersion": 2, "info": object{"name": "x"}, "capabilities": object{}}),
		`"protocolVersion":1`, `"loadSession":true`, `"steering":{"supported":true}`, `"close":{}`, `"authMethods":[]`)
}

func TestBadRequestsAreRefusedAndTheNextIsServed(t *testing.T) {
	e := begin(t, script.Say("fine"))
	_, err := io.WriteString(e.in, "not json\n[1]\n\r\n")
	e.must(err)
	e.await(`"code":-32700`)
	e.await(`"code":-32600`)
	contains(t, e.call("session/dance", object{}), "-32601")
	contains(t, e.call("session/new", object{"cwd": "here"}), "-32602 cwd must be an absolute path")
	contains(t, e.call("session/new", object{"cwd": filepath.Join(e.Dir, "none")}), "is not a folder")
	contains(t, e.call("session/prompt", object{"sessionId": "other"}), `-32002 the session "other" is not open`)
	contains(t, e.call("session/prompt", object{"prompt": "words"}), "-32602")
	contains(t, e.call("session/list", object{"cursor": "?"}), "-32602 the cursor")
	contains(t, e.prompt(" "), "the prompt is empty")
	for _, id := range []string{"", "latest", "../x", "absent"} {
		contains(t, e.call("session/load", object{"cwd": e.Dir, "sessionId": id}), "-32002")
	}
	verify.Equal(t, e.prompt("go"), endTurn)
}

func TestLoadReplaysAndResumeDoesNot(t *testing.T) {
	e := begin(t, script.Call("write", `{"path":"a.txt","content":"one\n"}`), script.Say("do", "ne"))
	e.choose = "once"
	verify.Equal(t, e.prompt("make it"), endTurn)
	contains(t, e.await("session_info_update"), `"title":"make it"`)
	verify.Equal(t, e.story(), "tool_call in_progress write a.txt\ntool_call_update in_progress\ntool_call_update completed\nagent_message: done")

	for range 2 { // still open, then closed
		contains(t, e.call("session/load", object{"cwd": e.Dir}), `"currentValue":"test/m"`)
		contains(t, e.await(`"type":"diff"`), `"newText":"one\n"`, `"kind":"edit"`, `"rawInput":{"path":"a.txt"`)
		verify.Equal(t, e.story(), "user_message: make it\ntool_call completed write a.txt\nagent_message: done")
		verify.Equal(t, e.call("session/close", object{}), "{}")
	}
	contains(t, e.prompt("again"), "is not open")
	e.call("session/resume", object{"cwd": e.Dir})
	verify.Equal(t, e.prompt("again"), endTurn)
	verify.Equal(t, e.story(), "agent_message: done")
	verify.Equal(t, len(e.Last().Messages), 6)
}

func TestASessionBelongsToTheFolderThatTheClientNames(t *testing.T) {
	e := connect(t, script.Call("write", `{"path":"a.txt","content":"there"}`), script.Say("done"))
	other := filepath.Join(filepath.Dir(e.Dir), "other")
	e.must(os.Mkdir(other, 0o755))
	named := other + "-link"
	if err := os.Symlink(other, named); err != nil {
		t.Skip(err)
	}
	e.choose = "once"
	e.open(named)
	e.prompt("go")
	verify.Equal(t, e.Read(filepath.Join(other, "a.txt")), "there")
	contains(t, e.await(`"locations"`), "other-link")

	contains(t, e.call("session/list", object{"cwd": other}), e.session, `"title":"go"`)
	verify.Equal(t, e.call("session/list", object{"cwd": e.Dir}), `{"sessions":[]}`)
	contains(t, e.call("session/load", object{"cwd": e.Dir}), "-32002")
	e.call("session/close", object{})
	contains(t, e.call("session/resume", object{"cwd": e.Dir}), "-32002")
	contains(t, e.call("session/resume", object{"cwd": other}), "configOptions")
}

func TestListIsPagedNewestFirst(t *testing.T) {
	e := connect(t)
	var want, got []string
	for i := range pageSize + 3 {
		log := sessions.NewStore(e.Home, e.Dir).Create("")
		at := time.Date(2026, 1, 1, 0, i, 0, 0, time.UTC)
		e.must(log.Append(&sessions.Item{Kind: sessions.Prompt, At: at, Message: &providers.Message{Role: providers.User, Text: "hi"}}))
		e.must(log.Close())
		e.must(os.Chtimes(log.Path(), at, at))
		want = slices.Insert(want, 0, log.ID())
	}
	cursor := ""
	for _, size := range []int{pageSize, 3} {
		var page struct {
			Sessions   []struct{ SessionID string }
			NextCursor string
		}
		e.must(json.Unmarshal([]byte(e.call("session/list", object{"cursor": cursor})), &page))
		verify.Equal(t, len(page.Sessions), size)
		for _, listed := range page.Sessions {
			got = append(got, listed.SessionID)
		}
		cursor = page.NextCursor
	}
	verify.Equal(t, cursor, "")
	verify.Equal(t, fmt.Sprint(got), fmt.Sprint(want))
}

func TestOptions(t *testing.T) {
	e := connect(t, script.Call("write", `{"path":"a","content":""}`), script.Say("ok"))
	e.OnGet("/v1/models", `{"data":[{"id":"m"},{"id":"big/one"}]}`)
	contains(t, e.open(e.Dir), `"currentModeId":"build"`, `"category":"thought_level"`)
	contains(t, e.await("config_option_update"), `"value":"test/big/one"`)
	set := func(id, value string) string {
		return e.call("session/set_config_option", object{"configId": id, "value": value})
	}
	contains(t, set("model", "test/big/one"), `"currentValue":"test/big/one"`)
	contains(t, set("effort", "high"), `"currentValue":"high"`)
	contains(t, set("approve", "edits"), `"currentValue":"edits"`)
	contains(t, set("mode", "wild"), `-32602 mode cannot be "wild"; choose from build, plan`)
	contains(t, set("colour", "red"), "-32602")
	verify.Equal(t, e.call("session/set_mode", object{"modeId": "plan"}), "{}")
	e.await(`"currentModeId":"plan"`)
	e.prompt("go")
	verify.Equal(t, e.Last().Model+" "+e.Last().Effort, "big/one high")
	contains(t, e.told(), "plan mode is read-only")
}

func TestWithNothingConfiguredTheErrorSaysWhatToDo(t *testing.T) {
	e := connect(t, script.Say("hello"))
	e.Write(filepath.Join(e.Home, "kicode.json"), `{"maxTurns": "many"}`)
	e.open(e.Dir)
	contains(t, e.prompt("go"), "no endpoint is configured", "/connect")
	e.await("no endpoint is configured: run")
	contains(t, e.await("maxTurns"), "agent_message_chunk")
	e.Configure("")
	verify.Equal(t, e.prompt("go"), endTurn)
}

func TestNoticesGoApartWhereTheClientCanShowThem(t *testing.T) {
	e := connect(t)
	e.Configure(`"maxTurns": "many"`)
	e.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{"session": object{"notices": object{}}}})
	e.open(e.Dir)
	contains(t, e.await("maxTurns"), `"sessionUpdate":"notice"`, `"severity":"warning"`)
}

func TestTheClientsMCPServersAreUsed(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "hub"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "who"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "you are " + r.Extra.Header.Get("X-User")}}}, nil, nil
	})
	hub := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(hub.Close)
	e := connect(t, script.Call("hub_who", `{}`), script.Say("ok"))
	e.choose = "once"
	var opened struct{ SessionID string }
	e.must(json.Unmarshal([]byte(e.call("session/new", object{"cwd": e.Dir, "mcpServers": []object{
		{"type": "http", "name": "hub", "url": hub.URL, "headers": []object{{"name": "X-User", "value": "juniper"}}},
		{"type": "sse", "name": "old", "url": hub.URL, "headers": []object{}},
		{"name": "absent", "command": filepath.Join(e.Dir, "no-such-server"), "args": []string{}, "env": []object{}},
	}})), &opened))
	e.session = opened.SessionID
	e.prompt("go")
	verify.Equal(t, strings.TrimSpace(e.told()), "you are juniper")
	e.await("server number 2 was left out")
	e.await("no-such-server")
}
