package terminal

import "testing"

func TestNotification(t *testing.T) {
	for _, c := range []struct {
		env           map[string]string
		message, want string
	}{
		{map[string]string{"TERM": "xterm-256color"}, "done", "\a"},
		{map[string]string{"TERM": "xterm-kitty"}, "a\a\x1b\\\nb", "\x1b]9;a b\a"},
		{map[string]string{"TERM_PROGRAM": "iTerm.app"}, "4;1;50", "\x1b]9; 4;1;50\a"},
		{map[string]string{"TMUX": "set", "WEZTERM_PANE": "1"}, "done", "\x1bPtmux;\x1b\x1b]9;done\a\x1b\\\a"},
	} {
		if got := notification(c.message, func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("%v: got %q, want %q", c.env, got, c.want)
		}
	}
}
