package markdown

import (
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"

	"kicode/tui/text"
)

var gfmParser = sync.OnceValue(func() parser.Parser {
	const afterCodeSpans = 150
	return parser.New(parser.WithExtensions(extension.NewGFMParser()),
		parser.WithInlineParsers(util.Prioritized[parser.InlineParser](literalParser{}, afterCodeSpans)))
})

// minRoom is the least width at which nesting still indents.
const minRoom = 8

// renderer lays out one block of prose.
type renderer struct {
	source []byte
	lists  int // how many lists are open
}

func render(prose string, indent, width int) []Row {
	r := renderer{source: []byte(keepCells(dedent(prose, indent)))}
	return r.children(gfmParser().Parse(r.source), width, text.Style{}, true)
}

func (r *renderer) children(parent ast.Node, width int, style text.Style, spaced bool) []Row {
	var rows []Row
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		// A list stays close to the line that introduces it.
		if _, list := node.(*ast.List); len(rows) > 0 && spaced && !list {
			rows = append(rows, Row{})
		}
		rows = append(rows, r.block(node, width, style)...)
	}
	return rows
}

func (r *renderer) block(node ast.Node, width int, style text.Style) []Row {
	switch node := node.(type) {
	case *ast.Heading:
		style.Attr |= text.Bold
		if node.Level <= 2 {
			style.FG = text.Accent
		} else if node.Level == 3 {
			style.FG = text.Secondary
		}
	case *ast.ThematicBreak:
		return []Row{{Line: text.Line{border(strings.Repeat("─", width))}}}
	case *ast.Blockquote:
		style.FG = text.Muted
		return nest(border("│ "), border("│ "), width, func(width int) []Row { return r.children(node, width, style, true) })
	case *ast.List:
		return r.list(node, width, style)
	case *ast.CodeBlock:
		code := listing{code: &Code{Text: strings.TrimSuffix(node.Value.Str(r.source), "\n")}}
		for line := range strings.SplitSeq(code.code.Text, "\n") {
			code.add(line)
		}
		return code.appendRows(nil, width, 0, code.height(width))
	case *ast.HTMLBlock:
		return wrap(appendWords([]text.Line{nil}, strings.TrimRight(node.Value.Str(r.source), "\r\n"), style), width)
	case *ast.LinkReferenceDefinition:
		// Blocks are parsed apart, so a reference is not resolved; its address must stay in sight.
		address := node.Destination.Value(r.source)
		return wrap([]text.Line{{{Text: "[" + node.Label.Value(r.source) + "]: "}, {Text: address, Style: linked(style, address)}}}, width)
	case *gfm.Table:
		return r.table(node, width, style)
	}
	return wrap(r.inlines([]text.Line{nil}, node, style), width)
}

func (r *renderer) list(list *ast.List, width int, style text.Style) []Row {
	bullet := []string{"• ", "◦ ", "▪ "}[r.lists%3]
	r.lists++
	defer func() { r.lists-- }()

	var rows []Row
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		marker := bullet
		if status, task := extension.TaskStatusOf(item); task && status == extension.TaskStatusCompleted {
			marker = "☑ "
		} else if task {
			marker = "☐ "
		} else if list.IsOrdered() {
			marker = fmt.Sprintf("%d. ", number)
		}
		if len(rows) > 0 && !list.IsTight {
			rows = append(rows, Row{})
		}
		first := text.Span{Text: marker, Style: text.Style{FG: text.Accent}}
		rows = append(rows, nest(first, text.Span{Text: strings.Repeat(" ", text.Width(marker))}, width,
			func(width int) []Row { return r.children(item, width, style, !list.IsTight) })...)
	}
	return rows
}

// nest lays out content beside a marker, or without it when there is no room for both.
func nest(first, rest text.Span, width int, content func(width int) []Row) []Row {
	room := width - text.Width(first.Text)
	if room < minRoom {
		return content(width)
	}
	rows := content(room)
	if len(rows) == 0 {
		rows = []Row{{}}
	}
	prefix(rows, first, rest)
	return rows
}

func prefix(rows []Row, first, rest text.Span) {
	for i := range rows {
		rows[i].Line = append(text.Line{first}, rows[i].Line...)
		first = rest
	}
}

func wrap(lines []text.Line, width int) []Row {
	var rows []Row
	for _, line := range lines {
		for _, row := range text.Wrap(line, width) {
			rows = append(rows, Row{Line: row})
		}
	}
	return rows
}

func border(glyphs string) text.Span {
	return text.Span{Text: glyphs, Style: text.Style{FG: text.Border}}
}
