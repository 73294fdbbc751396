// Package clipboard copies to and pastes from the system clipboard. Its calls
// run other programs, so they belong off the key path.
package clipboard

import (
	"context"
	"encoding/base64"
	"os"
	"time"

	"kicode/tui/desktop"
)

const (
	patience = 10 * time.Second // PowerShell can take several to start
	// maxSequence keeps the encoded text under the 1 MiB at which tmux and others drop it.
	maxSequence = 750_000
)

// Outcome is what Copy did, and what is left for its caller.
type Outcome struct {
	// Sequence asks the terminal to copy. The caller writes it.
	Sequence []byte
	// Message is for the user. A terminal never confirms a copy, so it says "Copied" only if a program did.
	Message string
}

// Copy puts text on the clipboard by every means at hand.
func Copy(ctx context.Context, text string) Outcome { return copyOn(ctx, desktop.Here(), text) }

func copyOn(ctx context.Context, d desktop.Desktop, text string) Outcome {
	if text == "" {
		return Outcome{Message: "Nothing to copy"}
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	feed := func(argv ...string) bool { return desktop.Feed(ctx, text, argv...) == nil }
	// Before 3.2, tmux has no -w.
	inTmux := os.Getenv("TMUX") != "" && (feed("tmux", "load-buffer", "-w", "-") || feed("tmux", "load-buffer", "-"))
	copied := d.Mac && feed("pbcopy") ||
		d.Windows && desktop.Feed(ctx, desktop.Encode(text),
			desktop.PowerShell("[Windows.Forms.Clipboard]::SetText("+desktop.FromBase64("[Console]::In.ReadToEnd()")+")")...) == nil ||
		d.Wayland && feed("wl-copy", "--type", "text/plain") ||
		d.X11 && (feed("xclip", "-selection", "clipboard", "-in") || feed("xsel", "--clipboard", "--input"))

	var outcome Outcome
	if len(text) <= maxSequence {
		outcome.Sequence = append(base64.StdEncoding.AppendEncode([]byte("\x1b]52;c;"), []byte(text)), '\a')
	}
	switch {
	case copied:
		outcome.Message = "Copied to the clipboard"
	case inTmux:
		outcome.Message = "Copied to tmux's buffer, and to the clipboard if the terminal allows it"
	case outcome.Sequence != nil:
		outcome.Message = "Sent to the terminal, to be copied if it allows OSC 52"
	default:
		outcome.Message = "Not copied: too long to send through the terminal; /export writes a file"
	}
	return outcome
}
