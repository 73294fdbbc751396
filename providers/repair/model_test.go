package repair

import (
	"context"
	"slices"
	"strings"
	"testing"

	"kicode/providers"
)

const (
	readJSON = `{"name": "read", "arguments": {"path": "a"}}`
	tagged   = "<tool_call>\n" + readJSON + "\n</tool_call>"
	readA    = `read{"path":"a"}`
)

var request = providers.Request{Tools: []providers.ToolSpec{
	{Name: "read", Schema: []byte(`{"properties":{"path":{"type":"string"},"limit":{"type":"integer"},"list":{"type":"array"}}}`)},
}}

// speaker streams its reply's text in pieces of a size, and then calls ended.
type speaker struct {
	reply providers.Reply
	size  int
	ended func()
}

func (s speaker) Stream(_ context.Context, _ providers.Request, emit func(providers.Delta)) (providers.Reply, error) {
	for piece := range slices.Chunk([]byte(s.reply.Message.Text), s.size) {
		emit(providers.Delta{Text: string(piece)})
	}
	s.ended()
	return s.reply, nil
}

type outcome struct {
	text  string
	early string // what was emitted before the stream ended
	calls string
}

func hear(t testing.TB, req providers.Request, reply providers.Reply, size int) (got outcome) {
	t.Helper()
	var said strings.Builder
	reply, _ = Calls(speaker{reply, size, func() { got.early = said.String() }}).Stream(t.Context(), req, func(delta providers.Delta) {
		if delta.Kind == providers.DeltaText {
			said.WriteString(delta.Text)
		}
	})
	if got.text = said.String(); got.text != reply.Message.Text {
		t.Fatalf("emitted %q, but the reply is %q", got.text, reply.Message.Text)
	}
	for _, call := range reply.Message.Calls {
		if got.calls += call.Name + string(call.Args); call.Problem != "" {
			got.calls += "!"
		}
		if call.ID == "" {
			t.Errorf("%s has no id", call.Name)
		}
	}
	return got
}

func finished(text string) providers.Reply {
	return providers.Reply{Finish: providers.Finished, Message: providers.Message{Text: text}}
}

