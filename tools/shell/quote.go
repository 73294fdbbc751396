package shell

import "mvdan.cc/sh/v3/syntax"

// Quote returns text as one word of a command line, with any control characters spelt out.
func Quote(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash) // only a NUL cannot be quoted, and no argument has one
	return quoted
}
