package state

import (
	"cmp"
	"strings"
	"unicode"

	"kicode/tui/editor"
)

// unknownCommand answers a slash word that names no command, and reports
// whether it did. What looks like a file's name is left to be sent as a prompt.
func (s *State) unknownCommand(word string, draft editor.Draft) bool {
	name := strings.ToLower(word)
	instead := elsewhere(name)
	if near := s.nearest(name); instead == "" && near != "" {
		instead = "did you mean /" + near + "?"
	}
	if instead == "" && strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("-_:", r) }) {
		return false
	}
	s.Refuse("/" + word + " is not available in kicode: " + cmp.Or(instead, "/help lists the commands, and a space before it sends it as text"))
	// More than the word stays to be mended, and out of the history: it may be a key after a mistyped /key.
	tab := s.Tab()
	if draft.AfterWord().Shown() == "" {
		tab.takeDraft()
		s.remember(draft, false)
	}

	// Its file may have been written since the folder was last looked at.
	key, left := tab.Key, tab.Draft.Text()
	s.inSession(func(env Env) Then {
		own := ReadCommands(env.Session, key)
		return func(s *State) {
			own.apply(s)
			if _, known := s.command(name); known && tab == s.Tab() && tab.Draft.Text() == left {
				s.Flash = Flash{}
				tab.Draft.Restore(draft)
				s.submit()
			}
		}
	})
	return true
}

// elsewhere says what to do instead of a command that other tools have.
func elsewhere(name string) string {
	switch name {
	case "plugin", "plugins", "extensions":
		return "it takes MCP servers (/mcps), skills and hooks instead"
	case "share", "unshare":
		return "nothing is uploaded, but /export writes a file"
	case "login", "logout", "auth":
		return "there is no account: use /connect or /key"
	case "update", "upgrade":
		return "install the new version as you did this one"
	case "attach", "upload", "add":
		return "type @ and a name, or drop the file here"
	case "rewind", "checkpoint", "restore":
		return "use /undo or /timeline"
	case "memory":
		return "standing notes go in AGENTS.md, which /init starts"
	case "skills", "commands":
		return "yours are at the end of /help"
	case "cost", "usage":
		return "use /stats"
	case "config":
		return "use /settings"
	}
	return ""
}

// nearest returns a command whose name is one slip away from a word, or "".
func (s *State) nearest(word string) string {
	for _, command := range s.commands {
		for _, name := range append([]string{command.Name}, command.Aliases...) {
			if len(name) > 2 && oneSlip([]rune(word), []rune(name)) {
				return name
			}
		}
	}
	return ""
}

// oneSlip reports whether two words differ by one letter added, dropped or changed, or two swapped.
func oneSlip(a, b []rune) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
