package terminal

import (
	"os"
	"strings"

	"kicode/tui/text"
)

const maxLabel = 200 // cells of a title or a notification

// SetTitle names the window until the terminal is restored.
func (t *Terminal) SetTitle(title string) {
	t.mu.Lock()
	changed := t.title != title
	t.title = title
	t.mu.Unlock()
	if changed {
		t.send(titleSequence(title))
	}
}

func titleSequence(title string) string {
	if title == "" {
		return ""
	}
	return "\x1b]2;" + label(title) + "\a"
}

// Notify calls the user back: with a desktop notification where the terminal is
// known to have them, else with the bell.
func (t *Terminal) Notify(message string) { t.send(notification(message, os.Getenv)) }

func notification(message string, getenv func(string) string) string {
	// tmux replaces TERM and TERM_PROGRAM but passes the rest on.
	name := strings.ToLower(getenv("TERM") + getenv("TERM_PROGRAM") + getenv("LC_TERMINAL"))
	known := getenv("KITTY_WINDOW_ID")+getenv("GHOSTTY_RESOURCES_DIR")+getenv("WEZTERM_PANE") != ""
	for _, terminal := range [...]string{"iterm", "kitty", "ghostty", "wezterm", "foot"} {
		known = known || strings.Contains(name, terminal)
	}
	if !known {
		return "\a"
	}
	message = label(message)
	if message != "" && message[0] >= '0' && message[0] <= '9' {
		message = " " + message // or "4;…" would be taken for a progress bar
	}
	sequence := "\x1b]9;" + message + "\a"
	if getenv("TMUX") != "" {
		// The bell marks tmux's window, and is all that is left if passthrough is off.
		return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\\a"
	}
	return sequence
}

// label makes outside text safe inside an OSC.
func label(s string) string { return text.Plain(s, text.Style{}).Truncate(maxLabel).String() }
