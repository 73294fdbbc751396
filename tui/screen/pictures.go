package screen

import "slices"

// visible returns the pictures that can be drawn whole. None may touch the last
// row, since a terminal scrolls to put the cursor below a sixel.
func (p *Painter) visible(pictures []Picture) []Picture {
	var shown []Picture
	for _, pic := range pictures {
		right, bottom := pic.X+pic.Image.Cols, pic.Y+pic.Image.Rows
		if pic.X < 0 || pic.Y < 0 || right > p.width || bottom >= len(p.want) {
			continue
		}
		hidden := slices.ContainsFunc(p.want[pic.Y:bottom], func(r row) bool {
			return slices.ContainsFunc(r.cells[pic.X:right], func(c cell) bool { return !c.isBlank() })
		})
		if !hidden {
			shown = append(shown, pic)
		}
	}
	return shown
}

func (pic Picture) sharesStore(other Picture) bool {
	return pic.Image.Stored() != 0 && pic.Image.Stored() == other.Image.Stored()
}

// removePictures takes away those that are not to stay where they are.
func (p *Painter) removePictures(visible []Picture) {
	// Freeing one image makes some releases of kitty free every image that is not on the screen.
	// So none is kept out of sight, and those that move are lifted only after the freeing.
	p.loaded = slices.DeleteFunc(p.loaded, func(pic Picture) bool {
		unused := !slices.ContainsFunc(visible, pic.sharesStore)
		if unused {
			p.out.buf = pic.Image.AppendRemove(p.out.buf, false)
			p.pictures = slices.DeleteFunc(p.pictures, pic.sharesStore)
		}
		return unused
	})
	for _, pic := range slices.Clone(p.pictures) {
		if slices.Contains(visible, pic) {
			continue
		}
		// Removing a stored image takes every copy of it off the screen.
		p.pictures = slices.DeleteFunc(p.pictures, func(other Picture) bool { return other == pic || pic.sharesStore(other) })
		if pic.Image.Stored() != 0 {
			p.out.buf = pic.Image.AppendRemove(p.out.buf, true)
			continue
		}
		for y := pic.Y; y < pic.Y+pic.Image.Rows; y++ {
			p.shown[y].known, p.changed[y] = false, true
		}
	}
}

// drawPictures draws those that are new, and those that a stroke has damaged.
func (p *Painter) drawPictures(visible []Picture) {
	for _, pic := range visible {
		stored := pic.Image.Stored() != 0
		if slices.Contains(p.pictures, pic) && (stored || !slices.ContainsFunc(p.strokes, pic.under)) {
			continue
		}
		if stored && !slices.ContainsFunc(p.loaded, pic.sharesStore) {
			p.out.buf = pic.Image.AppendLoad(p.out.buf)
			p.loaded = append(p.loaded, pic)
		}
		p.out.moveTo(pic.X, pic.Y)
		p.out.buf = pic.Image.AppendDraw(p.out.buf)
		p.out.forgetCursor()
	}
	p.pictures = visible
}

func (pic Picture) under(s stroke) bool {
	return s.y >= pic.Y && s.y < pic.Y+pic.Image.Rows && s.to > pic.X && s.from < pic.X+pic.Image.Cols
}
