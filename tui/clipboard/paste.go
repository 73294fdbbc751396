package clipboard

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"kicode/agent/attach"
	"kicode/providers"
	"kicode/tui/desktop"
)

// errEmpty means that the clipboard was read and held nothing usable.
var errEmpty = errors.New("the clipboard has no text or image")

const maxText = 16 << 20

// content is what a clipboard holds. Text comes first, because spreadsheets
// and word processors offer a picture of their text as well.
type content struct{ text, image []byte }

type reader func(context.Context) (content, error)

// Paste returns the clipboard's text, or else its image. The error is for the user to read.
func Paste(ctx context.Context) (text string, image *providers.Media, err error) {
	return pasteOn(ctx, desktop.Here())
}

func pasteOn(ctx context.Context, d desktop.Desktop) (string, *providers.Media, error) {
	if d.Remote {
		return "", nil, errors.New("your clipboard cannot be read over SSH; use the terminal's own paste")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var failure error
	for _, way := range []struct {
		possible bool
		read     reader
	}{
		{d.Mac, readMac}, {d.Windows, readWindows},
		{d.Wayland, typed([]string{"wl-paste", "--list-types"}, "wl-paste", "--no-newline", "--type")},
		{d.X11, typed([]string{"xclip", "-selection", "clipboard", "-out", "-target", "TARGETS"}, "xclip", "-selection", "clipboard", "-out", "-target")},
		{d.X11, plain("xsel", "--clipboard", "--output")},
		// With a desktop, tmux's buffer would be some older copy.
		{d == desktop.Desktop{} && os.Getenv("TMUX") != "", plain("tmux", "save-buffer", "-")},
	} {
		if !way.possible {
			continue
		}
		held, err := way.read(ctx)
		if err == nil {
			return held.decode()
		}
		if failure == nil && !errors.Is(err, exec.ErrNotFound) {
			failure = fmt.Errorf("cannot read the clipboard: %w", err)
		}
	}
	if failure == nil {
		failure = errors.New("no program here can read the clipboard; install wl-clipboard or xclip, or use the terminal's own paste")
	}
	return "", nil, failure
}

func (c content) decode() (string, *providers.Media, error) {
	switch {
	case len(c.text) > maxText:
		return "", nil, fmt.Errorf("the clipboard holds more than %d MiB of text; save it to a file and name that", maxText>>20)
	case len(c.text) > 0:
		text := strings.ReplaceAll(strings.ToValidUTF8(string(c.text), "\ufffd"), "\r\n", "\n")
		return strings.TrimSuffix(text, "\n"), nil, nil
	case len(c.image) == 0:
		return "", nil, errEmpty
	}
	image, err := attach.Decode("clipboard", c.image)
	if err != nil {
		return "", nil, err
	}
	return "", &image, nil
}

func plain(argv ...string) reader {
	return func(ctx context.Context) (content, error) {
		text, err := desktop.Output(ctx, argv...)
		return content{text: text}, err
	}
}

// typed reads a clipboard that lists its formats. Asked for one that it does not list, xclip may answer with another.
func typed(list []string, get ...string) reader {
	return func(ctx context.Context) (held content, err error) {
		listed, err := desktop.Output(ctx, list...)
		if err != nil {
			// Both programs fail when nothing has been copied.
			for _, empty := range []string{"Nothing is copied", "No selection", "not available", "no owner"} {
				if strings.Contains(err.Error(), empty) {
					return held, nil
				}
			}
			return held, err
		}
		offered := strings.Fields(string(listed))
		first := func(formats ...string) ([]byte, error) {
			for _, format := range formats {
				if slices.Contains(offered, format) {
					return desktop.Output(ctx, append(slices.Clip(get), format)...)
				}
			}
			return nil, nil
		}
		held.text, err = first("text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING", "text/uri-list")
		if len(held.text) == 0 && err == nil {
			held.image, err = first("image/png", "image/jpeg", "image/webp", "image/gif", "image/bmp")
		}
		return held, err
	}
}

func readMac(ctx context.Context) (content, error) {
	held, err := plain("pbpaste")(ctx)
	if err != nil || len(held.text) > 0 {
		return held, err
	}
	// This fails when there is no picture, and otherwise prints «data PNGf89504E…».
	printed, _ := desktop.Output(ctx, "osascript", "-e", "the clipboard as «class PNGf»")
	_, digits, _ := bytes.Cut(printed, []byte("PNGf"))
	held.image, err = hex.AppendDecode(nil, bytes.TrimRight(digits, "»\r\n"))
	return held, errors.Join(err, ctx.Err())
}

func readWindows(ctx context.Context) (content, error) {
	// One run serves every format, since each start is slow. Copied files come as quoted paths, like a drop.
	data, err := desktop.Evaluate(ctx, `$c = [Windows.Forms.Clipboard]; $q = [string][char]34; `+
		`if ($c::ContainsText()) { $result = $c::GetText() } `+
		`elseif ($c::ContainsImage()) { $m = New-Object IO.MemoryStream; $c::GetImage().Save($m, [Drawing.Imaging.ImageFormat]::Png); $result = $m.ToArray() } `+
		`elseif ($c::ContainsFileDropList()) { $result = ($c::GetFileDropList() | ForEach-Object { $q + $_ + $q }) -join ' ' }`)
	if bytes.HasPrefix(data, []byte("\x89PNG")) {
		return content{image: data}, err
	}
	return content{text: data}, err
}
