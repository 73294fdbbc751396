package main

import (
	"time"

	"kicode/agent"
	"kicode/agent/config"
	"kicode/providers"
	"kicode/sessions"
	"kicode/tui/screen"
	"kicode/tui/state"
	"kicode/tui/view"
)

const columns, rows = 104, 39

const diff = `@@ -41,5 +41,5 @@
 func (l *Lexer) Tokens() []Token {
-	for l.pos < len(l.input)-1 {
+	for l.pos < len(l.input) {
 		l.scan()
 	}
 	return l.tokens
`

const answer = "The loop in `Tokens` stopped **one byte early**, so a file with no final newline lost its last token. " +
	"All tests now pass, and this input parses:\n\n" +
	"```go\ntokens := lex.New(\"total = price * 2\").Tokens()\nfmt.Println(len(tokens)) // 5, where it was 4\n```"

func result(card sessions.Card, output string) *sessions.Item {
	return &sessions.Item{Kind: sessions.Result, Card: &card, Message: &providers.Message{Text: output}}
}

func conversation(model string) []*sessions.Item {
	return []*sessions.Item{
		{Kind: sessions.Prompt, Message: &providers.Message{Text: "TestLastToken fails when the file has no trailing newline. Find out why and fix it."}},
		result(sessions.Card{Tool: "grep", Title: "TestLastToken", Outcome: "1 match"}, ""),
		result(sessions.Card{Tool: "read", Title: "lex/lex_test.go", Outcome: "88 lines"}, ""),
		result(sessions.Card{Tool: "read", Title: "lex/lex.go", Outcome: "214 lines"}, ""),
		result(sessions.Card{Tool: "edit", Title: "lex/lex.go", Outcome: "+1 −1", Diff: diff}, ""),
		result(sessions.Card{Tool: "bash", Title: "go test ./...", Elapsed: 1400 * time.Millisecond},
			"ok    parser/ast    0.011s\nok    parser/lex    0.024s\nok    parser/parse  0.183s"),
		{Kind: sessions.Reply, Message: &providers.Message{Text: answer}, Stats: &sessions.Stats{Mode: "build", Model: model,
			Usage: providers.Usage{Output: 71}, Turn: 11200 * time.Millisecond, Writing: 1300 * time.Millisecond}},
	}
}

// play returns the frame that the scripted session ends on.
func play() screen.Frame {
	const model = "qwen3-coder"
	settings := config.Defaults()
	settings.Display.Sidebar = "off"
	s, _ := state.New(state.Setup{Config: settings, Root: "~/src/parser", Route: providers.Route{Model: model}})
	tab := s.Tab()
	status := tab.Status
	status.Calls, status.Context, status.Window = 5, 9400, 128_000
	state.Update(s, state.Opened{Tab: tab.Key, ID: "demo", Status: status})
	tab.Branch = "main"
	for _, item := range conversation(model) {
		state.Update(s, state.FromAgent{Tab: tab.Key, Event: agent.Added{Item: item}})
	}
	// The first frame asks for the highlighting that the second shows.
	_, drawn := view.Frame(s, columns, rows)
	for _, effect := range state.Update(s, drawn) {
		if highlight, ok := effect.(state.Highlight); ok {
			highlight.Doc.Apply(highlight.Job.Run())
		}
	}
	frame, _ := view.Frame(s, columns, rows)
	return frame
}
