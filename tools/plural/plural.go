// Package plural words amounts, for the model and for the screen alike.
package plural

import "fmt"

// Count returns a number with its noun: "1 tool", "2 tools".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
