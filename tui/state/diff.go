package state

import (
	"slices"
	"strings"

	"kicode/sessions/checkpoint"
	"kicode/tools/plural"
	"kicode/tui/layout"
	"kicode/tui/text"
)

// ReadDiff is Work that finds the net change to each file, by the last turn or the whole session.
type ReadDiff struct {
	Turn bool
	Show func([]checkpoint.FileDiff, error) Then
}

// Do implements Work.
func (r ReadDiff) Do(env Env) Then { return r.Show(env.Session.Diff(!r.Turn)) }

func showDiff(s *State, scope string) {
	switch strings.ToLower(scope) {
	case "", "session":
		s.openDiff(false)
	case "turn":
		s.openDiff(true)
	default:
		s.Refuse("usage: /diff [turn|session]")
	}
}

func (s *State) openDiff(turn bool) {
	title, other := "Changes in this session", "tab last turn"
	if turn {
		title, other = "Changes in the last turn", "tab whole session"
	}
	remark := func(words ...string) text.Line { return text.Line{layout.Ink(text.Muted, layout.Dotted(words...))} }
	pager := &Pager{Title: title, Body: layout.Lines(remark("loading…")),
		Keys: map[string]func(*State){"tab": func(s *State) { s.openDiff(!turn) }}}
	s.Panel = pager
	// A copy, since the sheets are made off the loop.
	place := &Tab{Status: s.Tab().Status}
	s.Do(Task{s.Tab().Key, ReadDiff{turn, func(files []checkpoint.FileDiff, err error) Then {
		var body layout.Stack
		switch {
		case err != nil:
			body = layout.Stack{layout.Prose(err.Error(), text.Style{FG: text.Warning})}
		case len(files) == 0:
			body = layout.Stack{layout.Lines(remark("no file has changed", other))}
		default:
			body = diffSheets(place, files, remark("←/→ file", other))
		}
		return func(*State) {
			pager.Body = body
			pager.Keys["right"] = func(s *State) { pager.toPart(body, s.Drawn.Body, true) }
			pager.Keys["left"] = func(s *State) { pager.toPart(body, s.Drawn.Body, false) }
		}
	}}})
}

// diffSheets returns a summary, and then a part for each file.
func diffSheets(tab *Tab, files []checkpoint.FileDiff, hints text.Line) layout.Stack {
	summary := layout.Lines()
	parts := layout.Stack{summary}
	var names []text.Line
	var added, removed int
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
		name, outcome := tab.relative(file.Path), file.Why
		if outcome == "" {
			outcome = layout.Changed(file.Added, file.Removed)
		}
		status := layout.Ink(text.Muted, string(file.Status)+" ")
		names = append(names, slices.Concat(text.Line{status, layout.Ink(text.Default, name)}, layout.Outcome(outcome)))
		heading := slices.Concat(text.Line{status, layout.Bold(text.Accent, name)}, layout.Outcome(outcome))
		parts = append(parts, layout.Stack{layout.Lines(nil, heading), layout.Diff(file.Unified)})
	}
	summary.Add(slices.Concat(text.Line{layout.Bold(text.Default, plural.Count(len(files), "file"))}, layout.Outcome(layout.Changed(added, removed))), hints)
	if len(files) > 1 {
		summary.Add(nil)
		summary.Add(names...)
	}
	return parts
}

// toPart scrolls to the start of the next part of a stack, or back to that of the one before.
func (p *Pager) toPart(body layout.Stack, area layout.Rect, next bool) {
	top := layout.ClampTop(body, area, p.Top)
	if !next {
		top--
	}
	start, end := body.PartAt(area.W, top)
	if p.Top = start; next {
		p.Top = layout.ClampTop(body, area, end)
	}
}
