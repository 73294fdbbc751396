package cli

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/term"
)

const maxSide = 2000

// PreviewSize is COLUMNS by LINES. What is not set is the terminal's, or else 80 by 24.
func PreviewSize() (width, height int, err error) {
	if width, height, err = term.GetSize(int(os.Stdout.Fd())); err != nil || width < 1 || height < 1 {
		width, height = 80, 24
	}
	for name, side := range map[string]*int{"COLUMNS": &width, "LINES": &height} {
		if value := os.Getenv(name); value != "" {
			if *side, err = strconv.Atoi(value); err != nil || *side < 1 || *side > maxSide {
				return 0, 0, fmt.Errorf("%s must be a number from 1 to %d, not %q", name, maxSide, value)
			}
		}
	}
	return width, height, nil
}
