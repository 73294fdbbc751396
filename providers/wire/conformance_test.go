package wire_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kicode/providers"
	"kicode/providers/wire"
	"kicode/tools/verify"
)

func eachFormat(t *testing.T, test func(*testing.T, format)) {
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) { test(t, f) })
	}
}

func (f format) done() http.HandlerFunc {
	return stream(f.begin, f.say("done"), f.end(providers.Finished))
}

func (f format) on(t *testing.T, handle http.HandlerFunc) providers.Model {
	return f.new(serve(t, handle).route, wire.Options{})
}

// sent returns the body that a request becomes.
func (f format) sent(t *testing.T, opts wire.Options, req providers.Request) []byte {
	s := serve(t, f.done())
	answer(t, f.new(s.route, opts), req)
	return (<-s.requests).body
}

func (f format) read(t *testing.T, body []byte) []string {
	t.Helper()
	steps, err := f.steps(body)
	if err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	return steps
}

func TestAWholeReply(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Ratelimit-Remaining", "9")
			stream(f.begin, f.think, f.say("naïve 雪"), f.call(0, "c1", "read", `{"path":`, ` "a<b.txt"}`),
				f.call(1, "c2", "list"), f.end(providers.Finished))(w, r)
		})
		model := f.new(s.route, wire.Options{Header: func(r providers.Request) http.Header { return http.Header{"x-session": {r.Conversation}} }})
		req := history(user("go"))
		req.Conversation = "s1"
		var deltas []providers.Delta
		reply, err := model.Stream(t.Context(), req, func(delta providers.Delta) { deltas = append(deltas, delta) })
		verify.Equal(t, err, nil)
		verify.Equal(t, deltas, []providers.Delta{{Kind: providers.DeltaReasoning, Text: "Look first."}, {Text: "naïve 雪"},
			{Kind: providers.DeltaCall, Text: "read"}, {Kind: providers.DeltaCall, Text: "list"}})
		verify.Equal(t, reply.Message.Calls, []providers.Call{{ID: "c1", Name: "read", Args: []byte(`{"path":"a<b.txt"}`)}, {ID: "c2", Name: "list", Args: []byte("{}")}})
		verify.Equal(t, reply.Usage, providers.Usage{Input: 100, Output: 7, Cached: 60})
		verify.Equal(t, []string{string(reply.Finish), reply.Model, reply.Message.Route, reply.Message.Reasoning.Text, reply.Header.Get("X-Ratelimit-Remaining")},
			[]string{"finished", "m", s.route.ID(), "Look first.", "9"})
		got := <-s.requests
		verify.Equal(t, []string{got.URL.Path, got.Header.Get("Authorization"), got.UserAgent(), got.Header.Get("X-Session")},
			[]string{f.path, "Bearer " + key, "kicode", "s1"})
		verify.Equal(t, got.Header.Get("X-Api-Key") == key && got.Header.Get("Anthropic-Version") != "", f.name == "anthropic")
	})
}

func TestPlainJSONIsTakenAsTheReply(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		reply := answer(t, f.on(t, respond(200, "\n \n"+f.whole)), history(user("go")))
		verify.Equal(t, append(callsOf(reply), reply.Message.Text, string(reply.Finish)), []string{`read {"path":"a.txt"}`, "done", "finished"})
	})
}

func TestArgumentsAreMendedOrRefused(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		reply := answer(t, f.on(t, stream(f.call(0, "c1", "read", `{'path': 'a',}`), f.call(1, "c1", "write", `{"content": "half of`),
			f.end(providers.Finished))), history(user("go")))
		verify.Equal(t, callsOf(reply), []string{`read {"path":"a"}`, "write {}"})
		first, second := reply.Message.Calls[0], reply.Message.Calls[1]
		if first.Problem != "" || second.Problem == "" || first.ID != "c1" || second.ID == "c1" {
			t.Errorf("got %+v", reply.Message.Calls)
		}
	})
}

