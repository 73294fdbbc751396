package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

type editArgs struct {
	Path string `json:"path" alias:"file_path file filename target_file absolute_path"`
	Old  string `json:"old_string" alias:"old_str old_text old search find"`
	New  string `json:"new_string" alias:"new_str new_text new replacement replace"`
	All  bool   `json:"replace_all,omitempty" alias:"all"`
}

// Edit is the tool that replaces a piece of a file.
func Edit(ws *Workspace) Tool {
	const about = "Replace old_string, which must occur exactly once unless replace_all. Leave out read's line numbers."
	return Define("edit", about, func(args editArgs) (*Action, error) {
		args.Old, args.New = withLF(args.Old), withLF(args.New)
		switch args.Old {
		case "":
			return nil, errors.New("old_string is empty; give the text to replace, or use write to create a file")
		case args.New:
			return nil, errors.New("old_string and new_string are the same (a file's own line ends are always kept)")
		}
		return ws.changeAction(ws.locate(args.Path), func(file textFile) (revision, error) {
			if !file.exists {
				return revision{}, fs.ErrNotExist
			}
			return ws.edit(file.text, args)
		}), nil
	}).Named("edit_file", "str_replace", "replace", "search_replace", "replace_in_file", "str_replace_editor").AsCore()
}

// span is a piece of a text that has LF line ends.
type span struct{ start, end int }

func (w *Workspace) edit(text string, args editArgs) (revision, error) {
	view := withLF(text)
	// Overlapping matches are ambiguous too, unless all are wanted.
	stride := 1
	if args.All {
		stride = len(args.Old)
	}
	var spans []span
	for at := 0; args.All || len(spans) <= maxPlaces; {
		ahead := strings.Index(view[at:], args.Old)
		if ahead < 0 {
			break
		}
		spans = append(spans, span{at + ahead, at + ahead + len(args.Old)})
		at += ahead + stride
	}
	switch {
	case len(spans) == 0:
		return w.editLoosely(text, view, args)
	case len(spans) == 1:
		return revision{text: splice(text, spans, args.New)}, nil
	case !args.All:
		return revision{}, fmt.Errorf("old_string occurs at lines %s; add neighbouring lines to pick one, or set replace_all", places(view, spans))
	case len(text)+len(spans)*(len(args.New)-len(args.Old)) > maxEditable:
		return revision{}, fmt.Errorf("%d replacements would take it past the limit of %s", len(spans), byteSize(maxEditable))
	}
	return revision{text: splice(text, spans, args.New), remark: fmt.Sprintf("Replaced %d occurrences.", len(spans))}, nil
}

// maxPlaces is how many of the places of an ambiguous match are named.
const maxPlaces = 8

func places(view string, spans []span) string {
	var lines []string
	for _, s := range spans[:min(len(spans), maxPlaces)] {
		lines = append(lines, strconv.Itoa(strings.Count(view[:s.start], "\n")+1))
	}
	if len(spans) > maxPlaces {
		lines = append(lines, "and more")
	}
	return strings.Join(lines, ", ")
}

// splice replaces spans of withLF(text) in text itself, so that all other bytes stay as they are.
func splice(text string, spans []span, replacement string) string {
	raw, viewed := 0, 0
	seek := func(offset int) int {
		for ; viewed < offset; raw, viewed = raw+1, viewed+1 {
			if text[raw] == '\r' && strings.HasPrefix(text[raw:], "\r\n") {
				raw++
			}
		}
		return raw
	}
	var out strings.Builder
	out.Grow(len(text) + len(replacement))
	copied, nextEnd, end := 0, -1, lineEnd(text)
	for _, s := range spans {
		start, stop := seek(s.start), seek(s.end)
		if nextEnd < start {
			end = cmp.Or(lineEnd(text[start:]), end)
			if nextEnd = start + strings.IndexByte(text[start:], '\n'); nextEnd < start {
				nextEnd = len(text)
			}
		}
		original := text[start:stop]
		if lineEnd(original) == "" {
			original = end
		}
		out.WriteString(text[copied:start])
		out.WriteString(withLineEnds(replacement, original))
		copied = stop
	}
	out.WriteString(text[copied:])
	return out.String()
}
