package state

import (
	"kicode/agent/host"
	"kicode/tui/text"
)

// ListRules is Work that fills the list of permission rules, after taking one back if it names any.
type ListRules struct {
	list *List
	drop string
}

func listPermissions(s *State, _ string) {
	list := &List{Title: "Permissions", Note: "loading…", Stays: true, Hint: "enter removes a rule"}
	list.OnChoose = func(s *State, row Row) { s.Do(Call{s.Tab().Key, ListRules{list, row.ID}}) }
	s.Choose(list, nil)
	s.Do(Call{s.Tab().Key, ListRules{list: list}})
}

// Do implements Work.
func (l ListRules) Do(env Env) Then {
	if l.drop != "" {
		env.Post(saying(env.Session.DropRule(l.drop), "removed "+l.drop))
	}
	return l.Show(env.Session.Rules())
}

// Show returns the result that puts rules in the list.
func (l ListRules) Show(rules host.Rules) Then {
	var rows []Row
	add := func(group, fixed string, rules []string) {
		for _, rule := range rules {
			rows = append(rows, Row{ID: rule, Label: text.Reveal(rule), Group: group, Disabled: fixed})
		}
	}
	const inFile = "change it in kicode.json"
	add("Allowed for this session", "", rules.Session)
	add("Allowed for this project", "", rules.Project)
	add("Allowed by the settings", inFile, rules.Configured.Allow)
	add("Denied by the settings", inFile, rules.Configured.Deny)
	return func(*State) {
		if l.list.Note = ""; len(rows) == 0 {
			l.list.Note = "no rules; a or p on an approval card makes one"
		}
		l.list.setRows(rows)
	}
}
