package layout

import (
	"time"

	"kicode/agent/config"
)

// Look is everything besides an entry that decides how it is drawn.
type Look struct {
	Width int
	*config.Display
	// Unfolded turns the fold of every entry over.
	Unfolded bool
	Now      time.Time
}

// SpinnerStep is how long each picture of the spinner stays.
const SpinnerStep = 100 * time.Millisecond

// Animated reports whether the screen is repainted as time passes.
func (l Look) Animated() bool { return l.Animations != "off" }

// Spinner is the glyph for work in progress.
func (l Look) Spinner() string {
	if !l.Animated() {
		return "•"
	}
	return l.cycle(SpinnerStep, "⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏")
}

// Pulse is the glyph for work that is about to begin.
func (l Look) Pulse() string { return l.cycle(2*SpinnerStep, "◇", "◈", "◆", "◈") }

func (l Look) cycle(step time.Duration, frames ...string) string {
	if !l.Animated() {
		return frames[0]
	}
	return frames[uint64(l.Now.UnixMilli()/step.Milliseconds())%uint64(len(frames))]
}

// byVerbosity picks the value for the verbosity in effect.
func (l Look) byVerbosity(low, medium, high int) int {
	switch l.Verbosity {
	case "low":
		return low
	case "high":
		return high
	}
	return medium
}
