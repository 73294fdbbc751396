package picture

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	"image/png"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func noise(t *testing.T, w, h int) []byte {
	img := image.NewGray(image.Rect(0, 0, w, h))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestPicturesShrinkToTheirBoxButNeverGrow(t *testing.T) {
	for _, c := range []struct {
		protocol         Protocol
		w, h, cols, rows int
		starts           string
	}{
		{ITerm2, 400, 100, 20, 3, "\x1b]1337;File=inline=1;"},
		{Kitty, 100, 400, 3, 5, "\x1b_Ga=p,"},
		{Sixel, 100, 400, 3, 5, "\x1bP"},
		{Sixel, 15, 20, 2, 2, "\x1bP"}, // its last band of six pixels reaches into a second row
		{Kitty, 1, 1, 1, 1, "\x1b_Ga=p,"},
	} {
		img, err := Encode(noise(t, c.w, c.h), Support{c.protocol, 10, 20}, 20, 5)
		if err != nil {
			t.Fatal(err)
		}
		if drawn := string(img.AppendDraw(nil)); img.Cols != c.cols || img.Rows != c.rows || !strings.HasPrefix(drawn, c.starts) {
			t.Errorf("%+v: got %dx%d, %.30q", c, img.Cols, img.Rows, drawn)
		}
	}
}

func TestKittyChunksAreQuietAndJoinIntoThePicture(t *testing.T) {
	img, err := Encode(noise(t, 95, 95), Support{Protocol: Kitty}, 20, 20)
	if err != nil {
		t.Fatal(err)
	}
	var payload, more string
	for _, chunk := range regexp.MustCompile(`q=2,m=(.);(.*?)\x1b\\`).FindAllStringSubmatch(string(img.AppendLoad(nil)), -1) {
		if len(chunk[2]) > 4096 {
			t.Errorf("a chunk of %d bytes", len(chunk[2]))
		}
		more, payload = more+chunk[1], payload+chunk[2]
	}
	sent, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(payload)))
	if err != nil || sent.Bounds().Size() != image.Pt(100, 100) || strings.TrimLeft(more, "1") != "0" || len(more) < 2 {
		t.Errorf("chunks %s: %v", more, err)
	}
}

func TestWhatIsRefused(t *testing.T) {
	file := noise(t, 8, 8)
	for _, support := range []Support{{}, {Protocol: Sixel}} {
		if _, err := Encode(file, support, 9, 9); !errors.Is(err, errUnsupported) {
			t.Errorf("%+v: got %v", support, err)
		}
	}
	for file, want := range map[string]string{
		"not a picture": "unknown format", string(file[:60]): "cannot read", "GIF89a\xff\xff\xff\xff\x00\x00\x00": "65535×65535",
	} {
		if _, err := Encode([]byte(file), Support{Protocol: Kitty}, 9, 9); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
