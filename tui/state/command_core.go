package state

import (
	"slices"
	"strings"

	"kicode/agent/gate"
	"kicode/tui/layout"
	"kicode/tui/text"
)

func coreCommands() []Command {
	return []Command{
		{Name: "help", Help: "Commands and keys", WhileBusy: true, Run: showHelp},
		{Name: "exit", Aliases: []string{"quit", "q"}, Help: "Leave kicode", WhileBusy: true, Run: func(s *State, _ string) { s.leave() }},
		{Name: "new", Args: "[prompt]", Help: "Start a session in a new tab", WhileBusy: true, Run: newSession},
		{Name: "close", Help: "Close this session and leave", WhileBusy: true, Run: closeSession},
		{Name: "queue", Args: "<message>", Help: "Send a message once the turn has ended", WhileBusy: true, Run: queue},
		{Name: "mode", Args: "[build|plan]", Help: "Choose what the session may do", WhileBusy: true, Run: chooseMode},
	}
}

func newSession(s *State, prompt string) {
	if s.OpenTab(""); prompt != "" {
		s.sendDraft(s.argument(), false)
	}
}

// closeSession leaves kicode too, unless that would stop another tab's work.
func closeSession(s *State, _ string) {
	tab := s.Tab()
	if slices.ContainsFunc(s.Tabs, func(other *Tab) bool { return other != tab && other.atWork() }) {
		s.CloseTab(tab)
		s.Say("closed; another session is still working")
		return
	}
	s.Do(tab.closing())
	s.leave()
}

func queue(s *State, _ string) { s.sendDraft(s.argument(), true) }

func chooseMode(s *State, name string) {
	switch mode := gate.Mode(strings.ToLower(name)); mode {
	case gate.Build, gate.Plan:
		s.setMode(mode)
	case "":
		var rows []Row
		for _, mode := range []gate.Mode{gate.Build, gate.Plan} {
			label, _ := layout.Mode(string(mode))
			rows = append(rows, Row{ID: string(mode), Label: label, Detail: modeHelp(mode), Current: string(mode) == s.Tab().Status.Mode})
		}
		s.Choose(&List{Title: "Mode", OnChoose: func(s *State, row Row) { s.setMode(gate.Mode(row.ID)) }}, rows)
	default:
		s.Refuse("usage: /mode [build|plan]")
	}
}

func showHelp(s *State, _ string) {
	const column = 27
	var names []string
	for _, command := range s.commands {
		names = append(names, "/"+command.Name)
	}
	help := layout.Lines(text.Plain(strings.Join(names, " "), text.Style{FG: text.Muted}), nil, text.Line{layout.Bold(text.Secondary, "Commands")})
	for _, command := range s.commands {
		line := text.Line{layout.Ink(text.Default, command.Help)}
		if len(command.Aliases) > 0 {
			line = append(line, layout.Ink(text.Muted, " (/"+strings.Join(command.Aliases, ", /")+")"))
		}
		help.AddTerm(layout.Ink(text.Accent, command.Usage()), column, line)
	}
	help.Add(nil, text.Line{layout.Bold(text.Secondary, "Keys"), layout.Ink(text.Muted, `  rebind by name, under "keys" in kicode.json`)})
	for _, action := range s.actions {
		if keys := action.Keys; action.Help != "" {
			help.AddTerm(layout.Ink(text.Accent, strings.Join(keys[:min(len(keys), 2)], ", ")), column,
				text.Line{layout.Ink(text.Default, action.Help), layout.Ink(text.Muted, " · "+action.Name)})
		}
	}
	s.Panel = &Pager{Title: "Help", Body: help}
}
