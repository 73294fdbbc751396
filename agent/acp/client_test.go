package acp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"kicode/agent/acp/acptest"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/agent/link"
	"kicode/providers/mock/script"
)

type object = map[string]any

// unread is how many messages can wait for the editor before the server's writes block.
const unread = 16

// editor is a client that reads one message at a time, and holds each to the schema.
type editor struct {
	*hosttest.Project
	t       testing.TB
	schema  *acptest.Schema
	in      io.WriteCloser
	lines   chan []byte
	hangUp  func()
	methods []string // of the requests sent, whose ids count from 1
	session string
	// choose is the option picked for permission requests; empty leaves them open.
	choose string
	heard  []message
}

type message struct {
	ID     int
	Method string
	Result json.RawMessage
	Error  *link.Error
	Params struct {
		Update struct {
			SessionUpdate, Title, Kind, Status string
			Content                            json.RawMessage
		}
	}
	line string
}

func connect(t testing.TB, steps ...script.Step) *editor {
	schema := acptest.Load(t)
	e := &editor{Project: hosttest.New(t, steps...), t: t, schema: schema, lines: make(chan []byte, unread)}
	h := e.Host(host.Options{Approvals: true})
	input, in := io.Pipe()
	out, output := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(t.Context(), h, input, output)
		output.Close()
	}()
	go func() {
		defer close(e.lines)
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return
			}
			e.lines <- line
		}
	}()
	e.in, e.hangUp = in, sync.OnceFunc(func() {
		in.Close()
		for line := range e.lines {
			e.hear(line)
		}
		if err := <-served; err != nil && t.Context().Err() == nil {
			t.Error(err)
		}
	})
	t.Cleanup(e.hangUp)
	return e
}

// begin connects and opens a session in the project.
func begin(t testing.TB, steps ...script.Step) *editor {
	e := connect(t, steps...)
	e.open(e.Dir)
	return e
}

func (e *editor) open(cwd string) string {
	reply := e.call("session/new", object{"cwd": cwd, "mcpServers": []any{}})
	var opened struct{ SessionID string }
	e.must(json.Unmarshal([]byte(reply), &opened))
	e.session = opened.SessionID
	return reply
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) write(m object) {
	m["jsonrpc"] = "2.0"
	e.must(json.NewEncoder(e.in).Encode(m))
}

// send makes a request, about the open session unless it names another.
func (e *editor) send(method string, params object) (id int) {
	if params["sessionId"] == nil {
		params["sessionId"] = e.session
	}
	e.methods = append(e.methods, method)
	e.write(object{"id": len(e.methods), "method": method, "params": params})
	return len(e.methods)
}

func (e *editor) cancel() {
	e.write(object{"method": "session/cancel", "params": object{"sessionId": e.session}})
}

func (e *editor) hear(line []byte) message {
	m, answers := message{line: string(line)}, ""
	e.must(json.Unmarshal(line, &m))
	if m.Method == "" && m.ID > 0 {
		answers = e.methods[m.ID-1]
	}
	if err := e.schema.Check(line, answers); err != nil {
		e.t.Error(err)
	}
	e.heard = append(e.heard, m)
	return m
}

// until returns the first message that matches, whether it has been heard or is yet to come.
func (e *editor) until(matches func(message) bool) message {
	for _, m := range e.heard {
		if matches(m) {
			return m
		}
	}
	for line := range e.lines {
		m := e.hear(line)
		if m.Method == "session/request_permission" && e.choose != "" {
			e.write(object{"id": m.ID, "result": object{"outcome": object{"outcome": "selected", "optionId": e.choose}}})
		}
		if matches(m) {
			return m
		}
	}
	e.t.Fatal("the server hung up")
	return message{}
}

func (e *editor) await(text string) string {
	return e.until(func(m message) bool { return strings.Contains(m.line, text) }).line
}

// reply returns a result, or an error as its code and message.
func (e *editor) reply(id int) string {
	m := e.until(func(m message) bool { return m.Method == "" && m.ID == id })
	if m.Error != nil {
		return fmt.Sprint(int(m.Error.Code), " ", m.Error.Message)
	}
	return string(m.Result)
}

func (e *editor) call(method string, params object) string { return e.reply(e.send(method, params)) }

func words(text string, more ...any) object {
	return object{"prompt": append([]any{object{"type": "text", "text": text}}, more...)}
}

func (e *editor) prompt(text string, more ...any) string {
	return e.call("session/prompt", words(text, more...))
}

// story returns the conversation heard so far, a line an entry, and forgets it.
func (e *editor) story() string {
	var story strings.Builder
	last := ""
	for _, m := range e.heard {
		u := m.Params.Update
		switch kind, chunk := strings.CutSuffix(u.SessionUpdate, "_chunk"); {
		case chunk:
			if kind != last {
				story.WriteString("\n" + kind + ": ")
			}
			var content struct{ Text string }
			e.must(json.Unmarshal(u.Content, &content))
			story.WriteString(content.Text)
			last = kind
		case strings.HasPrefix(kind, "tool_call"):
			story.WriteString("\n" + strings.Join(strings.Fields(kind+" "+u.Status+" "+u.Title), " "))
			last = kind
		}
	}
	e.heard = nil
	return strings.TrimSpace(story.String())
}

// told returns the last message that the model was sent.
func (e *editor) told() string {
	messages := e.Last().Messages
	return string(messages[len(messages)-1].Text)
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
}

const (
	endTurn   = `{"stopReason":"end_turn"}`
	cancelled = `{"stopReason":"cancelled"}`
)
