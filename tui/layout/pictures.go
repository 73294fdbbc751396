package layout

import (
	"net/url"
	"path"
	"strings"

	"kicode/providers"
	"kicode/tools/plural"
	"kicode/tui/picture"
	"kicode/tui/text"
)

// PictureBox is what a request's pictures are encoded for.
type PictureBox struct {
	picture.Support
	Cols, Rows int
}

// BoxIn returns the box for pictures in a transcript's column. It changes in steps, since encoding is slow.
func BoxIn(column Rect, support picture.Support) PictureBox {
	box := PictureBox{support, min(max(column.W-4, 0)/10*10, 60), 12}
	if column.H < box.Rows+4 {
		box.Rows /= 2
	}
	return box
}

// Media returns what came with a request.
func (e *Entry) Media() []providers.Media {
	if e.Kind != Request || e.Item == nil || e.Item.Message == nil {
		return nil
	}
	return e.Item.Message.Media
}

// IsImage tells a picture from a sound.
func IsImage(media providers.Media) bool { return strings.HasPrefix(media.Type, "image/") }

// mediaRows are a label for a request's attachments, and then blank rows for each picture to lie on.
func (e *Entry) mediaRows(look Look) []text.Line {
	media := e.Media()
	if len(media) == 0 || look.TranscriptImages == "off" {
		return nil
	}
	if e.label == nil {
		e.label = mediaLabel(media, e.Item.Message.Text)
	}
	rows := []text.Line{e.label.Truncate(look.Width - 4)}
	for _, image := range e.Pictures {
		rows = append(rows, make([]text.Line, 1+image.Rows)...)
	}
	return rows
}

// mediaLabel counts attachments and names them. A name opens its file, if the request links to that.
func mediaLabel(media []providers.Media, request string) text.Line {
	const longestLink = 2048
	links := map[string]string{}
	for _, rest := range strings.SplitN(request, "](file://", 4*len(media))[1:] {
		escaped, _, _ := strings.Cut(rest[:min(len(rest), longestLink)], ")")
		if name, err := url.PathUnescape(path.Base(escaped)); err == nil && strings.HasPrefix(escaped, "/") {
			links[name] = "file://" + escaped
		}
	}
	var names text.Line
	images := 0
	for _, m := range media {
		if IsImage(m) {
			images++
		}
		names = append(names, Space(2), text.Span{Text: m.Name, Style: text.Style{FG: text.Muted, Link: links[m.Name]}})
	}
	var parts []string
	if images > 0 {
		parts = append(parts, plural.Count(images, "image"))
	}
	if sounds := len(media) - images; sounds > 0 {
		parts = append(parts, plural.Count(sounds, "sound"))
	}
	return append(text.Line{Ink(text.Info, "["+Dotted(parts...)+"]")}, names...)
}

// EachPicture calls place with the top left cell of every picture that is wholly in a window.
func (t *Transcript) EachPicture(w Window, look Look, place func(x, y int, image *picture.Image)) {
	bottom := -w.Top.Row
	for i := w.Top.Entry; i < len(t.Entries) && bottom < len(w.Rows); i++ {
		e := t.Entries[i]
		bottom += t.height(i, look)
		rows := e.mediaRows(look)
		if rows == nil {
			continue
		}
		s, y := e.shape(look), bottom-look.Spacing.Block-len(rows)+1
		for _, image := range e.Pictures {
			if y++; y >= 0 && y+image.Rows <= len(w.Rows) && image.Cols <= s.width {
				place(s.edge.Width(), y, image)
			}
			y += image.Rows
		}
	}
}
