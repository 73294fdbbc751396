package terminal

import (
	"strings"

	"kicode/tui/input"
	"kicode/tui/picture"
)

const (
	clustersMode = 2027
	// The last query is one that every terminal answers, so it ends the replies.
	queries = "\x1b[?u\x1b[?2027$p\x1b]11;?\x1b\\\x1b[16t\x1b[>0q\x1b[c"
)

// probe gathers the answers to queries.
type probe struct {
	multiplexed    bool // tmux and screen drop pictures or leave them behind
	found, told    input.Capabilities
	complete, sent bool
}

// newProbe starts from the system's word on the cell size, since xterm refuses that query by default.
func newProbe(getenv func(string) string, cellWidth, cellHeight int) probe {
	p := probe{multiplexed: getenv("TMUX") != "" || getenv("STY") != ""}
	p.found.Pictures.CellWidth, p.found.Pictures.CellHeight = cellWidth, cellHeight
	return p
}

// take reports whether the event was an answer.
func (p *probe) take(event input.Event) bool {
	pictures := &p.found.Pictures
	switch reply := event.(type) {
	case input.KeyboardReply:
		p.found.Keyboard = true
	case input.ModeReply:
		if reply.Mode == clustersMode {
			p.found.Clusters = reply.Supported
		}
	case input.BackgroundReply:
		p.found.Light = reply.Light
	case input.CellReply:
		pictures.CellWidth, pictures.CellHeight = reply.Width, reply.Height
	case input.VersionReply:
		name, _, _ := strings.Cut(strings.ToLower(strings.Replace(reply.Name, "(", " ", 1)), " ")
		switch name {
		case "kitty", "ghostty":
			pictures.Protocol = picture.Kitty
		case "iterm2", "wezterm":
			pictures.Protocol = picture.ITerm2
		case "tmux": // seen from the far end of SSH, where TMUX is not set
			p.multiplexed = true
		}
	case input.AttributesReply:
		if reply.Sixel && pictures.Protocol == picture.None {
			pictures.Protocol = picture.Sixel
		}
		p.complete = true
	default:
		return false
	}
	return true
}

// report returns the capabilities, and whether they are news.
func (p *probe) report() (input.Capabilities, bool) {
	if p.multiplexed {
		p.found.Pictures = picture.Support{}
	}
	changed := !p.sent || p.found != p.told
	p.told, p.sent = p.found, true
	return p.found, changed
}
