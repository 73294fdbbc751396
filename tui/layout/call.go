package layout

import (
	"math"
	"strings"
	"time"

	"kicode/sessions"
	"kicode/tools/plural"
	"kicode/tui/text"
)

// BackgroundStep is how often the card of a background call changes. A server
// may run for hours beside an idle screen, so it is slow.
const BackgroundStep = time.Second

// Live is what the card of a Call shows only while it runs.
type Live struct {
	// Job names the call while it is in the background, where it can be Selected.
	Job      string
	Selected bool
	// Hint names the key that acts on the call: on a Job, once it is Selected.
	Hint string
	// Step is the latest call of the subagent that a task waits for. Without one, Doing says what it does.
	Step  *Entry
	Doing string
}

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
	report := e.Item != nil && e.Item.Kind == sessions.Report
	own := report && strings.HasPrefix(e.Card.Call, ownCall)
	if report && !own {
		s.head = []text.Line{{Ink(text.Secondary, "Back from the background")}, s.head[0]}
	}
	s.head = append(s.head, e.steps(look, s.width, unfolded)...)
	switch {
	case e.Step != nil:
		s.foot = []text.Line{append(text.Line{Ink(text.Muted, "  ↳ ")}, e.Step.headline(look, s.width-4)...)}
	case e.Doing != "":
		s.foot = []text.Line{text.Line{Ink(text.Muted, "  ↳ "+e.Doing)}.Truncate(s.width)}
	case unfolded:
		s.show(e.text(), math.MaxInt)
	case own:
		s.showTail(e.text(), look.byVerbosity(12, 30, 100))
	case e.Running():
		s.foot, _ = e.text().Tail(s.width, look.byVerbosity(1, 5, 16))
	case strings.HasPrefix(e.Card.Outcome, sessions.Detached): // its text tells the model how to reach the job
	case e.Card.Diff != "":
		s.show(e.text(), look.byVerbosity(0, 14, 60))
	case e.Card.Tool == "bash":
		s.showTail(e.text(), look.byVerbosity(0, 5, 24))
	case e.Card.Failed:
		s.show(e.text(), look.byVerbosity(1, 3, 12))
	case report:
		s.show(e.text(), look.byVerbosity(0, 5, 24))
	case look.Verbosity == "high":
		s.show(e.text(), 12)
	}
}

// ownCall starts the id of a command that the user ran, whose output is what they asked to see.
const ownCall = "user-"

// steps lists the calls that a script made.
func (e *Entry) steps(look Look, width int, unfolded bool) []text.Line {
	shown := e.Card.Steps
	if limit := look.byVerbosity(0, 8, 32); !unfolded && len(shown) > limit {
		shown = shown[:limit]
	}
	var lines []text.Line
	for _, step := range shown {
		color := text.Muted
		if strings.Contains(step, " · Error:") {
			color = text.Danger
		}
		lines = append(lines, text.Line{Ink(text.Muted, "  ↳ "), Ink(color, step)}.Truncate(width))
	}
	if left := len(e.Card.Steps) - len(shown); left > 0 && len(shown) > 0 {
		lines = append(lines, text.Line{Ink(text.Muted, "  … "+plural.Count(left, "more call"))})
	}
	return lines
}

func callRule() text.Span { return Ink(text.Border, "│ ") }

// headline says what happened in one row. The title gives way to the outcome.
func (e *Entry) headline(look Look, width int) text.Line {
	glyph, outcome, took := Ink(text.Success, "✓ "), Outcome(e.Card.Outcome), ""
	if strings.HasPrefix(e.Card.Title, e.Card.Outcome+": ") {
		outcome = nil // a task's outcome is its subagent's name, which the title has given
	}
	switch {
	case e.Waiting:
		glyph = Bold(text.Warning, "? ")
	case e.Running():
		if glyph = Ink(text.Info, look.Spinner()+" "); e.Job != "" {
			glyph, outcome = Ink(text.Secondary, look.cycle(BackgroundStep, "◐", "◓", "◑", "◒")+" "), Outcome("job "+e.Job)
		}
		if look.Animated() && look.Now.Sub(e.Started) >= time.Second {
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
	color := text.Default
	switch hint := Ink(text.Muted, " · "+e.Hint); {
	case e.Hint == "" || e.Waiting:
	case e.Selected:
		color = text.Accent
		outcome = append(outcome.Truncate(width/2-text.Width(hint.Text)), Bold(color, hint.Text))
	case e.Job == "" && outcome.Width()+text.Width(hint.Text) <= width/2:
		outcome = append(outcome, hint)
	}
	line := text.Line{glyph, Bold(color, e.Card.Tool)}
	if e.Card.Title != "" {
		line = append(line, Space(1), Ink(color, e.Card.Title))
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
