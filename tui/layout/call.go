package layout

import (
	"math"
	"strings"
	"time"

	"kicode/tui/text"
)

// maxLiveOutput is how much of a running call's output is kept for its tail.
const maxLiveOutput = 8 << 10

func liveTail(output string) string {
	if len(output) <= maxLiveOutput {
		return output
	}
	output = output[len(output)-maxLiveOutput:]
	if _, rest, _ := strings.Cut(output, "\n"); rest != "" {
		return rest
	}
	return output
}

// Running reports whether the entry is a call that has not ended.
func (e *Entry) Running() bool { return !e.Started.IsZero() }

func (e *Entry) output() *Sheet {
	if e.Card.Diff != "" {
		return Diff(e.Card.Diff)
	}
	// A progress bar redraws its line after a carriage return: only its last state counts.
	var shown strings.Builder
	for line := range strings.Lines(strings.TrimRight(e.words, "\r\n")) {
		shown.WriteString(line[strings.LastIndexByte(strings.TrimRight(line, "\r\n"), '\r')+1:])
	}
	if strings.HasPrefix(e.words, "Error:") {
		return Prose(shown.String(), text.Style{FG: text.Danger})
	}
	return Code(shown.String(), text.Style{FG: text.Muted})
}

func (e *Entry) shapeCall(s *shape, look Look, unfolded bool) {
	s.edge, s.width = text.Line{Space(2), callRule()}, max(look.Width-4, 1)
	s.head = []text.Line{e.headline(look, s.width)}
	switch {
	case unfolded:
		s.show(e.text(), math.MaxInt)
	case e.Running():
		s.foot, _ = e.text().Tail(s.width, look.byVerbosity(1, 5, 16))
	case e.Card.Diff != "":
		s.show(e.text(), look.byVerbosity(0, 14, 60))
	case e.Card.Tool == "bash":
		s.showTail(e.text(), look.byVerbosity(0, 5, 24))
	case e.Card.Failed:
		s.show(e.text(), look.byVerbosity(1, 3, 12))
	case look.Verbosity == "high":
		s.show(e.text(), 12)
	}
}

func callRule() text.Span { return Ink(text.Border, "│ ") }

// headline says what happened in one row. The title gives way to the outcome.
func (e *Entry) headline(look Look, width int) text.Line {
	glyph, outcome, took := Ink(text.Success, "✓ "), Outcome(e.Card.Outcome), ""
	switch {
	case e.Waiting:
		glyph = Bold(text.Warning, "? ")
	case e.Running():
		if glyph = Ink(text.Info, look.Spinner()+" "); look.Animated() && look.Now.Sub(e.Started) >= time.Second {
			took = Clock(look.Now.Sub(e.Started))
		}
	case e.Card.Failed:
		glyph = Ink(text.Danger, "✗ ")
	}
	if e.Card.Elapsed >= time.Second {
		took = Duration(e.Card.Elapsed)
	}
	if took != "" {
		outcome = append(outcome, Ink(text.Muted, " · "+took))
	}
	outcome = outcome.Truncate(width / 2)
	line := text.Line{glyph, Bold(text.Default, e.Card.Tool)}
	if e.Card.Title != "" {
		line = append(line, Space(1), Ink(text.Default, e.Card.Title))
	}
	return append(line.Truncate(width-outcome.Width()), outcome...)
}

// Outcome returns a call's outcome after a space, with counts of added and removed lines in colour.
func Outcome(outcome string) text.Line {
	var line text.Line
	for word := range strings.FieldsSeq(outcome) {
		color := text.Muted
		switch strings.TrimRight(word, "0123456789") {
		case "+":
			color = text.Success
		case "-", "−":
			color, word = text.Danger, strings.Replace(word, "-", "−", 1)
		}
		line = append(line, Ink(color, " "+word))
	}
	return line
}
