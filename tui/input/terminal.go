package input

import "kicode/tui/picture"

// Resize gives the terminal's size and means that what it shows is unknown, so
// everything must be painted again. It also follows a suspension or a loan of
// the terminal, when the size may be the same.
type Resize struct{ Width, Height int }

// Capabilities is what the terminal has said of itself. It arrives after the
// first frame, again if an answer is late, and never from a silent terminal.
type Capabilities struct {
	Keyboard bool // the kitty protocol: Shift+Enter and Command are known to arrive
	Clusters bool // it measures grapheme clusters (mode 2027)
	Light    bool // its own background is light
	Pictures picture.Support
}

// The answers to queries. Package terminal gathers them into Capabilities.
type (
	// KeyboardReply says that the terminal speaks the kitty keyboard protocol.
	KeyboardReply struct{}
	// ModeReply says whether the terminal can have a private mode set.
	ModeReply struct {
		Mode      int
		Supported bool
	}
	// BackgroundReply describes the terminal's own background.
	BackgroundReply struct{ Light bool }
	// CellReply is the size of a cell in pixels.
	CellReply struct{ Width, Height int }
	// VersionReply is the terminal's name and version.
	VersionReply struct{ Name string }
	// AttributesReply answers the one query that every terminal knows.
	AttributesReply struct{ Sixel bool }
)

func (Resize) event()          {}
func (Capabilities) event()    {}
func (KeyboardReply) event()   {}
func (ModeReply) event()       {}
func (BackgroundReply) event() {}
func (CellReply) event()       {}
func (VersionReply) event()    {}
func (AttributesReply) event() {}
