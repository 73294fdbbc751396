// Package attach turns files into parts of a prompt: media, and @ mentions.
// It reads the disk, so its calls belong off the key path.
package attach

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/bmp"

	"kicode/providers"
	"kicode/sessions/disk"
)

// The limits for one prompt.
const (
	maxFiles = 8
	maxEach  = 10 << 20
	maxTotal = 20 << 20
	// A BMP is limited by its pixels, since it is the PNG that is sent.
	maxPixels = 24 << 20
	maxBitmap = 4*maxPixels + 4096
)

const bitmap = "image/bmp"

// mediaType names a supported format from a file's first bytes, or returns "".
func mediaType(data []byte) string {
	if len(data) < 12 {
		return ""
	}
	// Text can start with "BM" or "ID3" too, and an MP3 need not.
	switch kind := http.DetectContentType(data); {
	case kind == bitmap && !slices.Contains(data[:12], 0):
		return ""
	case kind == "audio/wave":
		return "audio/wav"
	case kind == "audio/mpeg" && data[3] < ' ', data[0] == 0xff && data[1]&0xe6 == 0xe2:
		return "audio/mpeg"
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", bitmap}, kind):
		return kind
	}
	return ""
}

// TypeOf returns the MIME type of a file that can be attached, or "". Only a regular file is opened, since a pipe would block.
func TypeOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 32))
	return mediaType(start)
}

// Load reads files as the attachments of one prompt.
func Load(paths []string) ([]providers.Media, error) {
	if len(paths) > maxFiles {
		return nil, tooMany(len(paths))
	}
	var all []providers.Media
	for _, path := range paths {
		name, limit := filepath.Base(path), int64(maxEach)
		if TypeOf(path) == bitmap {
			limit = maxBitmap
		}
		if info, err := os.Stat(path); err == nil && info.Size() > limit {
			return nil, tooLarge(name, info.Size())
		}
		data, err := disk.Read(path, limit)
		if err != nil {
			return nil, fmt.Errorf("cannot attach %s: %w", name, err)
		}
		media, err := Decode(name, data)
		if err != nil {
			return nil, err
		}
		all = append(all, media)
		if err := Check(all); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Decode makes an attachment of a file's content. A BMP, which endpoints refuse, becomes a PNG.
func Decode(name string, data []byte) (providers.Media, error) {
	media := providers.Media{Type: mediaType(data), Name: name, Data: data}
	switch media.Type {
	case "":
		return providers.Media{}, fmt.Errorf("%s is not a PNG, JPEG, GIF, WebP, BMP, WAV or MP3 file; mention other files with @", name)
	case bitmap:
		var err error
		if media.Data, err = toPNG(data); err != nil {
			return providers.Media{}, fmt.Errorf("cannot convert %s (%w); save it as PNG", name, err)
		}
		media.Type, media.Name = "image/png", strings.TrimSuffix(name, filepath.Ext(name))+".png"
	}
	return media, Check([]providers.Media{media})
}

func toPNG(data []byte) ([]byte, error) {
	size, err := bmp.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if int64(size.Width)*int64(size.Height) > maxPixels {
		return nil, fmt.Errorf("%d by %d is too many pixels", size.Width, size.Height)
	}
	picture, err := bmp.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	return out.Bytes(), err
}

// Check holds the attachments of one prompt to the limits.
func Check(media []providers.Media) error {
	if len(media) > maxFiles {
		return tooMany(len(media))
	}
	total := 0
	for _, m := range media {
		if len(m.Data) > maxEach {
			return tooLarge(m.Name, int64(len(m.Data)))
		}
		total += len(m.Data)
	}
	if total > maxTotal {
		return fmt.Errorf("the attachments come to more than %d MiB; send some of them separately", maxTotal>>20)
	}
	return nil
}

func tooMany(n int) error {
	return fmt.Errorf("a prompt takes %d attachments, not %d; send some of them separately", maxFiles, n)
}

func tooLarge(name string, size int64) error {
	return fmt.Errorf("%s is %.1f MiB, over the limit of %d MiB for an attachment; make it smaller", name, float64(size)/(1<<20), maxEach>>20)
}
