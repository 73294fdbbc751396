package state

import (
	"errors"
	"strings"

	"kicode/tui/layout"
	"kicode/tui/markdown"
	"kicode/tui/text"
)

func askAside(s *State, question string) {
	const longestShown = 400
	draft := s.argument()
	asked := text.Line{layout.Bold(text.Secondary, strings.Join(strings.Fields(question), " "))}.Truncate(longestShown)
	answer, foot := &markdown.Doc{}, layout.Lines(text.Line{layout.Ink(text.Muted, "…")})
	work, stop := stoppable(func(env Env) Then {
		prompt, err := withFiles(env, promptOf(draft), draft)
		if err == nil && len(prompt.Media) > 0 {
			err = errors.New("a side question takes no pictures or sounds; ask it as a prompt")
		}
		if err == nil {
			err = env.Session.Aside(env.Context, prompt.Text, func(words string) {
				env.Stream(func(*State) { answer.Append(words) })
			})
		}
		return func(s *State) {
			end := layout.Ink(text.Muted, "not kept in the session")
			if err != nil {
				end = layout.Ink(text.Warning, Advice(err.Error()))
			} else if answer.Source() == "" {
				end = layout.Ink(text.Warning, "the model gave no answer; ask again")
			}
			*foot = *layout.Lines(nil, text.Line{end})
			width := max(s.Drawn.Body.W, 1)
			for _, job := range answer.Unhighlighted(width, 0, answer.Height(width)) {
				s.Do(Highlight{answer, job})
			}
		}
	})
	s.Panel = &Pager{Title: "By the way", Body: layout.Stack{layout.Lines(asked, nil), layout.Markdown{Doc: answer}, foot}, OnClose: func(*State) { stop() }}
	s.Do(Task{s.Tab().Key, work})
}