func TestAReplyThatStopsShortKeepsItsWordsAndLosesItsCalls(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		start := slices.Concat(f.begin, f.think, f.say("Sail to"), f.call(0, "c1", "write", `{"path":"a"}`))
		for name, test := range map[string]struct {
			handle http.HandlerFunc
			finish providers.Finish
			kind   providers.Failure
		}{
			"cap":         {stream(start, f.end(providers.CutOff)), providers.CutOff, ""},
			"filter":      {stream(start, f.end(providers.Filtered)), providers.Filtered, ""},
			"clean close": {stream(start), providers.Broken, providers.Unreachable},
			"drop":        {dropping(stream(start)), providers.Broken, providers.Unreachable},
			"torn event":  {stream(start, []string{`{"choices":[{"del`}, f.end(providers.Finished)), providers.Broken, providers.Unreachable},
			"error event": {stream(start, []string{f.fail}), providers.Broken, providers.ServerFault},
		} {
			t.Run(name, func(t *testing.T) {
				reply, err := ask(t, f.on(t, test.handle), history(user("go")))
				if test.kind == "" {
					verify.Equal(t, err, nil)
				} else if failed := failure(t, err, test.kind); name == "error event" {
					verify.Equal(t, failed.Reason, "overloaded")
				}
				verify.Equal(t, append(callsOf(reply), reply.Message.Text, string(reply.Finish)), []string{"Sail to", string(test.finish)})
				verify.Equal(t, reply.Message.Reasoning.Blocks, nil)
			})
		}
	})
}

func TestCancellingKeepsTheWords(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		ctx, cancel := context.WithCancel(t.Context())
		reply, err := f.on(t, hanging(stream(f.say("Sail")))).Stream(ctx, history(user("go")), func(providers.Delta) { cancel() })
		if !errors.Is(err, context.Canceled) || reply.Message.Text != "Sail" {
			t.Errorf("got %q, %v", reply.Message.Text, err)
		}
	})
}

func TestSilenceEndsARequest(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		for _, handle := range []http.HandlerFunc{func(http.ResponseWriter, *http.Request) {}, stream(f.begin)} {
			_, err := ask(t, f.new(serve(t, hanging(handle)).route, wire.Options{Idle: 20 * time.Millisecond}), history(user("go")))
			verify.Equal(t, failure(t, err, providers.Unreachable).Reason, "the endpoint sent nothing for 20ms")
		}
	})
}

func TestConnectionsAreReusedButNotWaitedFor(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		s := serve(t, f.done())
		model := f.new(s.route, wire.Options{})
		for range 20 {
			answer(t, model, history(user("go")))
		}
		if n := s.connections.Load(); n > 10 { // one, unless the machine stalls just as a body ends
			t.Errorf("20 requests took %d connections", n)
		}
		verify.Equal(t, answer(t, f.on(t, hanging(f.done())), history(user("go"))).Message.Text, "done")
	})
}

