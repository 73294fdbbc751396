package plain

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/sessions"
	"kicode/tui/text"
)

// output writes a session's events. An error means that standard output can take no more.
type output interface {
	show(agent.Event) error
	// finish gets a nil session when none could be opened.
	finish(*host.Session, agent.TurnEnded) error
}

// textOutput puts the model's words on standard output, and all else on standard error.
type textOutput struct {
	Streams
	midLine bool
}

func newTextOutput(streams Streams) *textOutput { return &textOutput{Streams: streams} }

func (o *textOutput) show(event agent.Event) error {
	switch e := event.(type) {
	case agent.Text:
		return o.words(e.Text)
	case agent.CallStarted:
		err := o.endLine()
		o.aside("→ %s %s", e.Tool, e.Title)
		return err
	case agent.Added:
		o.item(e.Item)
		if e.Item.Kind == sessions.Steer || e.Item.Kind == sessions.Report {
			return o.endLine()
		}
	case agent.Notice:
		o.aside("kicode: %s", e.Text)
	case agent.Activity:
		if !e.Until.IsZero() {
			o.aside("kicode: %s (waiting %s)", e.Text, time.Until(e.Until).Round(time.Second/10))
		}
	case agent.FromSubagent:
		switch inner := e.Event.(type) {
		case agent.CallStarted:
			o.aside("  ↳ %s %s", inner.Tool, inner.Title)
		case agent.Notice, agent.Activity:
			return o.show(inner)
		}
	case agent.TurnEnded:
		return o.endLine()
	}
	return nil
}

func (o *textOutput) item(item *sessions.Item) {
	switch item.Kind {
	case sessions.Note, sessions.Summary:
		o.aside("kicode: %s", item.Shown)
	case sessions.Report:
		o.aside("← %s %s: %s", item.Card.Tool, item.Card.Title, cmp.Or(item.Card.Outcome, "ended"))
	case sessions.Result:
		if item.Message.Failed {
			first, _, _ := strings.Cut(item.Message.Text, "\n")
			o.aside("  %s", first)
		} else if item.Card.Outcome != "" {
			o.aside("  %s", item.Card.Outcome)
		}
	}
}

func (o *textOutput) finish(*host.Session, agent.TurnEnded) error { return nil }

// words passes a pipe exactly what the model wrote, and a terminal nothing that it would obey.
func (o *textOutput) words(words string) error {
	if o.OutIsTerminal {
		words = text.Clean(words)
	}
	if words == "" {
		return nil
	}
	o.midLine = !strings.HasSuffix(words, "\n")
	_, err := io.WriteString(o.Out, words)
	return err
}

func (o *textOutput) endLine() error {
	if !o.midLine {
		return nil
	}
	return o.words("\n")
}

// aside writes one bounded line to standard error, where a failure has nobody to be told to.
func (o *textOutput) aside(format string, args ...any) {
	if o.OutIsTerminal {
		_ = o.endLine()
	}
	const maxAside = 1500
	line := fmt.Sprintf(format, args...)
	if len(line) > maxAside {
		line = strings.ToValidUTF8(line[:maxAside], "") + "…"
	}
	fmt.Fprintln(o.Err, text.Clean(line))
}

// Complain writes an error as the last word of a run.
func Complain(w io.Writer, err error) { fmt.Fprintln(w, "kicode:", text.Clean(err.Error())) }