func TestCallsWrittenAsTextAreRecoveredAndNotPrinted(t *testing.T) {
	for written, want := range map[string]string{
		tagged:                      readA,
		tagged + "\n" + tagged:      readA + readA,
		"<tool_call>" + readJSON:    readA,
		"<|python_tag|>" + readJSON: readA,
		"<tool_call>\n```json\n" + readJSON + "\n```\n</tool_call>":                                                                                          readA,
		`<tool_call>{'name': 'read', 'parameters': '{"path": "a"}',}}</tool_call>`:                                                                           readA,
		`<tool_call>{"type":"function","function":` + readJSON + `}</tool_call>`:                                                                             readA,
		"[TOOL_CALLS] [" + readJSON + "," + readJSON + "]":                                                                                                   readA + readA,
		`[TOOL_CALLS]read[ARGS]{"path":"a"}`:                                                                                                                 readA,
		`<function=read>{"path":"a"}</function>`:                                                                                                             readA,
		"<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>":                                                                      readA,
		"<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a</arg_value>\n</tool_call>":                                                                   readA,
		"<function_calls>\n<invoke name=\"read\">\n<parameter name=\"path\">a</parameter>\n</invoke>\n</function_calls>":                                     readA,
		`<|tool_calls_section_begin|><|tool_call_begin|>functions.read:0<|tool_call_argument_begin|>{"path":"a"}<|tool_call_end|><|tool_calls_section_end|>`: readA,
		"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n```json\n{\"path\":\"a\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>":                                    readA,
		`<tool_call>{"name":"read","arguments":{"path":"</tool_call> x"}}</tool_call>`:                                                                                          `read{"path":"</tool_call> x"}`,
		"<tool_call>\n<function=read>\n<parameter=path>\n 12\n\n</parameter>\n<parameter=limit>\n3\n</parameter>\n<parameter=list>['x']</parameter>\n</function>\n</tool_call>": `read{"path":" 12\n","limit":3,"list":["x"]}`,

		`<tool_call>{"name": "read", "arguments": {"path": "half`:                   "read{}!",
		`<tool_call>{"name": "read", "path": "a"}</tool_call>`:                      "read{}!",
		`<tool_call>read(path="a")</tool_call>` + tagged:                            "read{}!" + readA,
		"<function=read>\n<parameter=path>\na\n</parameter>\n":                      "read{}!",
		"<function=read><parameter=path>a<parameter=limit>3</parameter></function>": "read{}!",
	} {
		for _, before := range []string{"", "Let me look.", "See `x`:\n```\ncode\n```\n", "Like " + tagged + " but really:\n"} {
			for _, size := range []int{1, 7, 1000} {
				if got := hear(t, request, finished(before+written+"\n"), size); got.text != before || got.calls != want {
					t.Errorf("%q in pieces of %d: got %+v, want %s", before+written, size, got, want)
				}
			}
		}
	}
	for text, want := range map[string]string{"\n" + readJSON: readA, "\n\n" + tagged: readA, "<tool_call>\n": "unknown{}!",
		"<tool_call>\nopen the file\n</tool_call>": "unknown{}!"} {
		if got := hear(t, request, finished(text), 1); got != (outcome{calls: want}) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestQuotedCallsAndMentionsStayText(t *testing.T) {
	const line = "<tool_call>" + readJSON + "</tool_call>"
	for text, flows := range map[string]bool{
		"```\n" + tagged + "\n```":                             true,
		"Like so:\n~~~xml\n" + tagged:                          true,
		"````\n```\n" + tagged:                                 true,
		"- ```\n  " + line:                                     true,
		"Write `" + line + "`":                                 true,
		"It said:\n> " + line:                                  true,
		"Example:\n\n    " + line:                              true,
		`Write "` + line + `"`:                                 true,
		"Qwen puts <tool_call> tags round a call.":             true,
		"Use " + readJSON:                                      true,
		"a < b, [1] and <b>{c}</b>":                            true,
		"```json\n" + readJSON + "\n```":                       true,
		tagged + "\nThat is the format.":                       false,
		"<tool_call>" + readJSON + " is the form.":             false,
		"<tool_call>{…}</tool_call> is the form.":              false,
		"Qwen writes <function=NAME> and then its parameters.": false,
		"It opens with <tool_call>{ and goes on from there.":   false,
		"<tool_call> is a tag that servers read.":              false,
		"The tag is <tool_call>":                               false,
		"The tag is <tool":                                     false,
		"<to":                                                  false,
		"[":                                                    false,
		" \n":                                                  false,
		`{"name": "kicode", "arguments": {}}`:                  false,
		`{"name": "read", "version": "1"}`:                     false,
		readJSON + " is how.":                                  false,
	} {
		for _, size := range []int{1, 1000} {
			if got := hear(t, request, finished(text), size); got.text != text || got.calls != "" || flows && got.early != text {
				t.Errorf("%q in pieces of %d: got %+v", text, size, got)
			}
		}
	}
}

func TestTextIsRunOnlyWhenCallsAreAllowedAndTheReplyIsWhole(t *testing.T) {
	cut, echo := finished("Look."+tagged), finished(tagged)
	cut.Finish, echo.Message.Calls = providers.CutOff, []providers.Call{{Name: "real", Args: []byte("{}")}}
	for _, test := range []struct {
		req   providers.Request
		reply providers.Reply
		want  outcome
	}{
		{providers.Request{}, finished(tagged), outcome{tagged, tagged, ""}},
		{providers.Request{Tools: request.Tools, NoCalls: true}, finished(tagged), outcome{tagged, tagged, ""}},
		{request, cut, outcome{"Look.", "Look.", ""}},
		{request, echo, outcome{calls: "real{}"}},
	} {
		if got := hear(t, test.req, test.reply, 3); got != test.want {
			t.Errorf("got %+v, want %+v", got, test.want)
		}
	}
}

// FuzzText checks that how a reply is cut into deltas changes nothing, and that prose is never lost.
func FuzzText(f *testing.F) {
	f.Add("Look. `a` "+tagged, uint8(0))
	f.Add("\n<function=read><parameter=path>a</parameter></function> so", uint8(4))
	f.Add("```\n[TOOL_CALLS]read[ARGS]{}\n```\n"+readJSON, uint8(2))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		whole, pieces := hear(t, request, finished(text), len(text)+1), hear(t, request, finished(text), int(size)+1)
		if strings.TrimSpace(whole.text) != strings.TrimSpace(pieces.text) || whole.calls != pieces.calls || whole.calls == "" && whole.text != text {
			t.Fatalf("%+v whole, but %+v in pieces", whole, pieces)
		}
	})
}

// BenchmarkRepeatedTags is a model stuck in a loop. The time should follow the size.
func BenchmarkRepeatedTags(b *testing.B) {
	for _, unit := range []string{"<tool_call>{ x\n", "so <function=a> b ", "<function=read><parameter=a></function>", "plain words\n"} {
		reply := finished(strings.Repeat(unit, 1<<20/len(unit)))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				hear(b, request, reply, 8)
			}
		})
	}
}

func TestACallThatEndsTheReasoningRunsOnlyWhenThereIsNoAnswer(t *testing.T) {
	for _, test := range []struct{ reasoning, text, calls string }{
		{"I should look.\n" + tagged, "", readA},
		{"I should look.\n" + tagged, "done", ""},
		{tagged + "\nNo, better not.", "", ""},
		{"Like so:\n```\n" + tagged, "", ""},
	} {
		reply := finished(test.text)
		reply.Message.Reasoning = &providers.Reasoning{Text: test.reasoning}
		if got := hear(t, request, reply, 3); got.calls != test.calls {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