func TestAHistoryFromAnyFormatIsValidInEach(t *testing.T) {
	const oddID = "functions.read:0"
	image := []providers.Media{{Type: "image/png", Name: "a.png", Data: []byte("png")}}
	eachFormat(t, func(t *testing.T, writer format) {
		s := serve(t, stream(writer.think, writer.say("Reading."), writer.call(0, oddID, "read", `{"path":"a.png"}`),
			writer.call(1, "c2", "no such"), writer.end(providers.Finished)))
		written, _ := json.Marshal(answer(t, writer.new(s.route, wire.Options{}), history(user("go"))).Message)
		<-s.requests
		var stored providers.Message
		verify.Equal(t, json.Unmarshal(written, &stored), nil)
		req := history(user("go"), &providers.Message{Role: providers.Assistant, Text: " "}, user("again"), &stored,
			&providers.Message{Role: providers.Tool, CallID: oddID, Text: "a picture", Media: image},
			&providers.Message{Role: providers.Tool, CallID: "c2", Failed: true},
			user("steer"), &providers.Message{Role: providers.Assistant, Text: "Half"})
		eachFormat(t, func(t *testing.T, reader format) {
			_, _ = ask(t, reader.new(s.route, wire.Options{}), req) // the reply is in the writer's format
			body := (<-s.requests).body
			id := wire.SafeID(oddID)
			if reader.name == "chat" {
				id = oddID
			}
			results := []string{"result " + id + " a picture", "result c2 (empty)", "user " + wire.ToolMediaIntro, "image"}
			if reader.name == "anthropic" {
				results = []string{results[0], "image", results[1]}
			}
			verify.Equal(t, reader.read(t, body), slices.Concat([]string{"system Be brief.", "user go", "user again", "assistant Reading.",
				"call " + id + ` read {"path":"a.png"}`, "call c2 no_such {}"}, results, []string{"user steer", "assistant Half", "user Continue."}))
			verify.Equal(t, bytes.Contains(body, []byte("SEALED")), reader.name == writer.name)
			if elsewhere := reader.sent(t, wire.Options{}, req); bytes.Contains(elsewhere, []byte("SEALED")) || bytes.Contains(elsewhere, []byte("Look first")) {
				t.Errorf("reasoning went to another route: %s", elsewhere)
			}
		})
	})
}

func TestRefusedMediaBecomesALabel(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		message := user("see")
		message.Media = []providers.Media{{Type: "image/png", Name: "a.png", Data: []byte("png")}, {Type: "audio/wav", Data: []byte("wav")}}
		verify.Equal(t, f.read(t, f.sent(t, wire.Options{Fixes: []wire.Fix{wire.NoImages, wire.NoAudio}}, history(message)))[1:], []string{
			"user see\n[a.png (image/png) is left out: this model cannot take it]\n[attachment (audio/wav) is left out: this model cannot take it]"})
	})
}

func turns(n int) (messages []*providers.Message) {
	for i := range n {
		id := fmt.Sprint("c", i)
		messages = append(messages, user("next"),
			&providers.Message{Role: providers.Assistant, Calls: []providers.Call{{ID: id, Name: "read", Args: []byte(`{"path":"a.go"}`)}}},
			&providers.Message{Role: providers.Tool, CallID: id, Text: strings.Repeat("if a < b {\n", 100)})
	}
	return messages
}

func TestEachRequestIsTheLastPlusASuffix(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		s := serve(t, f.done())
		model, messages, previous := f.new(s.route, wire.Options{CacheMarks: true}), turns(3), ""
		for n := 1; n <= len(messages); n++ {
			if messages[n-1].Role == providers.Assistant {
				continue
			}
			answer(t, model, history(messages[:n]...))
			const mark = `,"cache_control":{"type":"ephemeral"}`
			body := string((<-s.requests).body)
			if marks := strings.Count(body, mark); marks > 4 || marks < 2 && f.name != "responses" {
				t.Errorf("%d cache marks in %s", marks, body)
			}
			body = strings.ReplaceAll(body, mark, "")
			if !strings.HasPrefix(body, previous) {
				t.Fatalf("%s\ndoes not extend\n%s", body, previous)
			}
			previous = strings.TrimRight(body, "]}")
		}
	})
}

