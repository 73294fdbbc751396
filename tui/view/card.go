package view

import (
	"slices"

	"kicode/tools/plural"
	"kicode/tui/editor"
	"kicode/tui/layout"
	"kicode/tui/state"
	"kicode/tui/text"
)

// confirm draws a card in at most room rows at the bottom of an area. Its title
// and its question are the last to give way, and what is cut is counted.
func (c *canvas) confirm(area *layout.Rect, room int, card *state.Confirm) {
	width := inBlock(area.Column()).W
	title := text.Wrap(card.Title.Truncate(3*width), width)
	var reason, details []text.Line
	if card.Reason != "" {
		reason = text.Wrap(muted(card.Reason), width)
	}
	for _, choice := range card.Choices {
		if choice.Detail != "" && card.Message == nil {
			details = append(details, text.Wrap(muted(choice.Key+" "+choice.Detail), width)...)
		}
	}
	question, caret := []text.Line{c.choices(card, width)}, editor.Layout{}
	edge, label := text.Warning, "instead: "
	if len(card.Choices) == 0 {
		edge, label = text.Accent, "› "
	}
	if typed := card.Message; typed != nil {
		if card.Secret {
			typed = typed.Masked(0)
		}
		question, caret = field(typed, layout.Bold(edge, label), card.Hint, width, 3)
	}
	wanted := card.Body.Height(width, room+1)

	questionRows, titleRows := take(&room, 1), take(&room, 1)
	bodyRows := take(&room, min(wanted, 2))
	questionRows += take(&room, len(question)-1)
	details, reason = details[:take(&room, len(details))], reason[:take(&room, len(reason))]
	titleRows += take(&room, len(title)-1)
	air := rowIf(c.height >= roomy && room >= 4+min(wanted-bodyRows, 3))
	take(&room, 4*air)
	bodyRows += take(&room, wanted-bodyRows)

	if titleRows < len(title) {
		title = append(title[:max(titleRows-1, 0)], card.Title.Truncate(width))[:titleRows]
	}
	gap := make([]text.Line, air)
	above := slices.Concat(gap, title, reason, gap[:air*rowIf(bodyRows > 0)])
	body := layout.Rect{W: width, H: bodyRows - rowIf(wanted > bodyRows && bodyRows > 0)}
	top := layout.ClampTop(card.Body, body, card.Top)
	lines := slices.Concat(above, card.Body.Rows(width, top, top+body.H))
	if body.H < bodyRows {
		more := "… " + plural.Count(card.Body.LinesFrom(width, top+body.H), "more line")
		if card.Body.LinesFrom(width, top+body.H) == 0 {
			more = "… " + plural.Count(top, "row") + " above"
		}
		lines = append(lines, fitting(width, text.Line{layout.Ink(text.Warning, more), layout.Ink(text.Muted, " · ↑↓ scroll")}, muted(more)))
	}
	lines = append(lines, gap...)
	asked := len(lines)
	lines = slices.Concat(lines, question[:questionRows], details, gap)

	box := takeBottom(area, len(lines)).Column()
	c.block(box, edge, lines)
	if body.X, body.Y = box.X+2, box.Y+len(above); card.Message != nil {
		c.caret(body.X+caret.X, box.Y+asked+caret.Y)
	}
	c.drawn.Body = body
	c.onWheel(box, func(_ *state.State, rows int) { state.ScrollBody(&card.Top, card.Body, body, rows) })
}

// choices is the row that says how to answer. Its keys light up once they will be taken.
func (c *canvas) choices(card *state.Confirm, width int) text.Line {
	color, label := text.Muted, text.Muted
	if c.Armed() {
		color, label = text.Accent, text.Default
	}
	question := layout.Bold(text.Warning, card.Question)
	full, brief, bare := text.Line{question}, text.Line{question}, text.Line{question}
	for _, choice := range card.Choices {
		key := layout.Bold(color, choice.Key)
		full = append(full, layout.Space(2), key, layout.Ink(label, " "+choice.Label))
		bare = append(bare, layout.Space(1), key)
		if slices.Contains([]string{"y", "a", "n"}, choice.Key) {
			brief = append(brief, layout.Space(2), key, layout.Ink(label, " "+choice.Label))
		}
	}
	return fitting(width, full, brief, bare)
}

// field lays out a text field after a label. The caret is counted from the label's start.
func field(e *editor.Editor, label text.Span, hint string, width, height int) ([]text.Line, editor.Layout) {
	indent := text.Width(label.Text)
	laid := e.Layout(width-indent, height)
	if e.Empty() {
		laid.Rows[0] = muted(hint)
	}
	lines := make([]text.Line, len(laid.Rows))
	for i, row := range laid.Rows {
		lines[i], label = append(text.Line{label}, row...), layout.Space(indent)
	}
	laid.X += indent
	return lines, laid
}
