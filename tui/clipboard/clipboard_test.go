//go:build unix

package clipboard

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/tui/desktop"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

type scripts map[string]string

// install makes shell scripts the only programs on PATH. They may write to $LOG, which it returns.
func (s scripts) install(t *testing.T) string {
	dir := t.TempDir()
	for name, script := range s {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	t.Setenv("LOG", filepath.Join(dir, "log"))
	t.Setenv("TMUX", s["tmux"])
	return os.Getenv("LOG")
}

var (
	x11     = desktop.Desktop{X11: true}
	wayland = desktop.Desktop{Wayland: true, X11: true}
	mac     = desktop.Desktop{Mac: true}
	windows = desktop.Desktop{Windows: true}
	remote  = desktop.Desktop{Remote: true}
)

func TestCopyClaimsNoMoreThanItDid(t *testing.T) {
	const record = `read -r text; echo "${0##*/} $1 $text" >> "$LOG"`
	for _, test := range []struct {
		on           desktop.Desktop
		programs     scripts
		log, message string
	}{
		{wayland, scripts{"wl-copy": record, "xclip": record}, "wl-copy --type é\x1b\n", "Copied to the clipboard"},
		{wayland, scripts{"wl-copy": "exit 1", "xsel": record}, "xsel --clipboard é\x1b\n", "Copied to the clipboard"},
		{mac, scripts{"pbcopy": record, "tmux": record}, "tmux load-buffer é\x1b\npbcopy  é\x1b\n", "Copied to the clipboard"},
		{windows, scripts{"powershell.exe": record}, "powershell.exe -NoProfile w6kb\n", "Copied to the clipboard"},
		{x11, scripts{"xclip": "exit 1"}, "", "Sent to the terminal"},
		{remote, scripts{"xclip": record}, "", "Sent to the terminal"},
		{remote, scripts{"tmux": `[ "$2" = -w ] && exit 1; ` + record}, "tmux load-buffer é\x1b\n", "Copied to tmux's buffer"},
	} {
		path := test.programs.install(t)
		outcome := copyOn(t.Context(), test.on, "é\x1b")
		log, _ := os.ReadFile(path)
		if string(log) != test.log || !strings.HasPrefix(outcome.Message, test.message) || string(outcome.Sequence) != "\x1b]52;c;w6kb\a" {
			t.Errorf("%+v logged %q and gave %q", test, log, outcome)
		}
	}
	scripts{}.install(t)
	if outcome := copyOn(t.Context(), remote, strings.Repeat("a", maxSequence+1)); outcome.Sequence != nil || !strings.HasPrefix(outcome.Message, "Not copied") {
		t.Errorf("a long text gave %q", outcome.Message)
	}
}

func TestPaste(t *testing.T) {
	const picture = `printf '\211PNG\r\n\032\n\000\000\000\rIHDR'`
	offering := func(formats string) string {
		return `case "$*" in *--list-types|*TARGETS) echo ` + formats + `;; *image/png) ` + picture + `;; *) printf 'a\r\nb\n';; esac`
	}
	for _, test := range []struct {
		on       desktop.Desktop
		programs scripts
		want     string
	}{
		{wayland, scripts{"wl-paste": offering("text/html image/png")}, "image/png " + pngStart},
		{wayland, scripts{"xclip": offering("image/png UTF8_STRING")}, "text a\nb"},
		{wayland, scripts{"wl-paste": "echo Nothing is copied >&2; exit 1"}, errEmpty.Error()},
		{x11, scripts{"xclip": offering("application/pdf")}, errEmpty.Error()},
		{x11, scripts{"xclip": "echo no display >&2; exit 1"}, "cannot read the clipboard: xclip: exit status 1 no display"},
		{x11, scripts{"xsel": "echo é"}, "text é"},
		{x11, scripts{"tmux": "echo old"}, "no program here"},
		{desktop.Desktop{}, scripts{"tmux": "echo kept"}, "text kept"},
		{mac, scripts{"pbpaste": `echo "$LC_ALL"`}, "text en_US.UTF-8"},
		{mac, scripts{"pbpaste": "", "osascript": "echo «data PNGf" + hex.EncodeToString([]byte(pngStart)) + "»"}, "image/png " + pngStart},
		{mac, scripts{"pbpaste": "", "osascript": "exit 1"}, errEmpty.Error()},
		{windows, scripts{"powershell.exe": "echo " + desktop.Encode("日本\r\n")}, "text 日本"},
		{windows, scripts{"powershell.exe": "echo " + desktop.Encode(pngStart)}, "image/png " + pngStart},
		{remote, scripts{"xsel": "echo far"}, "your clipboard cannot be read over SSH"},
	} {
		test.programs.install(t)
		text, image, err := pasteOn(t.Context(), test.on)
		got := "text " + text
		if err != nil {
			got = err.Error()
		} else if image != nil {
			got = image.Type + " " + string(image.Data)
		}
		if got != test.want && (err == nil || !strings.HasPrefix(got, test.want)) {
			t.Errorf("%+v gave %q", test, got)
		}
	}
}

func TestNoLocalProgramIsUsedOverSSH(t *testing.T) {
	scripts{"xclip": "", "pbcopy": ""}.install(t)
	t.Setenv("DISPLAY", ":0")
	t.Setenv("SSH_CONNECTION", "set")
	if outcome := Copy(t.Context(), "a"); !strings.HasPrefix(outcome.Message, "Sent to the terminal") {
		t.Errorf("Copy says %q", outcome.Message)
	}
	if _, _, err := Paste(t.Context()); err == nil {
		t.Error("Paste read the remote machine's clipboard")
	}
}
