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

func TestPicturesAreDrawnMovedAndRemoved(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 40, 36))); err != nil {
		t.Fatal(err)
	}
	codes := regexp.MustCompile(`a=t|a=p|d=i|d=I|\x1bP|\x1b\[K`)
	short := strings.NewReplacer("\x1bP", "sixel", "\x1b[K", "erase")
	steps := []struct {
		name         string
		y            int // 0 for no picture
		rows         []string
		kitty, sixel string
	}{
		{"drawn", 1, nil, "a=t a=p", "sixel"},
		{"text beside it", 1, []string{"", "       x"}, "", ""},
		{"moved", 2, nil, "d=i a=p", "erase erase sixel"},
		{"under a panel", 2, []string{"", "", "panel"}, "d=i", "erase erase"},
		{"uncovered", 2, nil, "a=p", "sixel"},
		{"past the edge", 5, nil, "d=i", "erase erase"},
		{"gone", 0, nil, "d=I", ""},
	}
	for _, protocol := range []picture.Protocol{picture.Kitty, picture.Sixel} {
		img, err := picture.Encode(file.Bytes(), picture.Support{Protocol: protocol, CellWidth: 10, CellHeight: 20}, 9, 9)
		if err != nil {
			t.Fatal(err)
		}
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
			out := string(p.Paint(frame, 10, 6))
			if got := short.Replace(strings.Join(codes.FindAllString(out, -1), " ")); got != want {
				t.Errorf("protocol %d, %s: got %q, want %q", protocol, step.name, got, want)
			}
		}
	}
}