func TestOneModelServesManyConversationsAtOnce(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		s := serve(t, f.done())
		model, shared := f.new(s.route, wire.Options{}), turns(5)
		var group sync.WaitGroup
		for i := range 20 {
			group.Go(func() {
				if _, err := ask(t, model, history(append(slices.Clone(shared), user(fmt.Sprint(i)))...)); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		last := map[string]bool{}
		for range 20 {
			steps := f.read(t, (<-s.requests).body)
			last[steps[len(steps)-1]] = true
		}
		verify.Equal(t, len(last), 20)
	})
}

func TestSettingsReachTheRequest(t *testing.T) {
	fixes := func(fixes ...wire.Fix) wire.Options { return wire.Options{Fixes: fixes} }
	for _, test := range []struct {
		format     int
		opts       wire.Options
		has, lacks string
	}{
		{0, fixes(), `"stream_options":{"include_usage":true},"reasoning_effort":"high","tool_choice":"none"`, "cache_control"},
		{0, fixes(wire.NoStreamOptions, wire.EffortNone), `"reasoning_effort":"none"`, "stream_options"},
		{0, fixes("no-effort=high", wire.NoToolChoice), `true},"tools"`, "effort"},
		{0, fixes("no-effort=max", "max-output=900", wire.CompletionTokens), `"high","max_completion_tokens":900`, `"max_tokens"`},
		{0, wire.Options{CacheMarks: true, Fixes: []wire.Fix{wire.NoCacheHints}}, `"content":"go"`, "cache_control"},
		{1, fixes(), `"max_tokens":32000,"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"high"},"tool_choice":{"type":"none"}`, "budget"},
		{1, fixes(wire.ThinkingBudget, "max-output=8192"), `"max_tokens":8192,"thinking":{"type":"enabled","budget_tokens":6144}`, "output_config"},
		{1, fixes(wire.NoEffort, wire.DropStale), `{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`, "effort"},
		{2, fixes(), `"include":["reasoning.encrypted_content"],"prompt_cache_key":"s1","reasoning":{"effort":"high","summary":"auto"},"tool_choice":"none"`, "max_output"},
		{2, fixes(wire.NoSummary, wire.NoReasoning, wire.NoCacheHints), `"store":false,"reasoning":{"effort":"high"}`, `"strict":true`},
	} {
		req := history(user("go"))
		req.Effort, req.NoCalls, req.Conversation = "high", true, "s1"
		if body := string(formats[test.format].sent(t, test.opts, req)); !strings.Contains(body, test.has) || strings.Contains(body, test.lacks) {
			t.Errorf("%s\nshould have %s and lack %s", body, test.has, test.lacks)
		}
	}
}

func TestABudgetForThinkingWaitsForTheEndOfAnotherRoutesCalls(t *testing.T) {
	req := history(turns(1)...)
	req.Effort = "high"
	if body := formats[1].sent(t, wire.Options{Fixes: []wire.Fix{wire.ThinkingBudget}}, req); bytes.Contains(body, []byte("thinking")) {
		t.Errorf("got %s", body)
	}
}

func TestOneBadImageDoesNotCostTheOthers(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		message := user("see")
		message.Media = []providers.Media{{Type: "image/png", Data: []byte("good")}, {Type: "image/png", Name: "bad.png", Data: []byte("bad")}}
		_, err := ask(t, f.on(t, respond(400, "Could not process image")), history(message))
		fix, _, _ := wire.FixFor(err, nil)
		verify.Equal(t, f.read(t, f.sent(t, wire.Options{Fixes: []wire.Fix{fix}}, history(message)))[1:],
			[]string{"user see\n[bad.png (image/png) is left out: this model cannot take it]", "image"})
	})
}

func TestCallsBeforeTheOneAtTheOutputCapAreKept(t *testing.T) {
	eachFormat(t, func(t *testing.T, f format) {
		start := slices.Concat(f.begin, f.think, f.call(0, "c1", "read", `{"path":"a"}`))
		whole := answer(t, f.on(t, stream(start, f.end(providers.Finished))), history(user("go")))
		for _, last := range []string{`{"content":"half of`, `{"content":"closed by the server"}`} {
			reply := answer(t, f.on(t, stream(start, f.call(1, "c2", "write", last), f.end(providers.CutOff))), history(user("go")))
			verify.Equal(t, append(callsOf(reply), string(reply.Finish)), []string{`read {"path":"a"}`, "cut_off"})
			verify.Equal(t, reply.Message.Reasoning.Blocks, whole.Message.Reasoning.Blocks)
		}
	})
}
