//go:build unix

package local

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"kicode/tools/verify"
	"kicode/tui/desktop"
)

// standIns makes shell scripts the only programs on PATH.
func standIns(t *testing.T, scripts map[string]string) {
	for name := range scripts {
		scripts[name] = "#!/bin/sh\n" + scripts[name]
	}
	t.Setenv("PATH", verify.Folder(t, scripts))
}

func TestDropped(t *testing.T) {
	dir := verify.Folder(t, map[string]string{"a.png": pngStart, "it's (1).png": pngStart, "notes.txt": "only some words"})
	verify.OK(t, syscall.Mkfifo(filepath.Join(dir, "pipe.png"), 0o600))
	standIns(t, map[string]string{"wslpath": `case "$2" in 'C:\My Files\a.png'|C:/a.png) echo '` + dir + `/a.png';; *) exit 1;; esac`})
	a, quoted := dir+"/a.png", dir+"/it's (1).png"
	for paste, want := range map[string][]string{
		"a.png ": {a}, `D/it\'s\ \(1\).png D/a.png`: {quoted, a}, `'D/it'\''s (1).png' `: {quoted}, `"D/it's (1).png"`: {quoted},
		"D/it's (1).png\r\nD/a.png\r\n": {quoted, a}, "file://D/it%27s%20(1).png\nfile://localhostD/a.png": {quoted, a},
		`"C:\My Files\a.png"`: {a}, `& 'C:\My Files\a.png'`: {a}, "file:///C:/a.png": {a},
		"": nil, "look at a.png": nil, "a.png notes.txt": nil, "'a.png": nil, "pipe.png": nil, "D/": nil, "*.png": nil, "https://x.testD/a.png": nil,
	} {
		paths, ok := droppedOn(desktop.Desktop{WSL: true}, strings.ReplaceAll(paste, "D/", dir+"/"), dir)
		verify.Equal(t, []any{paste, paths, ok}, []any{paste, want, want != nil})
	}
}

func TestPick(t *testing.T) {
	x11, mac := desktop.Desktop{X11: true}, desktop.Desktop{Mac: true}
	for _, test := range []struct {
		on      desktop.Desktop
		scripts map[string]string
		paths   string
		err     error
	}{
		{x11, map[string]string{"zenity": `printf '/a b.png\n/c.wav\n'`}, "/a b.png|/c.wav", nil},
		{x11, map[string]string{"zenity": "exit 1", "kdialog": "echo /not-reached"}, "", nil},
		{x11, map[string]string{"zenity": "echo cannot open display >&2; exit 1", "kdialog": `echo "$6/k.png"`}, "/dir/k.png", nil},
		{x11, nil, "", ErrNoDialog},
		{desktop.Desktop{Remote: true}, map[string]string{"zenity": "echo /not-reached"}, "", ErrNoDialog},
		{mac, map[string]string{"osascript": `echo "$3/m.png"; echo`}, "/dir/m.png", nil},
		{mac, map[string]string{"osascript": "echo 'User canceled. (-128)' >&2; exit 1"}, "", nil},
		{desktop.Desktop{Windows: true, WSL: true}, map[string]string{
			"powershell.exe": "echo " + desktop.Encode("é.png"), "wslpath": `echo "/mnt/$2"`}, "/mnt/é.png", nil},
	} {
		standIns(t, test.scripts)
		paths, err := pickOn(t.Context(), test.on, "/dir")
		verify.Equal(t, []any{strings.Join(paths, "|"), err}, []any{test.paths, test.err})
	}
}
