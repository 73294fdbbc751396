package tools

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // a format that read accepts
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"path/filepath"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // a format that read accepts

	"kicode/providers"
	"kicode/sessions/disk"
)

const (
	maxImageFile   = 20 << 20
	maxImagePixels = 50_000_000
	// An image that an endpoint refuses would fail every later request too, so what is sent stays within what all take.
	maxSentSide  = 2000
	maxSentBytes = 3 << 20
)

// imageType returns the MIME type of an image that models accept, whatever the file's name.
func imageType(file io.ReaderAt) string {
	start := make([]byte, 32)
	n, _ := file.ReadAt(start, 0)
	switch kind := http.DetectContentType(start[:n]); kind {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return kind
	}
	return ""
}

func readImage(path, kind string) (Result, error) {
	data, err := disk.Read(path, maxImageFile)
	if err != nil {
		return Result{}, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Result{}, fmt.Errorf("the image is damaged: %w", err)
	}
	about := fmt.Sprintf("%d×%d image", size.Width, size.Height)
	if int64(size.Width)*int64(size.Height) > maxImagePixels {
		return Result{}, fmt.Errorf("a %s is over the limit of %d pixels; make a smaller copy", about, maxImagePixels)
	}
	media := providers.Media{Type: kind, Name: filepath.Base(path), Data: data}
	text := fmt.Sprintf("%s is a %s", media.Name, about)
	if max(size.Width, size.Height) > maxSentSide || len(data) > maxSentBytes {
		media.Type, media.Data, err = shrink(data, kind)
		text += fmt.Sprintf(", reduced to at most %d pixels a side", maxSentSide)
	} else if kind != "image/webp" { // whose decoder also refuses animations
		_, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return Result{}, fmt.Errorf("the image is damaged: %w", err)
	}
	return Result{Text: text + ".", Media: []providers.Media{media}, Outcome: about}, nil
}

// shrink prefers PNG, which keeps the text of a screenshot sharp.
func shrink(data []byte, kind string) (string, []byte, error) {
	source, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return "", nil, err
	}
	size := source.Bounds().Size()
	size = size.Mul(maxSentSide).Div(max(size.X, size.Y, maxSentSide))
	scaled := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.Draw(scaled, scaled.Rect, image.White, image.Point{}, draw.Src)
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, source, source.Bounds(), draw.Over, nil)
	var out bytes.Buffer
	if kind != "image/jpeg" && png.Encode(&out, scaled) == nil && out.Len() <= maxSentBytes {
		return "image/png", out.Bytes(), nil
	}
	out.Reset()
	err = jpeg.Encode(&out, scaled, nil)
	return "image/jpeg", out.Bytes(), err
}
