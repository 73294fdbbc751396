//go:build unix

package local

import (
	"os"
	"testing"

	"kicode/tools/verify"
)

func TestEditUsesAPrivateFileAndRemovesIt(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("EDITOR", "false")
	t.Setenv("VISUAL", `f() { ls -l "$1" | cut -c1-10 >> "$1"; }; f`)
	edited, err := Edit("mode ", temporary)
	verify.OK(t, err)
	verify.Equal(t, edited, "mode -rw-------")

	t.Setenv("VISUAL", "")
	_, err = Edit("draft", temporary)
	verify.Fails(t, err, "false failed (exit status 1), so the prompt is as it was")
	left, _ := os.ReadDir(temporary)
	verify.Equal(t, len(left), 0)
}

func TestTheEditorEndsWithUs(t *testing.T) {
	t.Setenv("VISUAL", `kill $PPID; exec sleep 60 #`)
	_, err := Edit("draft", t.TempDir())
	verify.Fails(t, err, "terminated")
}
