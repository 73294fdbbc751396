package agent

import "strings"

// clip shortens text to about limit bytes, keeping both ends.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit*2/3]+"\n[…]\n"+text[len(text)-limit/3:], "")
}

// headline is the start of text, on one line.
func headline(text string) string {
	const limit = 160
	line := strings.Join(strings.Fields(text[:min(len(text), 4*limit)]), " ")
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit], "") + "…"
}
