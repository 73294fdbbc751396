// Package text is styled text measured in terminal cells.
package text

// Color is a slot that the theme fills when the screen is painted, so that
// laid-out text stays valid when the theme changes.
type Color uint8

// The colour slots. Default is the theme's text or background, by position.
const (
	Default Color = iota
	Muted
	Accent
	Secondary // a second accent: headings, the wordmark's far end
	Success
	Warning
	Danger
	Info   // links, running work
	Border // rules and the scrollbar; never words

	Keyword
	String
	Number
	Comment
	Function
	Type

	Surface     // behind requests, the prompt, code and panels
	Highlight   // behind the row under the cursor, and a selection
	AddedLine   // behind a diff's new lines
	RemovedLine // behind a diff's old lines

	Colors // the number of slots
)

// Attr is a set of text attributes.
type Attr uint8

// The attributes.
const (
	Bold Attr = 1 << iota
	Italic
	Underline
	Strike
	Reverse
)

// Style is how a run of text is drawn.
type Style struct {
	FG, BG Color
	Attr   Attr
	Link   string
}

// Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
}

// Line is one row of styled text.
type Line []Span
