package screen

import (
	"bytes"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"kicode/tui/picture"
)

func smallImage(t *testing.T, protocol picture.Protocol, width int) *picture.Image {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 36))); err != nil {
		t.Fatal(err)
	}
	img, err := picture.Encode(file.Bytes(), picture.Support{Protocol: protocol, CellWidth: 10, CellHeight: 20}, 9, 9)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// pictureCodes names, in order, what some output does to pictures.
func pictureCodes(out []byte) string {
	codes := regexp.MustCompile(`a=t|a=p|d=i|d=I|\x1bP|\x1b\[K`).FindAllString(string(out), -1)
	return strings.NewReplacer("\x1bP", "sixel", "\x1b[K", "erase").Replace(strings.Join(codes, " "))
}

func TestAPictureIsFreedBeforeAnotherIsLifted(t *testing.T) {
	stays, leaves := smallImage(t, picture.Kitty, 40), smallImage(t, picture.Kitty, 30)
	var p Painter
	p.Paint(Frame{Pictures: []Picture{{1, 0, stays}, {1, 3, leaves}}}, 10, 6)
	scrolled := p.Paint(Frame{Pictures: []Picture{{1, 2, stays}, {1, 5, leaves}}}, 10, 6)
	if got, want := pictureCodes(scrolled), "d=I d=i a=p"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPicturesAreDrawnMovedAndRemoved(t *testing.T) {
	steps := []struct {
		name         string
		y            int // 0 for no picture
		rows         []string
		kitty, sixel string
	}{
		{"drawn", 1, nil, "a=t a=p", "sixel"},
		{"text beside it", 1, []string{"", "       x"}, "", ""},
		{"moved", 2, nil, "d=i a=p", "erase erase sixel"},
		{"under a panel", 2, []string{"", "", "panel"}, "d=I", "erase erase"},
		{"uncovered", 2, nil, "a=t a=p", "sixel"},
		{"past the edge", 5, nil, "d=I", "erase erase"},
		{"back", 1, nil, "a=t a=p", "sixel"},
		{"gone", 0, nil, "d=I", "erase erase"},
	}
	for _, protocol := range []picture.Protocol{picture.Kitty, picture.Sixel} {
		img := smallImage(t, protocol, 40)
		var p Painter
		p.Paint(Frame{}, 10, 6)
		for _, step := range steps {
			frame, want := Frame{Rows: plainRows(step.rows...)}, step.kitty
			if step.y > 0 {
				frame.Pictures = []Picture{{1, step.y, img}}
			}
			if protocol == picture.Sixel {
				want = step.sixel
			}
			if got := pictureCodes(p.Paint(frame, 10, 6)); got != want {
				t.Errorf("protocol %d, %s: got %q, want %q", protocol, step.name, got, want)
			}
		}
	}
}
