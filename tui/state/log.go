package state

import (
	"cmp"
	"math"
	"strings"
	"time"

	"kicode/agent"
	"kicode/sessions"
	"kicode/tools/plural"
	"kicode/tui/layout"
	"kicode/tui/text"
)

// The bounds of a tab's log: how many lines, and how many cells in each.
const (
	maxLogLines = 1000
	maxLogWidth = 400
)

// LogLine is one thing that a tab's session did, as /log shows it.
type LogLine struct {
	At      time.Time
	Text    string
	Warning bool
}

func (t *Tab) log(now time.Time, words string, warning bool) {
	if words == "" {
		return
	}
	words = text.Plain(strings.Join(strings.Fields(words), " "), text.Style{}).Truncate(maxLogWidth).String()
	t.Log = append(t.Log[max(len(t.Log)-maxLogLines+1, 0):], LogLine{now, strings.Clone(words), warning})
}

// describeEvent returns an event's line in the log, or nothing if it has none.
func describeEvent(event agent.Event, now time.Time) (words string, warning bool) {
	switch event := event.(type) {
	case agent.TurnStarted:
		return "turn started", false
	case agent.TurnEnded:
		words = "turn ended: " + strings.ReplaceAll(string(event.Stop), "_", " ")
		if event.Err != nil {
			words += ": " + event.Err.Error()
		}
		return words, event.Stop != agent.StopAnswered && event.Stop != agent.StopCancelled
	case agent.Activity:
		if !event.Until.IsZero() {
			return layout.Dotted(event.Text, layout.Clock(event.Until.Sub(now))), true
		}
		return event.Text, false
	case agent.Notice:
		return event.Text, event.Warning
	case agent.CallStarted:
		return "started " + event.Tool + " " + event.Title, false
	case agent.ApprovalNeeded:
		return layout.Dotted(event.From, "needs approval: "+event.Tool+" "+event.Title), false
	case agent.AnswersNeeded:
		return "asks " + plural.Count(len(event.Questions), "question"), false
	case agent.Job:
		verb := " ended: "
		if event.Running {
			verb = " started: "
		}
		return "job " + event.ID + verb + event.Tool + " " + event.Title, false
	case agent.Added:
		return describeItem(event.Item)
	}
	return "", false
}

func describeItem(item *sessions.Item) (words string, warning bool) {
	switch card := item.Card; {
	case card != nil:
		verb, took := "finished ", ""
		if card.Failed {
			verb = "failed "
		}
		if card.Elapsed > 0 {
			took = layout.Duration(card.Elapsed)
		}
		return layout.Dotted(verb+card.Tool+" "+card.Title, card.Outcome, took), card.Failed
	case item.Kind == sessions.Summary:
		return describeSummary(item), false
	case item.Kind == sessions.Note:
		return item.Shown, false
	}
	return "", false
}

func describeSubagent(info agent.Subagent) (words string, warning bool) {
	switch words = "subagent " + info.Name + " "; {
	case info.Phase == agent.Starting:
		return words + "is starting: " + info.Task, false
	case info.Phase == agent.Idle && info.Failed:
		return words + "failed", true
	}
	return words + "is " + string(info.Phase), false
}

func describeSummary(item *sessions.Item) string {
	return cmp.Or(item.Shown, compacted)
}

func showLog(s *State, _ string) {
	sheet := layout.Lines()
	for _, line := range s.Tab().Log {
		color := text.Default
		if line.Warning {
			color = text.Warning
		}
		sheet.AddTerm(layout.Ink(text.Muted, line.At.Format(time.TimeOnly)), len(time.TimeOnly)+2, text.Plain(line.Text, text.Style{FG: color}))
	}
	if len(s.Tab().Log) == 0 {
		sheet.Add(text.Plain("Nothing has happened in this tab yet.", text.Style{FG: text.Muted}))
	}
	s.Panel = &Pager{Title: "Log", Body: sheet, Top: math.MaxInt32 / 2}
}
