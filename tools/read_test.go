package tools

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"strings"
	"testing"
)

func TestReadPagesWithinItsLimit(t *testing.T) {
	f := newFixture(t)
	f.put("f", strings.Repeat("a line\n", 3000))
	f.gives("read", arguments{"path": "f", "offset": 2998, "limit": 2}, "2998\ta line\n2999\ta line\n[Showing 2998-2999 of 3000 lines. For more, use offset=3000.]")
	f.gives("read", arguments{"path": "f", "offset": 3000}, "3000\ta line")
	f.says("read", arguments{"path": "f"}, "offset=2001")
	f.says("read", arguments{"path": "f", "offset": 3001}, "past the end; it has 3000 lines")
	f.runtime.Limit = 1000
	f.says("read", arguments{"path": "f"}, "60\ta line\n[Showing 1-60 of 3000 lines. For more, use offset=61.]")
}

func TestReadStopsEarlyInAFileTooLargeToEdit(t *testing.T) {
	f := newFixture(t)
	f.must(os.Truncate(f.put("f", strings.Repeat("line\n", 20_000)), 2*maxEditable))
	f.gives("read", arguments{"path": "f", "limit": 1}, "1\tline\n[Showing 1-1 of a very large file. For more, use offset=2.]")
	f.says("edit", replacing("a", "b"), "limit for changes is 64 MiB")
}

func TestReadShowsFilesAsTheyAreSaved(t *testing.T) {
	f := newFixture(t)
	for content, want := range map[string]string{
		"\ufeffé\r\nb":                   "1\té\n2\tb",
		"\xff\xfe\xe9\x00\r\x00\n\x00":   "1\té",
		"":                               "[It is empty.]",
		"\xe9\n":                         "1\t\ufffd\n[The file is not UTF-8: \ufffd stands for bytes that an edit must leave alone.]",
		"a\x00":                          "Error: f: it is a binary file (2 bytes), not text or an image; examine it with a command",
		strings.Repeat("é", 1e5) + "\nb": "1\t" + strings.Repeat("é", 2000) + "… [cut: the line has 195 KiB; read it with limit=1 for more]\n2\tb",
	} {
		f.put("f", content)
		f.gives("read", arguments{"path": "f"}, want)
	}
}

func TestNoCutLeavesPartOfAKey(t *testing.T) {
	f := newFixture(t)
	for pad := range len(fixtureKey) {
		keys := strings.Repeat(fixtureKey, 2000)
		f.put("f", strings.Repeat("x", pad)+keys+" oak "+keys)
		for _, got := range []string{
			f.call("read", arguments{"path": "f"}), f.call("read", arguments{"path": "f", "limit": 1}),
			f.call("grep", arguments{"pattern": "oak"}), f.ws.Cap(keys, 1000+pad),
		} {
			if strings.Contains(got, fixtureKey[:4]) || strings.Contains(got, fixtureKey[len(fixtureKey)-5:]+"[") {
				t.Fatalf("part of the key is in %.300q", got)
			}
		}
	}
}

func TestReadFindsOrSuggestsTheNameThatWasMeant(t *testing.T) {
	f := newFixture(t)
	f.put("cafe\u0301/re\u0301sume\u0301.txt", "career")
	f.put("src/server.go", "")
	f.gives("read_file", arguments{"file_path": "café/résumé.txt"}, "1\tcareer")
	f.gives("read", arguments{"path": "src/sever.go"}, "Error: src/sever.go does not exist. Did you mean src/server.go?")
	f.gives("read", arguments{"path": "lib/server.go"}, "Error: lib/server.go does not exist. Did you mean src/server.go?")
}

func TestImagesAreSentAtASizeThatEndpointsTake(t *testing.T) {
	f := newFixture(t)
	for width, want := range map[int]string{30: "30x20", 4000: "2000x10"} {
		var file bytes.Buffer
		f.must(png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 20))))
		f.put("shot", file.String())
		result, err := f.run("read", arguments{"path": "shot"})
		f.must(err)
		size, err := png.DecodeConfig(bytes.NewReader(result.Media[0].Data))
		if got := fmt.Sprintf("%dx%d", size.Width, size.Height); err != nil || got != want || result.Media[0].Type != "image/png" {
			t.Errorf("width %d was sent as %s, %v", width, got, err)
		}
	}
}

func TestAnImageThatWasCutShortIsNotSent(t *testing.T) {
	f, picture := newFixture(t), image.NewGray(image.Rect(0, 0, 64, 64))
	for i := range picture.Pix {
		picture.Pix[i] = byte(i * i / 7)
	}
	var asPNG, asJPEG, asGIF bytes.Buffer
	f.must(png.Encode(&asPNG, picture))
	f.must(jpeg.Encode(&asJPEG, picture, nil))
	f.must(gif.Encode(&asGIF, picture, nil))
	for _, file := range []string{asPNG.String(), asJPEG.String(), asGIF.String()} {
		f.put("shot", file)
		f.says("read", arguments{"path": "shot"}, "64×64 image")
		f.put("shot", file[:len(file)*3/4])
		f.says("read", arguments{"path": "shot"}, "the image is damaged")
	}
}
