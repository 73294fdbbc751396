package state

import (
	"slices"
	"strings"

	"kicode/agent"
	"kicode/agent/host"
)

// OwnCommands brings the commands of the user's own that a tab's folder has.
type OwnCommands struct {
	Tab      int
	Dir      string
	Commands []host.Command
	Warnings []string
}

// ReadCommands reads a session's own commands from the disk.
func ReadCommands(session *host.Session, tab int) OwnCommands {
	own := OwnCommands{Tab: tab, Dir: session.Status().Dir}
	own.Commands, own.Warnings = session.Commands()
	return own
}

func (own OwnCommands) apply(s *State) {
	tab := s.TabByKey(own.Tab)
	if tab == nil || tab.Status.Dir != own.Dir {
		return
	}
	for _, warning := range own.Warnings {
		if !slices.Contains(tab.own.Warnings, warning) {
			tab.Warn(warning)
		}
	}
	was := len(s.commands)
	tab.own = own
	if s.offerCommands(); len(s.commands) != was && s.Panel == nil && s.Card() == nil {
		s.suggest()
	}
}

// offerCommands makes the table hold the own commands of the tab in view, after the built-in ones, which win.
func (s *State) offerCommands() {
	s.commands = slices.DeleteFunc(s.commands, func(c Command) bool { return c.own })
	builtIn := State{commands: s.commands}
	for _, own := range s.Tab().own.Commands {
		if _, taken := builtIn.command(own.Name); !taken {
			name := strings.ToLower(own.Name)
			s.commands = append(s.commands, Command{Name: name, Args: own.Hint, Help: headline(own.Description), WhileBusy: true, own: true,
				Run: func(s *State, _ string) { s.Send(Send{Prompt: agent.Prompt{Text: "/" + name}}) }})
		}
	}
}
