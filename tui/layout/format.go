package layout

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Dotted joins the parts that are not empty with middle dots.
func Dotted(parts ...string) string {
	var joined string
	for _, part := range parts {
		if part != "" && joined != "" {
			joined += " · "
		}
		joined += part
	}
	return joined
}

// Tokens returns a count in a few cells: "950", "304.8K", "1M".
func Tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e3), ".0") + "K"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/1e6), ".0") + "M"
}

// Duration returns a finished length of time in a few cells: "3.9s", "2m 05s".
func Duration(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", max(d.Seconds(), 0.1))
	}
	return Clock(d)
}

// Clock returns a length of time that is still running, in whole seconds at most.
func Clock(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh %02dm", seconds/3600, seconds/60%60)
}

// Changed returns the counts of a diff's lines: "+3 −1".
func Changed(added, removed int) string { return fmt.Sprintf("+%d −%d", added, removed) }

// Dollars returns a cost to the cent, or to two digits where that would hide it.
func Dollars(cost float64) string {
	decimals := 2
	if cost > 0 && cost < 0.1 {
		decimals = min(1-int(math.Floor(math.Log10(cost))), 8)
	}
	return "$" + strconv.FormatFloat(cost, 'f', decimals, 64)
}
