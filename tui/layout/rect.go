// Package layout turns a conversation into rows, at a cost that follows what
// is visible. It lies beneath both state and view, and does no I/O.
package layout

// Rect is an area of the screen, in cells.
type Rect struct{ X, Y, W, H int }

// Contains reports whether a cell is in the area.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// Row returns the area's nth row.
func (r Rect) Row(n int) Rect { return Rect{r.X, r.Y + n, r.W, 1} }

// Column returns the area without its gutters, which close on a narrow screen.
func (r Rect) Column() Rect {
	if r.W < 50 {
		return r
	}
	return Rect{r.X + 2, r.Y, r.W - 4, r.H}
}
