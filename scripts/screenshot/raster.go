package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"

	"kicode/tui/screen"
	"kicode/tui/text"
	"kicode/tui/theme"
)

// The measures of a cell, in pixels.
const (
	fontSize              = 25
	cellWidth, cellHeight = 15, 31
	baseline              = 24
	// shades of ink are enough for smooth edges, and keep the picture within one palette.
	shades = 7
)

// camera draws cells into a picture whose palette grows as colours are used.
type camera struct {
	picture       *image.Paletted
	indexes       map[color.RGBA]int
	theme         *theme.Theme
	regular, bold font.Face
}

func loadFace(ttf []byte) (font.Face, error) {
	parsed, err := opentype.Parse(ttf)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize, DPI: 72})
}

// photograph draws a frame as a terminal would, with a margin below.
func photograph(frame screen.Frame, width int) (*image.Paletted, error) {
	background := blend(frame.Theme.Background, 0, 0)
	c := camera{theme: frame.Theme, indexes: map[color.RGBA]int{background: 0},
		picture: image.NewPaletted(image.Rect(0, 0, width*cellWidth, len(frame.Rows)*cellHeight+cellHeight/2), color.Palette{background})}
	var err error
	if c.regular, err = loadFace(gomono.TTF); err != nil {
		return nil, err
	}
	if c.bold, err = loadFace(gomonobold.TTF); err != nil {
		return nil, err
	}
	for y, row := range frame.Rows {
		x := 0
		for _, span := range row {
			for cluster, cells := range text.Clusters(span.Text) {
				if err := c.cell(x, y, []rune(cluster)[0], span.Style); err != nil {
					return nil, err
				}
				x += cells
			}
		}
	}
	return c.picture, nil
}

func (c *camera) cell(x, y int, r rune, style text.Style) error {
	face, paper := c.regular, c.theme.Background
	if style.Attr&text.Bold != 0 {
		face = c.bold
	}
	if style.BG != text.Default {
		paper = c.theme.Slots[style.BG]
	}
	mask, err := glyph(face, r)
	if err != nil {
		return err
	}
	for i, alpha := range mask.Pix {
		shade := blend(paper, c.theme.Slots[style.FG], (int(alpha)*shades+127)/255)
		index, known := c.indexes[shade]
		if !known {
			index = len(c.indexes)
			c.indexes[shade], c.picture.Palette = index, append(c.picture.Palette, shade)
		}
		if index > math.MaxUint8 {
			return fmt.Errorf("the frame has too many colours for %d shades of each", shades)
		}
		c.picture.SetColorIndex(x*cellWidth+i%cellWidth, y*cellHeight+i/cellWidth, uint8(index))
	}
	return nil
}

func blend(paper, ink theme.RGB, shade int) color.RGBA {
	pr, pg, pb := paper.Parts()
	ir, ig, ib := ink.Parts()
	mix := func(from, to int) uint8 { return uint8(from + (to-from)*shade/shades) }
	return color.RGBA{R: mix(pr, ir), G: mix(pg, ig), B: mix(pb, ib), A: math.MaxUint8}
}

// glyph returns a cell's ink. Bars are drawn here so that they join up, and the tick because the font has none.
func glyph(face font.Face, r rune) (*image.Alpha, error) {
	mask := image.NewAlpha(image.Rect(0, 0, cellWidth, cellHeight))
	bar := func(from, to int) {
		draw.Draw(mask, image.Rect(from, 0, to, cellHeight), image.Opaque, image.Point{}, draw.Src)
	}
	switch r {
	case '▎':
		bar(0, cellWidth/4+1)
	case '│':
		bar(cellWidth/2-1, cellWidth/2+1)
	case '✓':
		tick := vector.NewRasterizer(cellWidth, cellHeight)
		tick.MoveTo(0.5, 17)
		for _, p := range [][2]float32{{2.3, 15.3}, {5.3, 19.3}, {12.5, 8}, {14.5, 9.4}, {5.5, 23.5}} {
			tick.LineTo(p[0], p[1])
		}
		tick.ClosePath()
		tick.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	default:
		if _, ok := face.GlyphAdvance(r); !ok {
			return nil, fmt.Errorf("the font has no %q; draw it in glyph", r)
		}
		(&font.Drawer{Dst: mask, Src: image.Opaque, Face: face, Dot: fixed.P(0, baseline)}).DrawString(string(r))
	}
	return mask, nil
}
