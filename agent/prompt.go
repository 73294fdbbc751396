package agent

import "kicode/providers"

// MaxPrompt is the most bytes of text that one prompt may have.
const MaxPrompt = 16 << 20

// Prompt is what the user sends.
type Prompt struct {
	Text string
	// Shown is the text as typed, when Text has files or a command expanded into it.
	Shown string
	Media []providers.Media
}
