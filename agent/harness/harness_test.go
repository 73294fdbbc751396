package harness

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/acp/acptest"
	"kicode/providers/secrets"
	"kicode/tools"
)

// Impersonate plays a foreign agent, whose manner is its name or its prompt. It keeps what it is sent in heard.jsonl.
func Impersonate(manner string) {
	fmt.Fprintln(os.Stderr, "token", os.Getenv("PASSED"), os.Getenv("PROVIDER_KEY"))
	fmt.Println("a banner")
	if manner == "absent" {
		os.Exit(3)
	}
	update := func(body string) {
		fmt.Printf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":%s}}}`+"\n", body)
	}
	say := func(text string) { update(`"agent_message_chunk","content":{"type":"text","text":"` + text + `"}`) }
	reply := func(id int, result string) { fmt.Printf(`{"jsonrpc":"2.0","id":%d,"result":%s}`+"\n", id, result) }
	heard, _ := os.Create("heard.jsonl")
	prompt := 0
	for lines := bufio.NewScanner(os.Stdin); lines.Scan() && manner != "mute"; {
		fmt.Fprintln(heard, lines.Text())
		var m struct {
			ID     int
			Method string
			Params struct{ Prompt []struct{ Text string } }
			Result struct{ Outcome struct{ OptionID string } }
		}
		_ = json.Unmarshal(lines.Bytes(), &m)
		switch m.Method {
		case "initialize":
			reply(m.ID, `{"protocolVersion":1}`)
		case "session/new":
			reply(m.ID, `{"sessionId":"s"}`)
		case "session/prompt":
			prompt, manner = m.ID, m.Params.Prompt[0].Text
			say("so far")
		case "session/cancel":
			if manner == "wait" {
				reply(prompt, `{"stopReason":"cancelled"}`)
			}
			continue
		case "":
			update(`"tool_call_update","toolCallId":"c","status":"completed","content":[{"type":"content","content":{"type":"text","text":"ran"}}]`)
			say("I was told " + m.Result.Outcome.OptionID)
			reply(prompt, `{"stopReason":"end_turn"}`)
			continue
		}
		switch manner {
		case "die":
			os.Exit(4)
		case "flood":
			for range 3000 {
				say(strings.Repeat("x", 100))
			}
			reply(prompt, `{"stopReason":"max_tokens"}`)
		case "ask":
			update(`"something_newer"`)
			update(`"tool_call","toolCallId":"c","title":"make","kind":"execute","rawInput":{"command":"make"}`)
			fmt.Println(`{"jsonrpc":"2.0","id":99,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c"},"options":[` +
				`{"optionId":"always","name":"a","kind":"allow_always"},{"optionId":"yes","name":"y","kind":"allow_once"},{"optionId":"no","name":"n","kind":"reject_once"}]}}`)
		}
	}
	time.Sleep(time.Hour)
}

const long = time.Minute

func launch(t *testing.T, manner string, liaison agent.Liaison, p patience) (agent.Worker, error) {
	schema := acptest.Load(t)
	t.Setenv("PROVIDER_KEY", "sk-provider-0123456789")
	t.Setenv("OTHER_KEY", "sk-other-0123456789")
	keys := new(secrets.Keys)
	keys.Add("PROVIDER_KEY", "")
	if liaison.Dir = t.TempDir(); liaison.Emit == nil {
		liaison.Emit = func(agent.Event) {}
	}
	w, err := start(t.Context(), Options{Name: "other", Keys: keys, Command: []string{os.Args[0], "impersonate", manner},
		Environment: map[string]string{"PASSED": "{env:OTHER_KEY}"}}, liaison, p)
	t.Cleanup(func() {
		if w != nil {
			w.(*worker).child.End()
			_ = w.Close()
		}
		heard, _ := os.ReadFile(filepath.Join(liaison.Dir, "heard.jsonl"))
		for line := range strings.Lines(string(heard)) {
			if err := schema.Check([]byte(line), sdk.ClientMethodSessionRequestPermission); err != nil {
				t.Error(err)
			}
		}
	})
	return w, err
}

func mustLaunch(t *testing.T, liaison agent.Liaison, p patience) agent.Worker {
	w, err := launch(t, "polite", liaison, p)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func says(t *testing.T, err error, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "sk-") {
			t.Errorf("%v\nlacks %s, or has a key", err, want)
		}
	}
}

func TestAPromptBecomesEventsAndItsRequestsPassTheGate(t *testing.T) {
	var events []string
	var refusal error
	w := mustLaunch(t, agent.Liaison{
		Emit: func(event agent.Event) {
			if added, ok := event.(agent.Added); ok {
				events = append(events, fmt.Sprintf("%s(%s)", added.Item.Kind, added.Item.Message.Text))
			} else {
				events = append(events, strings.TrimPrefix(fmt.Sprintf("%T", event), "agent."))
			}
		},
		Permit: func(_ context.Context, tool string, action *tools.Action) error {
			if tool != "bash" || action.Command != "make" {
				t.Errorf("asked about %s %+v", tool, action)
			}
			return refusal
		}}, patience{long, long, long, long})
	for _, word := range []string{"yes", "no"} {
		events = nil
		answer, err := w.Work(t.Context(), "ask")
		want := "[TurnStarted prompt(ask) Text reply(so far) CallStarted result(ran) Text reply(I was told " + word + ") TurnEnded]"
		if answer != "I was told "+word || err != nil || fmt.Sprint(events) != want {
			t.Errorf("got %q, %v, %v", answer, err, events)
		}
		refusal = errors.New("refused")
	}
}

