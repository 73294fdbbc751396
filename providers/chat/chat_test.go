package chat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"kicode/providers"
	"kicode/providers/mock"
	"kicode/providers/mock/script"
	"kicode/providers/wire"
)

const readA, readB = `{"path":"a"}`, `{"path":"b"}`

func event(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

// piece is a call delta. An index below zero and an empty id or name are left out.
func piece(index int, id, name, args string) string {
	fields := fmt.Sprintf(`"function":{"name":%s,"arguments":%s}`, wire.JSON(name), wire.JSON(args))
	if index >= 0 {
		fields += fmt.Sprintf(`,"index":%d`, index)
	}
	if id != "" {
		fields += fmt.Sprintf(`,"id":%q`, id)
	}
	return event(`"tool_calls":[{` + fields + `}]`)
}

func ask(t *testing.T, endpoint *script.Endpoint, opts wire.Options, messages ...*providers.Message) providers.Reply {
	t.Helper()
	req := providers.Request{Messages: append([]*providers.Message{{Role: providers.User, Text: "go"}}, messages...)}
	reply, err := New(endpoint.Route("m"), opts).Stream(t.Context(), req, func(providers.Delta) {})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func callsOf(reply providers.Reply) (calls []string) {
	for _, call := range reply.Message.Calls {
		calls = append(calls, call.Name+string(call.Args)+call.Problem)
	}
	return calls
}

func TestCallsAreAssembledHoweverTheyAreAddressed(t *testing.T) {
	one, both := []string{"read" + readA}, []string{"read" + readA, "read" + readB}
	head, tail := readA[:5], readA[5:]
	endpoint := script.Serve(t)
	for name, test := range map[string]struct{ events, want []string }{
		"no index":            {[]string{piece(-1, "1", "read", head), piece(-1, "", "", tail), piece(-1, "2", "read", readB)}, both},
		"one index":           {[]string{piece(0, "1", "read", readA), piece(0, "2", "read", readB)}, both},
		"one id":              {[]string{piece(0, "1", "read", readA), piece(1, "1", "read", readB)}, both},
		"one index and id":    {[]string{piece(0, "1", "read", readA), piece(0, "1", "read", readB)}, both},
		"no index or id":      {[]string{piece(-1, "", "read", readA), piece(-1, "", "read", ""), piece(-1, "", "", readB)}, both},
		"interleaved":         {[]string{piece(0, "1", "read", head), piece(1, "2", "read", readB), piece(0, "", "", tail)}, both},
		"interleaved by id":   {[]string{piece(-1, "1", "read", head), piece(-1, "2", "read", readB), piece(-1, "1", "", tail)}, both},
		"the same call twice": {[]string{piece(0, "1", "read", readA), piece(0, "2", "read", readA)}, slices.Concat(one, one)},
		"repeated throughout": {[]string{piece(0, "1", "read", ""), piece(0, "1", "read", head), piece(0, "1", "read", tail), piece(0, "1", "read", "")}, one},
		"resent whole":        {[]string{piece(0, "1", "read", head), piece(0, "", "", tail), piece(0, "1", "read", readA)}, one},
		"id and name apart":   {[]string{piece(0, "1", "", ""), piece(0, "", "read", ""), piece(0, "", "", readA)}, one},
		"name last":           {[]string{piece(0, "1", "", readA), piece(0, "", "read", "")}, one},
		"a new id each piece": {[]string{piece(0, "1", "read", head), piece(0, "2", "", tail), piece(0, "3", "", "")}, one},
		"a new index":         {[]string{piece(0, "1", "read", head), piece(1, "", "", tail)}, one},
		"placeholder first":   {[]string{piece(0, "1", "read", "{}"), piece(0, "", "", readA)}, one},
		"an object":           {[]string{event(`"tool_calls":[{"id":7,"function":{"name":"read","arguments":{"path": "a"}}}]`)}, one},
		"function_call":       {[]string{event(`"function_call":{"name":"read"}`), event(fmt.Sprintf(`"function_call":{"arguments":%q}`, readA))}, one},
		"no arguments":        {[]string{piece(0, "", "list", ""), piece(0, "", "read", readA)}, []string{"list{}", one[0]}},
		"an empty finish":     {[]string{piece(0, "1", "read", head), mock.Finish(""), piece(0, "", "", tail)}, one},
	} {
		endpoint.Play(script.Events(append(test.events, mock.Finish("stop"))...))
		if got := callsOf(ask(t, endpoint, wire.Options{})); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	const block = `"reasoning_details":[{"type":"reasoning.text","format":"f1","index":0,%s}]`
	endpoint := script.Serve(t)
	for _, test := range []struct {
		fields []string
		back   string
	}{
		{[]string{`"reasoning_content":"Look "`, `"reasoning_content":"first. ","reasoning":"first. "`}, `"content":"done","reasoning_content":"Look first. "`},
		{[]string{`"reasoning":"Look first. "`}, `"content":"done","reasoning":"Look first. "`},
		{[]string{`"content":"\n<th"`, `"content":"ink>Look first. </th"`, `"content":"ink>\n"`, `"content":"\n"`}, `"content":"<think>Look first. </think>\n\ndone"`},
		{[]string{`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Look first. "}]}]`},
			`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Look first. "}]},{"type":"text","text":"done"}]`},
		{[]string{fmt.Sprintf(block, `"text":"Look ","signature":""`), fmt.Sprintf(block, `"text":"first. "`), fmt.Sprintf(block, `"signature":"c2ln"`)},
			`"content":"done","reasoning_details":[{"format":"f1","index":0,"signature":"c2ln","text":"Look first. ","type":"reasoning.text"}]`},
		{[]string{`"reasoning":"Look first. ","reasoning_details":[{"type":"e","index":0,"data":"a"},{"type":"e","index":0,"data":"b"}]`},
			`"content":"done","reasoning":"Look first. ","reasoning_details":[{"data":"a","index":0,"type":"e"},{"data":"b","index":0,"type":"e"}]`},
	} {
		var events []string
		for _, fields := range test.fields {
			events = append(events, event(fields))
		}
		endpoint.Play(script.Events(append(events, mock.TextEvent("done"))...))
		message := ask(t, endpoint, wire.Options{}).Message
		if message.Text != "done" || message.Reasoning.Text != "Look first. " {
			t.Errorf("%s: said %q and thought %q", test.fields, message.Text, message.Reasoning.Text)
		}
		ask(t, endpoint, wire.Options{}, &message)
		wantSent(t, endpoint, `{"role":"assistant",`+test.back+`}`)
		ask(t, endpoint, wire.Options{Fixes: []wire.Fix{wire.NoReasoning}}, &message)
		wantSent(t, endpoint, `{"role":"assistant","content":"done"}`)
	}
}

func wantSent(t *testing.T, endpoint *script.Endpoint, want string) {
	t.Helper()
	if body := string(endpoint.Last().Body); !strings.Contains(body, want) {
		t.Errorf("%s\nlacks\n%s", body, want)
	}
}

func TestThinkTagsElsewhereAreText(t *testing.T) {
	endpoint := script.Serve(t)
	for _, text := range []string{"Strip `<think>` to `</think>` when n <", "<thin", " <table>", "<"} {
		endpoint.Play(script.Say(strings.Split(text, "")...))
		if message := ask(t, endpoint, wire.Options{}).Message; message.Text != text || message.Reasoning != nil {
			t.Errorf("%q became %+v", text, message)
		}
	}
}

func TestAThoughtSignatureGoesBackOnItsCall(t *testing.T) {
	const extra = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
	endpoint := script.Serve(t, script.Events(piece(0, "c1", "read", readA), event(`"tool_calls":[{"index":0,`+extra+`}]`)))
	message := ask(t, endpoint, wire.Options{}).Message
	result := &providers.Message{Role: providers.Tool, CallID: "c1", Text: "ok"}
	opts := wire.Options{Fixes: []wire.Fix{wire.SkipSignature}}
	ask(t, endpoint, opts, &message, result)
	wantSent(t, endpoint, extra)
	message.Route = "another"
	ask(t, endpoint, opts, &message, result)
	wantSent(t, endpoint, `"extra_content":`+skipSignature)
}

func TestAStrictRouteGetsShortIDsPaddingAndAlternateRoles(t *testing.T) {
	endpoint := script.Serve(t)
	ask(t, endpoint, wire.Options{Fixes: []wire.Fix{wire.ShortIDs, wire.Alternate, wire.PadReasoning}},
		&providers.Message{Role: providers.Assistant, Calls: []providers.Call{{ID: "call_1", Name: "read", Args: []byte("{}")}}},
		&providers.Message{Role: providers.Tool, CallID: "call_1", Text: "ok"},
		&providers.Message{Role: providers.User, Text: "hear", Media: []providers.Media{{Type: "audio/wav", Data: []byte("wav")}}})
	id := wire.ShortID("call_1")
	wantSent(t, endpoint, `{"role":"assistant","content":null,"reasoning_content":" ","tool_calls":[{"id":"`+id+`","type":"function","function":{"name":"read","arguments":"{}"}}]},`+
		`{"role":"tool","tool_call_id":"`+id+`","content":"ok"},{"role":"assistant","content":"Noted."},`+
		`{"role":"user","content":[{"type":"text","text":"hear"},{"type":"input_audio","input_audio":{"data":"d2F2","format":"wav"}}]}]}`)
}

func TestTheLastUsageWins(t *testing.T) {
	endpoint := script.Serve(t)
	for last, want := range map[string]string{
		`"usage":{"prompt_tokens":9,"completion_tokens":2,"cost":0.5,"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":3}}`: `{"input":9,"output":2,"cached":4,"cacheWrite":3,"cost":0.5}`,
		`"usage":{"prompt_tokens":9,"completion_tokens":2,"total_tokens":15,"prompt_cache_hit_tokens":4,"cost":{"a":1}}`:                  `{"input":9,"output":6,"cached":4}`,
		`"x_groq":{"usage":{"prompt_tokens":9,"completion_tokens":2}}`:                                                                    `{"input":9,"output":2,"cached":0}`,
		`"usage":{"prompt_tokens":0},"error":null`:                                                                                        `{"input":9,"output":1,"cached":0}`,
	} {
		endpoint.Play(script.WithUsage(9, 1, script.Events(mock.Finish("stop"), `{"choices":[],`+last+`}`)))
		if got := string(wire.JSON(ask(t, endpoint, wire.Options{}).Usage)); got != want {
			t.Errorf("%s: got %s, want %s", last, got, want)
		}
	}
}

// FuzzAssembly checks that calls come out the same wherever their arguments are cut, in each style of addressing.
func FuzzAssembly(f *testing.F) {
	f.Add(`func() {}{"a":1}`, uint8(1), uint8(0))
	f.Add("{}", uint8(2), uint8(3))
	f.Add(`"}`, uint8(3), uint8(7))
	f.Fuzz(func(t *testing.T, content string, size, style uint8) {
		var events, want []string
		for i := range 2 {
			args := fmt.Sprintf(`{"n":%d,"content":%s}`, i, wire.JSON(content))
			want = append(want, "write"+args)
			index, id, name := []int{i, 0, -1, i}[style%4], fmt.Sprint("c", i), "write"
			if style&8 != 0 {
				id = ""
			}
			for part := range slices.Chunk([]rune(args), int(size)+1) {
				events = append(events, piece(index, id, name, string(part)))
				if style&4 == 0 {
					id, name = "", ""
				}
			}
		}
		if got := callsOf(ask(t, script.Serve(t, script.Events(events...)), wire.Options{})); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// FuzzEvents checks that whatever a server streams leaves a history that a strict one accepts.
func FuzzEvents(f *testing.F) {
	f.Add(piece(0, "c", "read", `{"a":`), piece(0, "c", "", "1}"))
	f.Add(event(`"content":[{"thinking":"a"}],"reasoning_details":[{"text":1},null]`), event(`"tool_calls":[{"function":{"arguments":[1]},"extra_content":1}]`))
	f.Fuzz(func(t *testing.T, first, second string) {
		endpoint := script.Serve(t, script.Events(first, second), script.Say("done"))
		reply, _ := New(endpoint.Route("m"), wire.Options{}).Stream(t.Context(), providers.Request{}, func(providers.Delta) {})
		if _, err := json.Marshal(reply.Message); err != nil {
			t.Fatal(err)
		}
		messages := []*providers.Message{&reply.Message}
		for _, call := range reply.Message.Calls {
			messages = append(messages, &providers.Message{Role: providers.Tool, CallID: call.ID})
		}
		ask(t, endpoint, wire.Options{}, messages...)
	})
}

func TestReasoningThatOnlyClosesItsTag(t *testing.T) {
	closing, plain := script.Say("Weigh ", "it.\n</th", "ink>\n\ndone"), script.Say("do", "ne")
	const quoting = "End it with\n```\n</think>\n```"
	for name, test := range map[string]struct {
		model string
		steps []script.Step
		want  []string // of each reply: what streamed as text, its text and its reasoning
	}{
		"learned":       {"m", []script.Step{closing, closing}, []string{"Weigh it.\n</think>\n\ndone|done|Weigh it.\n", "done|done|Weigh it.\n"}},
		"known by name": {"DeepSeek-R1-Distill", []script.Step{closing}, []string{"done|done|Weigh it.\n"}},
		"never closed":  {"qwq", []script.Step{plain, plain}, []string{"done|done|", "done|done|"}},
		"in code":       {"m", []script.Step{script.Say(quoting)}, []string{quoting + "|" + quoting + "|"}},
	} {
		model := New(script.Serve(t, test.steps...).Route(test.model), wire.Options{})
		for _, want := range test.want {
			got := ""
			reply, err := model.Stream(t.Context(), providers.Request{}, func(delta providers.Delta) {
				if delta.Kind == providers.DeltaText {
					got += delta.Text
				}
			})
			if got += "|" + reply.Message.Text + "|"; reply.Message.Reasoning != nil {
				got += reply.Message.Reasoning.Text
			}
			if got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}
}

func TestSloppyEventsKeepTheirWords(t *testing.T) {
	for sloppy, want := range map[string]string{
		event(`"content":"a\ud83d"`):                                         "a\uFFFD",
		event("\"content\":\"a\xff\""):                                       "a\uFFFD",
		event(`"content":"a","content":"b"`):                                 "b",
		event(`"Content":"a"`):                                               "a",
		event(`"reasoning":{},"tool_calls":7,"content":"a"`):                 "a",
		`{"usage":"none","choices":[{"index":"0","delta":{"content":"a"}}]}`: "a",
	} {
		if got := ask(t, script.Serve(t, script.Events(sloppy)), wire.Options{}).Message.Text; got != want {
			t.Errorf("%s: got %q, want %q", sloppy, got, want)
		}
	}
}
