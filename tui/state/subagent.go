package state

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kicode/agent"
	"kicode/tui/layout"
)

// failureMark is how long a subagent's row shows that it has failed.
const failureMark = 4 * time.Second

// Member is a subagent as the roster knows it.
type Member struct {
	agent.Subagent

	created time.Time
	talk    *Tab          // its conversation, in a tab that is on no bar
	card    *layout.Entry // the task call that waits for it
}

// Active reports whether the subagent has a prompt in hand.
func (m *Member) Active() bool { return m.Phase == agent.Starting || m.Phase == agent.Working }

// Marked reports whether the subagent has only just failed.
func (m *Member) Marked(now time.Time) bool {
	return m.Failed && !m.Active() && now.Before(m.Finished.Add(failureMark))
}

// Took is the time that its latest prompt took, or has taken so far.
func (m *Member) Took(now time.Time) time.Duration {
	if !m.Active() && !m.Finished.IsZero() {
		now = m.Finished
	}
	return now.Sub(m.Started)
}

// Activity says what the subagent does while its transcript shows nothing new.
func (m *Member) Activity() string { return cmp.Or(m.talk.Turn.Activity.Text, string(m.Phase)) }

func (m *Member) gone(now time.Time) bool { return m.Phase == agent.Closed && !m.Marked(now) }

// report puts what the subagent is doing on its task card: a call, or else a word.
func (m *Member) report(step *layout.Entry, doing string) {
	if m.card != nil && m.card.Running() {
		m.card.Step, m.card.Doing = step, doing
	}
}

// release stops the task card's clock. Results are stored in order, so this one may yet wait for those above it.
func (m *Member) release(now time.Time) {
	if call := m.card; call != nil && call.Running() && call.Job == "" {
		call.Started, call.Live = time.Time{}, layout.Live{}
		call.Card.Failed, call.Card.Elapsed = m.Failed, m.Took(now)
		call.SetText("")
	}
	m.card = nil
}

func (t *Team) find(match func(*Member) bool) *Member {
	if i := slices.IndexFunc(t.members, match); i >= 0 {
		return t.members[i]
	}
	// A closed subagent lives on for as long as the user is reading it.
	if t.Open != nil && match(t.Open) {
		return t.Open
	}
	return nil
}

func (t *Team) member(id string) *Member { return t.find(func(m *Member) bool { return m.ID == id }) }

// update takes in news of a subagent, and reports whether its phase changed.
func (t *Team) update(info agent.Subagent, now time.Time) (changed bool) {
	m := t.member(info.ID)
	if m == nil {
		m = &Member{created: info.Started, talk: &Tab{calls: map[string]*layout.Entry{}}}
		t.members = append(t.members, m)
	}
	changed, m.Subagent = m.Phase != info.Phase, info
	if t.names == nil {
		t.names = map[string]string{}
	}
	t.names[m.ID] = m.Name
	if !m.Active() {
		m.release(now)
	}
	if m.Phase == agent.Closed {
		t.bury(m)
	}
	t.members = slices.DeleteFunc(t.members, func(m *Member) bool { return m.gone(now) })
	return changed
}

// bury leaves a tombstone in a closed subagent's place, which holds none of its conversation.
func (t *Team) bury(m *Member) {
	if i := slices.Index(t.members, m); i >= 0 {
		t.members[i] = &Member{Subagent: m.Subagent, created: m.created}
	}
}

// overhear takes in an event of a subagent's own transcript.
func (t *Team) overhear(from agent.FromSubagent, now time.Time) {
	m := t.find(func(m *Member) bool { return m.ID == from.ID && m.talk != nil })
	if m == nil {
		return
	}
	m.talk.transcribe(from.Event, now)
	t.connect(m.talk, m.ID, from.Event)
	switch event := from.Event.(type) {
	case agent.TurnEnded:
		m.talk.abandonCalls()
	case agent.CallStarted:
		m.report(m.talk.calls[event.ID], "")
	case agent.Thought:
		m.report(nil, "thinking")
	case agent.Text:
		m.report(nil, "writing")
	case agent.Activity:
		m.report(nil, cmp.Or(event.Text, "working"))
	}
}

// connect ties a task card to its subagent, which the call's only output names.
func (t *Team) connect(talk *Tab, parent string, event agent.Event) {
	output, ok := event.(agent.CallOutput)
	if !ok {
		return
	}
	if call := talk.running(output.ID); call != nil && call.Card.Tool == "task" {
		name := strings.TrimSuffix(output.Text, " is working\n")
		if m := t.find(func(m *Member) bool { return m.Active() && m.Parent == parent && m.Name == name }); m != nil {
			m.card = call
			m.report(nil, "working")
		}
	}
}

// waiting returns the call that an approval is about, or nil. Call ids are unique only within one conversation.
func (t *Tab) waiting(need agent.ApprovalNeeded) *layout.Entry {
	if need.From == "" {
		return t.calls[need.CallID]
	}
	m := t.Team.find(func(m *Member) bool { return m.Active() && m.Name == need.From && m.talk.calls[need.CallID] != nil })
	if m == nil {
		return nil
	}
	m.report(m.talk.calls[need.CallID], "")
	return m.talk.calls[need.CallID]
}

// Count returns how many subagents are in a phase.
func (t *Team) Count(phase agent.Phase) int {
	n := 0
	for _, m := range t.members {
		if m.Phase == phase {
			n++
		}
	}
	return n
}

// Working returns how many subagents have a prompt in hand.
func (t *Team) Working() int { return t.Count(agent.Starting) + t.Count(agent.Working) }

// RosterRow is a subagent in its place in the tree.
type RosterRow struct {
	*Member
	// Via names a parent that has no row, so that this one stands as a root.
	Via string
	// Last says of each level below the root, down to the row's own, whether it is the last of its siblings.
	Last []bool
	// Branches is set if the next row is this one's child.
	Branches bool
}

// Rows returns the tree from top to bottom.
func (t *Team) Rows(now time.Time) []RosterRow {
	phases := []agent.Phase{agent.Starting, agent.Working, agent.Idle, agent.Closed}
	present := slices.DeleteFunc(slices.Clone(t.members), func(m *Member) bool { return m.gone(now) })
	slices.SortFunc(present, func(a, b *Member) int {
		return cmp.Or(slices.Index(phases, a.Phase)-slices.Index(phases, b.Phase), a.created.Compare(b.created),
			len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID))
	})
	known, children := map[string]bool{}, map[string][]*Member{}
	for _, m := range present {
		known[m.ID], children[m.Parent] = true, append(children[m.Parent], m)
	}
	var rows []RosterRow
	var descend func(row RosterRow)
	descend = func(row RosterRow) {
		below := children[row.ID]
		row.Branches = len(below) > 0
		rows = append(rows, row)
		for i, child := range below {
			descend(RosterRow{Member: child, Last: append(slices.Clone(row.Last), i == len(below)-1)})
		}
	}
	for _, m := range present {
		if m.Parent == "" {
			descend(RosterRow{Member: m})
		} else if !known[m.Parent] {
			descend(RosterRow{Member: m, Via: cmp.Or(t.names[m.Parent], "another agent")})
		}
	}
	return rows
}
