package screen

import (
	"fmt"
	"strings"

	"kicode/tui/text"
	"kicode/tui/theme"
)

// Depth is how much colour a terminal takes.
type Depth uint8

// The depths, richest first.
const (
	TrueColor Depth = iota
	ANSI256
	ANSI16  // the terminal's own palette, whatever the theme: its colours are unknown to us
	NoColor // attributes only
	Plain   // no styling at all; for Dump
)

// DetectDepth returns the depth that the environment advertises.
func DetectDepth(getenv func(string) string) Depth {
	term, colorTerm := getenv("TERM"), strings.ToLower(getenv("COLORTERM"))
	switch {
	case getenv("NO_COLOR") != "", term == "dumb":
		return NoColor
	case getenv("STY") != "": // GNU screen does not erase in the background colour
		return ANSI16
	case colorTerm == "truecolor", colorTerm == "24bit", strings.HasSuffix(term, "-direct"), getenv("WT_SESSION") != "":
		return TrueColor
	}
	// SSH drops COLORTERM, but these names still promise 256 colours.
	for _, name := range [...]string{"256", "kitty", "ghostty", "alacritty", "wezterm", "foot"} {
		if strings.Contains(term, name) {
			return ANSI256
		}
	}
	if term == "" && getenv("OS") == "Windows_NT" {
		return ANSI256
	}
	return ANSI16
}

const (
	// faint stands for muted text in the terminal's own palette, where bright
	// black may be the background.
	faint = text.Reverse << 1
	// page is the background as a colour for text, for words on a strong fill.
	page = text.Colors
)

var attributes = [...]struct {
	bit           text.Attr
	name, on, off string
}{
	{text.Bold, "bold", "1", "22"}, {faint, "faint", "2", "22"}, {text.Italic, "italic", "3", "23"},
	{text.Underline, "underline", "4", "24"}, {text.Strike, "strike", "9", "29"}, {text.Reverse, "reverse", "7", "27"},
}

var ansiSlots = [page + 1]string{
	text.Default: "39", text.Accent: "35", text.Secondary: "36", text.Success: "32", text.Warning: "33",
	text.Danger: "31", text.Info: "36", text.Keyword: "35", text.String: "32", text.Number: "33",
	text.Function: "36", text.Type: "33",
}

// palette holds a theme's slots as SGR parameters at one depth.
type palette struct {
	theme   *theme.Theme
	depth   Depth
	inherit bool // the terminal's background shows, so nothing is filled
	fg, bg  [page + 1]string
}

func newPalette(t *theme.Theme, depth Depth) *palette {
	p := &palette{theme: t, depth: depth}
	if t == nil {
		t = theme.Named(theme.Default)
	}
	if p.inherit = t.Inherit || depth >= ANSI16; p.inherit {
		if depth < NoColor {
			p.fg = ansiSlots
		}
		return p
	}
	for slot, colour := range append(t.Slots[:], t.Background) {
		r, g, b := colour.Parts()
		code := fmt.Sprintf("8;2;%d;%d;%d", r, g, b)
		if depth == ANSI256 {
			code = fmt.Sprint("8;5;", index256(colour, text.Color(slot), t.Dark))
		}
		p.fg[slot], p.bg[slot] = "3"+code, "4"+code
	}
	p.bg[text.Default] = p.bg[page]
	return p
}

// index256 returns the nearest colour of xterm's cube and greys.
func index256(colour theme.RGB, slot text.Color, dark bool) int {
	r, g, b := colour.Parts()
	// The nearest to a faint tint is a grey, which would make a diff's two sides alike.
	switch tinted := r != g; {
	case tinted && slot == text.AddedLine && dark:
		return 22
	case tinted && slot == text.AddedLine:
		return 194
	case tinted && slot == text.RemovedLine && dark:
		return 52
	case tinted && slot == text.RemovedLine:
		return 224
	}
	levels := [...]int{0, 95, 135, 175, 215, 255}
	best, least := 0, 1<<30
	for i := range 240 {
		grey := 8 + 10*(i-216)
		dr, dg, db := r-grey, g-grey, b-grey
		if i < 216 {
			dr, dg, db = r-levels[i/36], g-levels[i/6%6], b-levels[i%6]
		}
		if distance := dr*dr + dg*dg + db*db; distance < least {
			best, least = 16+i, distance
		}
	}
	return best
}

// pen returns how a style is drawn, its link aside.
func (p *palette) pen(style text.Style) pen {
	fg, bg, attr := style.FG, style.BG, style.Attr
	strongFill := bg != text.Default && bg < text.Surface
	if !p.inherit {
		if strongFill && fg == text.Default {
			fg = page
		}
		return pen{fg: fg, bg: bg, attr: attr}
	}
	switch {
	case bg == text.Highlight:
		fg, attr = text.Default, attr|text.Reverse
	case strongFill:
		fg, attr = bg, attr|text.Reverse
	case bg == text.AddedLine:
		fg = text.Success
	case bg == text.RemovedLine:
		fg = text.Danger
	}
	if ansiSlots[fg] == "" {
		fg, attr = text.Default, attr|faint
	}
	return pen{fg: fg, attr: attr}
}
