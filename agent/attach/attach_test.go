package attach

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"kicode/tools/verify"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func TestTypeComesFromContent(t *testing.T) {
	for start, want := range map[string]string{
		pngStart: "image/png", "\xff\xd8\xff\xe0": "image/jpeg", "GIF89a": "image/gif", "RIFF1234WEBPVP8": "image/webp",
		"RIFF1234WAVEfmt": "audio/wav", "ID3\x04\x00": "audio/mpeg", "\xff\xfb\x90": "audio/mpeg",
		"BMW cars": "", "ID3 tags": "", "\xff\xfeh\x00i\x00": "", "%PDF-1.4": "",
	} {
		verify.Equal(t, mediaType([]byte(start+"            ")), want)
	}
}

func TestLoadConvertsBitmapsAndKeepsToTheLimits(t *testing.T) {
	var drawn bytes.Buffer
	verify.OK(t, bmp.Encode(&drawn, image.NewRGBA(image.Rect(0, 0, 3, 2))))
	vast := slices.Concat(drawn.Bytes()[:18], []byte("\xff\xff\x00\x00\xff\xff\x00\x00"), drawn.Bytes()[26:])
	dir := verify.Folder(t, map[string]string{"a.bmp": drawn.String(), "vast.bmp": string(vast), "text.png": "only words, really", "full": pngStart, "over": pngStart})
	verify.OK(t, os.Truncate(filepath.Join(dir, "full"), maxEach))
	verify.OK(t, os.Truncate(filepath.Join(dir, "over"), maxEach+1))

	media, err := Load([]string{filepath.Join(dir, "a.bmp")})
	verify.OK(t, err)
	size, err := png.DecodeConfig(bytes.NewReader(media[0].Data))
	verify.Equal(t, []any{media[0].Type, media[0].Name, size.Width, err}, []any{"image/png", "a.png", 3, nil})

	for names, want := range map[string]string{
		"vast.bmp": "too many pixels", "text.png": "text.png is not a PNG", "over": "limit of 10 MiB", "gone": "cannot attach gone",
		"full full a.bmp": "more than 20 MiB", strings.Repeat("a.bmp ", 9): "8 attachments, not 9",
	} {
		var paths []string
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(dir, name))
		}
		_, err := Load(paths)
		verify.Fails(t, err, want)
	}
}

func hide(s string) string { return strings.ReplaceAll(s, "sk-key", "[key]") }

func TestMentions(t *testing.T) {
	dir := verify.Folder(t, map[string]string{
		"a.go": "\ufeffone\r\nsk-key\r\nthree", "my notes.txt": "\xff\xfe\xe9\x00", "src/b#1": "b", "src/in/c": "", "tool": "\x00\x01", "shot.png": pngStart,
		"long": strings.Repeat("123456789\n", 7000),
	})
	const whole = "\n\n<file path=\"a.go\">\none\n[key]\nthree\n</file>"
	for text, added := range map[string]string{
		"@a.go": whole, "see (@a.go), @./a.go and @a.go's end?": whole, "看@a.go，好": whole,
		"me@a.go @missing @ @. @/ @\"":  "",
		"@a.go#2-3.":                    "\n\n<file path=\"a.go\" lines=\"2-3\">\n[key]\nthree\n</file>",
		`@"my notes.txt"#L1,`:           "\n\n<file path=\"my notes.txt\" lines=\"1-1\">\né\n</file>",
		Mention("my notes.txt") + " ok": "\n\n<file path=\"my notes.txt\">\né\n</file>",
		Mention("src/b#1"):              "\n\n<file path=\"src/b#1\">\nb\n</file>",
		"@src/":                         "\n\n<folder path=\"src/\">\nb#1\nin/\n</folder>",
		"@tool":                         "\n\n<file path=\"tool\">\n[Not included: 2 bytes that are not text]\n</file>",
	} {
		expanded, media, err := Mentions(text, dir, hide)
		verify.Equal(t, []any{expanded, len(media), err}, []any{text + added, 0, nil})
	}
	expanded, media, err := Mentions("@shot.png!", dir, hide)
	verify.Equal(t, []any{expanded, media[0].Type, err}, []any{"@shot.png!", "image/png", nil})
	expanded, _, _ = Mentions("@long", dir, hide)
	verify.Equal(t, strings.HasSuffix(expanded, "9\n[Cut short; use read with offset 6554 for the rest]\n</file>"), true)
	expanded, _, _ = Mentions("@long @long#1-7000 @long#2-7000 @long#3-7000 @long#4-7000 @long#5-7000", dir, hide)
	verify.Equal(t, len(expanded) < maxExcerpts+1024, true)
	_, _, err = Mentions("@a.go#9", dir, hide)
	verify.Fails(t, err, "@a.go: it ends at line 3")
}

func TestMentionedLinkMustNotHideWhereItLeads(t *testing.T) {
	outside := filepath.Join(verify.Folder(t, map[string]string{"diary": "private"}), "diary")
	dir := verify.Folder(t, map[string]string{".env": "private"})
	for name, target := range map[string]string{"notes": outside, "readme": ".env"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
		_, _, err := Mentions("@"+name, dir, hide)
		verify.Fails(t, err, "is a link to")
		expanded, _, err := Mentions(Mention(target), dir, hide)
		verify.Equal(t, []any{strings.Contains(expanded, "\nprivate\n"), err}, []any{true, nil})
	}
}