func TestAFailureIsReportedWithWhatTheChildPrinted(t *testing.T) {
	_, err := launch(t, "absent", agent.Liaison{}, patience{start: long})
	says(t, err, `the harness "other" failed: it exited with code 3`, "token [redacted key]", "a banner")
	_, err = launch(t, "mute", agent.Liaison{}, patience{start: time.Millisecond})
	says(t, err, "it opened no session within 1ms")

	w := mustLaunch(t, agent.Liaison{}, patience{long, long, long, long})
	for _, want := range []string{"so far", ""} {
		answer, err := w.Work(t.Context(), "die")
		if says(t, err, "it exited with code 4", "token"); answer != want {
			t.Errorf("the answer is %q", answer)
		}
	}
	_, err = mustLaunch(t, agent.Liaison{}, patience{start: long, silence: time.Millisecond}).Work(t.Context(), "hang")
	says(t, err, "it said nothing for 1ms", "token")

	_, err = New(Options{Name: "gone", Keys: new(secrets.Keys), Command: []string{"no-such-agent"}})(t.Context(), agent.Liaison{})
	says(t, err, `the harness "gone" could not start`, `check its "command"`)
}

func TestTheAnswerIsBounded(t *testing.T) {
	answer, err := mustLaunch(t, agent.Liaison{}, patience{long, long, long, long}).Work(t.Context(), "flood")
	says(t, err, "max_tokens")
	if rest := answer[maxReply:]; rest != "\n[the rest was over the limit of 256 KiB]" {
		t.Errorf("the answer ends %.100q", rest)
	}
}

func TestCancelKillsOnlyAChildThatDoesNotStop(t *testing.T) {
	for manner, settle := range map[string]time.Duration{"wait": long, "hang": time.Millisecond} {
		ctx, cancel := context.WithCancel(t.Context())
		w := mustLaunch(t, agent.Liaison{Emit: func(event agent.Event) {
			if _, ok := event.(agent.Text); ok {
				cancel()
			}
		}}, patience{long, long, long, settle})
		answer, err := w.Work(ctx, manner)
		cancel()
		killed := false
		select {
		case <-w.(*worker).child.Exited():
			killed = true
		default:
		}
		if answer != "so far" || !errors.Is(err, context.Canceled) || killed != (manner == "hang") {
			t.Errorf("%s: got %q, %v, killed %v", manner, answer, err, killed)
		}
	}
}

func TestARequestBecomesTheMostFaithfulAction(t *testing.T) {
	dir := tools.Canonical(t.TempDir())
	w := &worker{Name: "x", Keys: new(secrets.Keys), Dir: dir}
	const diff, external = `"content":[{"type":"diff","path":"a","oldText":"1\n","newText":"2\n"}]`, "harness_x external [] [] "
	for request, want := range map[string]string{
		`"kind":"read","locations":[{"path":"a"}]`:                    "read read [./a] [] .",
		`"kind":"edit",` + diff:                                       "edit edit [./a] [./a] . +1",
		`"kind":"edit","locations":[{"path":"b"}],` + diff:            "edit edit [./a ./b] [./a ./b] .",
		`"kind":"execute","rawInput":{"command":"ls","cwd":"sub"}`:    "bash execute [] [] ./subls",
		`"kind":"fetch","rawInput":{"url":"https://Example.com:81/"}`: "fetch fetch [] [] .example.com:81",
		`"kind":"read"`: external,
		`"kind":"edit","locations":[{"path":"a"}]`:              external,
		`"kind":"delete","locations":[{"path":"a"}]`:            external,
		`"kind":"execute","title":"ls"`:                         external,
		`"kind":"execute","rawInput":{"command":["ls"]}`:        external,
		`"kind":"execute","rawInput":{"command":"ls","env":{}}`: external,
		`"kind":"fetch","rawInput":{"query":"cats"}`:            external,
	} {
		var update sdk.ToolCallUpdate
		if err := json.Unmarshal([]byte(`{"toolCallId":"c",`+request+`}`), &update); err != nil {
			t.Fatal(err)
		}
		var c call
		c.apply(update)
		tool, a := w.action(&c)
		got := fmt.Sprintf("%s %s %v %v %s", tool, a.Kind, a.Reads, a.Writes, a.Dir+a.Command+a.Host)
		if a.Preview != nil {
			change, _ := a.Preview()
			got += fmt.Sprintf(" +%d", change.Added)
		}
		if got = filepath.ToSlash(strings.ReplaceAll(got, dir, ".")); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", request, got, want)
		}
	}
}
