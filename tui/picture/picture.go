// Package picture turns an image file into what a terminal draws inline.
package picture

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	_ "image/gif"  // registers the decoder, which reads the first frame
	_ "image/jpeg" // registers the decoder
	"image/png"
	"slices"

	"github.com/mattn/go-sixel"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the decoder
)

// Protocol is a terminal's way of drawing pictures.
type Protocol uint8

// The protocols.
const (
	None Protocol = iota
	Kitty
	ITerm2
	Sixel
)

// Support is what a terminal said about pictures.
type Support struct {
	Protocol              Protocol
	CellWidth, CellHeight int // in pixels; 0 if unknown
}

const (
	maxPixels  = 40_000_000
	kittyChunk = 4096
	sixelBand  = 6 // sixels are drawn in bands of this many rows of pixels
)

// errUnsupported means that the terminal is not known to draw pictures.
var errUnsupported = errors.New("this terminal does not show pictures")

// Image is a picture ready to draw in a box of cells. It never changes.
type Image struct {
	Cols, Rows int

	protocol Protocol
	id       uint32
	data     []byte
}

// Encode scales the first frame of a PNG, JPEG, GIF or WebP file down to at
// most cols by rows cells. It is slow: keep it off the path of keys. On any
// error, show a label instead.
func Encode(file []byte, support Support, cols, rows int) (*Image, error) {
	cellW, cellH := support.CellWidth, support.CellHeight
	unmeasured := cellW <= 0 || cellH <= 0
	if support.Protocol == None || support.Protocol == Sixel && unmeasured {
		return nil, errUnsupported
	}
	if unmeasured {
		cellW, cellH = 10, 20 // the other protocols fit the picture to its cells
	}
	source, err := decode(file)
	if err != nil {
		return nil, err
	}
	boxW, boxH := max(cols, 1)*cellW, max(rows, 1)*cellH
	if support.Protocol == Sixel {
		boxH -= boxH % sixelBand
	}
	size := source.Bounds().Size()
	scale := min(1, float64(boxW)/float64(size.X), float64(boxH)/float64(size.Y))
	w, h := max(1, int(float64(size.X)*scale)), max(1, int(float64(size.Y)*scale))
	img := &Image{Cols: ceil(w, cellW), Rows: ceil(h, cellH), protocol: support.Protocol}
	// A canvas of whole cells keeps the terminal from stretching the picture.
	canvas := image.Rect(0, 0, img.Cols*cellW, img.Rows*cellH)
	if support.Protocol == Sixel {
		canvas, img.Rows = image.Rect(0, 0, w, h), ceil(ceil(h, sixelBand)*sixelBand, cellH)
	}
	scaled := image.NewRGBA(canvas)
	draw.BiLinear.Scale(scaled, image.Rect(0, 0, w, h), source, source.Bounds(), draw.Src, nil)
	if err := img.encode(scaled); err != nil {
		return nil, fmt.Errorf("cannot encode the picture: %w", err)
	}
	return img, nil
}

func ceil(n, unit int) int { return (n + unit - 1) / unit }

func decode(file []byte) (image.Image, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("cannot read the picture: %w", err)
	}
	if pixels := int64(config.Width) * int64(config.Height); pixels <= 0 || pixels > maxPixels {
		return nil, fmt.Errorf("cannot show a picture of %d×%d pixels: the limit is %d megapixels",
			config.Width, config.Height, maxPixels/1_000_000)
	}
	img, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("cannot read the picture: %w", err)
	}
	if img.Bounds().Empty() {
		return nil, errors.New("cannot read the picture: its first frame is empty")
	}
	return img, nil
}

func (img *Image) encode(scaled image.Image) error {
	var out bytes.Buffer
	if img.protocol == Sixel {
		encoder := sixel.NewEncoder(&out)
		encoder.Transparent = true
		err := encoder.Encode(scaled)
		img.data = out.Bytes()
		return err
	}
	if err := png.Encode(&out, scaled); err != nil {
		return err
	}
	payload := base64.StdEncoding.AppendEncode(nil, out.Bytes())
	if img.protocol == ITerm2 {
		img.data = fmt.Appendf(nil, "\x1b]1337;File=inline=1;size=%d;width=%d;height=%d;doNotMoveCursor=1:%s\a",
			out.Len(), img.Cols, img.Rows, payload)
		return nil
	}
	img.id = max(1, crc32.ChecksumIEEE(payload))
	header, left := fmt.Sprintf("a=t,f=100,i=%d,", img.id), len(payload)
	for chunk := range slices.Chunk(payload, kittyChunk) {
		left -= len(chunk)
		img.data = fmt.Appendf(img.data, "\x1b_G%sq=2,m=%d;%s\x1b\\", header, min(left, 1), chunk)
		header = ""
	}
	return nil
}

// Stored returns the id under which the terminal keeps the image apart from
// the text, or 0 if the image lives in its cells and goes when they are erased.
func (img *Image) Stored() uint32 { return img.id }

// AppendLoad appends what hands a stored image to the terminal.
func (img *Image) AppendLoad(out []byte) []byte { return append(out, img.data...) }

// AppendDraw appends what draws the image at the cursor.
func (img *Image) AppendDraw(out []byte) []byte {
	if img.id == 0 {
		return append(out, img.data...)
	}
	return fmt.Appendf(out, "\x1b_Ga=p,i=%d,c=%d,r=%d,C=1,q=2\x1b\\", img.id, img.Cols, img.Rows)
}

// AppendRemove appends what takes a stored image off the screen, and out of
// the terminal's memory unless keep is set.
func (img *Image) AppendRemove(out []byte, keep bool) []byte {
	what := 'I'
	if keep {
		what = 'i'
	}
	return fmt.Appendf(out, "\x1b_Ga=d,d=%c,i=%d,q=2\x1b\\", what, img.id)
}
