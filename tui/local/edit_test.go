//go:build unix

package local

import (
	"os"
	"testing"
)

func TestEditUsesAPrivateFileAndRemovesIt(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("EDITOR", "false")
	t.Setenv("VISUAL", `f() { ls -l "$1" | cut -c1-10 >> "$1"; }; f`)
	edited, err := Edit("mode ", temporary)
	must(t, err)
	equal(t, edited, "mode -rw-------")

	t.Setenv("VISUAL", "")
	_, err = Edit("draft", temporary)
	fails(t, err, "false failed (exit status 1), so the prompt is as it was")
	left, _ := os.ReadDir(temporary)
	equal(t, len(left), 0)
}

func TestTheEditorEndsWithUs(t *testing.T) {
	t.Setenv("VISUAL", `kill $PPID; exec sleep 60 #`)
	_, err := Edit("draft", t.TempDir())
	fails(t, err, "terminated")
}
