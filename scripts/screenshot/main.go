// Command screenshot plays a scripted session through the real UI, and saves
// its last frame as docs/screenshot.png. Run it from the repository's root.
package main

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
)

const path = "docs/screenshot.png"

func main() {
	if err := save(); err != nil {
		fmt.Fprintln(os.Stderr, "screenshot:", err)
		os.Exit(1)
	}
}

func save() error {
	picture, err := photograph(play(), columns)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}
