package state

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"kicode/agent/host"
	"kicode/tui/editor"
)

// Command is one row of the table behind the palette, /help and dispatch.
type Command struct {
	Name    string
	Aliases []string
	// Args hints at what follows the name: <required> or [optional].
	Args string
	Help string
	// WhileBusy commands cannot disturb a turn, and so may run during one.
	WhileBusy bool
	// Secret commands have their argument hidden as it is typed, and never reach the history.
	Secret bool
	// Unrecorded commands can be recalled in this run, but never reach the disk.
	Unrecorded bool
	Run        func(s *State, args string)

	own bool // the user's, which the session turns into a prompt
}

// commandTable is every command, by name. A feature adds its group here.
func commandTable() []Command {
	table := slices.Concat(
		coreCommands(),
		setupCommands(),
		sessionCommands(),
		clipboardCommands(),
		rosterCommands(),
	)
	slices.SortFunc(table, func(a, b Command) int { return cmp.Compare(a.Name, b.Name) })
	return table
}

// IsCommand reports whether a word, without its slash, names one of the UI's commands.
func IsCommand(name string) bool {
	_, ok := (&State{commands: commandTable()}).command(name)
	return ok
}

func (s *State) command(name string) (Command, bool) {
	name = strings.ToLower(name)
	i := slices.IndexFunc(s.commands, func(c Command) bool { return c.Name == name || slices.Contains(c.Aliases, name) })
	if i < 0 {
		return Command{}, false
	}
	return s.commands[i], true
}

// Usage is the command as it is typed, with its hint.
func (c Command) Usage() string { return strings.TrimSpace("/" + c.Name + " " + c.Args) }

func (c Command) needsArgs() bool { return strings.HasPrefix(c.Args, "<") }

// slashWord returns the word after the slash that a line starts with, however little of it is typed, and the rest.
func slashWord(line string) (word, rest string, ok bool) {
	if !strings.HasPrefix(line, "/") {
		return "", "", false
	}
	word, _, _ = host.SplitCommand(line)
	return word, line[len("/"+word):], true
}

// dispatch deals with a draft that is meant as a command, and reports whether it did.
// One of the user's own is left to be sent as any prompt is.
func (s *State) dispatch(draft editor.Draft) bool {
	word, args, ok := host.SplitCommand(draft.Expanded())
	if !ok || !strings.HasPrefix(draft.Shown(), "/") {
		return false
	}
	switch command, known := s.command(word); {
	case !known:
		return s.unknownCommand(word, draft)
	case command.own:
		return !s.mayRun(command, args)
	default:
		// A line that is refused can be recalled, but its attachments could not.
		runs := s.mayRun(command, args)
		if runs || len(draft.Placeholders()) == 0 {
			s.Tab().takeDraft()
		}
		if !command.Secret {
			s.remember(draft, !command.Unrecorded)
		}
		if runs {
			command.Run(s, args)
		}
	}
	return true
}

// mayRun says why not, if a command cannot run now.
func (s *State) mayRun(command Command, args string) bool {
	switch {
	case !command.WhileBusy && s.Tab().Busy():
		s.Refuse(command.busyReason())
	case args == "" && command.needsArgs():
		s.Refuse("usage: " + command.Usage())
	default:
		return true
	}
	return false
}

func (c Command) busyReason() string { return "/" + c.Name + " must wait for the turn to end" }

// Shown returns the draft as it may be drawn: with a secret argument hidden.
func (s *State) Shown() *editor.Editor {
	draft := &s.Tab().Draft
	if word, rest, ok := slashWord(draft.Text()); ok && rest != "" {
		if command, _ := s.command(word); command.Secret {
			return draft.Masked(len(draft.Text()) - len(strings.TrimLeftFunc(rest, unicode.IsSpace)))
		}
	}
	return draft
}

// Named returns the "/name" that the draft begins with, if that is a command.
func (s *State) Named() string {
	word, _, _ := slashWord(s.Tab().Draft.Text())
	if _, known := s.command(word); known {
		return "/" + word
	}
	return ""
}

// OpenPalette lists the commands in a panel, and leaves the draft alone.
func (s *State) OpenPalette() {
	var rows []Row
	for _, command := range s.commands {
		row := Row{Label: command.Usage(), Detail: command.Help, Keywords: strings.Join(command.Aliases, " "), Value: command}
		if !command.WhileBusy && s.Tab().Busy() {
			row.Disabled = command.busyReason()
		}
		rows = append(rows, row)
	}
	s.Choose(&List{Title: "Commands", OnChoose: func(s *State, row Row) {
		command := row.Value.(Command)
		if draft := &s.Tab().Draft; command.needsArgs() {
			draft.Replace(0, 0, "/"+command.Name+" ")
			draft.Do(editor.LineEnd)
		} else if s.mayRun(command, "") {
			command.Run(s, "")
		}
	}}, rows)
}
