package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"kicode/tui/text"
)

// maxAddress is the longest link target that is shown.
const maxAddress = 2048

// inlines adds the words under parent to the last of lines. A line break in
// the source stays one: models write addresses, verses and lists that way.
func (r *renderer) inlines(lines []text.Line, parent ast.Node, style text.Style) []text.Line {
	with := func(attr text.Attr) text.Style {
		styled := style
		styled.Attr |= attr
		return styled
	}
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			lines = appendWords(lines, node.Value.Value(r.source), style)
			if node.SoftLineBreak() || node.HardLineBreak() {
				lines = append(lines, nil)
			}
		case *ast.CodeSpan:
			code := style
			code.FG = text.String
			lines = appendWords(lines, node.Value.Value(r.source), code)
		case *ast.Emphasis:
			lines = r.inlines(lines, node, with(text.Italic))
		case *ast.Strong:
			lines = r.inlines(lines, node, with(text.Bold))
		case *gfm.Strikethrough:
			lines = r.inlines(lines, node, with(text.Strike))
		case *ast.Link:
			lines = r.link(lines, node, node.Destination.Value(r.source), style)
		case *ast.Image:
			lines = r.link(appendWords(lines, "image: ", style), node, node.Destination.Value(r.source), style)
		case *ast.AutoLink:
			lines = appendWords(lines, node.Label.Value(r.source), linked(style, node.Destination.Value(r.source)))
		case *ast.RawHTML:
			// Mostly this is no HTML at all, but a type such as Vec<String>.
			tag := node.Value.Str(r.source)
			if strings.Trim(tag, "</ >") == "br" {
				tag = "\n"
			}
			lines = appendWords(lines, tag, style)
		default:
			lines = r.inlines(lines, node, style)
		}
	}
	return lines
}

// link shows the address after the words, so that words cannot pass one place off as another.
func (r *renderer) link(lines []text.Line, node ast.Node, address string, style text.Style) []text.Line {
	if len(address) > maxAddress || strings.HasPrefix(strings.ToLower(address), "data:") {
		address = ""
	}
	lines = r.inlines(lines, node, linked(style, address))
	if address == "" || strings.HasSuffix(lines[len(lines)-1].String(), address) {
		return lines
	}
	return appendWords(lines, " ("+address+")", text.Style{FG: text.Muted})
}

func linked(style text.Style, address string) text.Style {
	style.FG, style.Link = text.Info, address
	style.Attr |= text.Underline
	return style
}

func appendWords(lines []text.Line, words string, style text.Style) []text.Line {
	for piece := range strings.Lines(words) {
		piece, ended := strings.CutSuffix(piece, "\n")
		last := &lines[len(lines)-1]
		*last = append(*last, text.Span{Text: text.Clean(piece), Style: style})
		if ended {
			lines = append(lines, nil)
		}
	}
	return lines
}
