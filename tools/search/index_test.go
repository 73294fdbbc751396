package search

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTrackedFilesAreShownWhateverTheIgnoreRules(t *testing.T) {
	long := "build/" + strings.Repeat("n", 150)
	for _, form := range []struct{ hash, version string }{{"sha1", "3"}, {"sha1", "4"}, {"sha256", "3"}} {
		root := tree(t, map[string]string{
			".gitignore": "*.log\nbuild*\n", "a.log": "", "src/kept.log": "", "src/meant.log": "", "src/noise.log": "", long: "",
			"build/.gitignore": "!made", "build/made": "", "build/sub/kept": "", "build/sub/made": "", "build2/made": "",
		})
		for _, line := range []string{"init -q --object-format=" + form.hash, "add -f src/kept.log build/sub/kept " + long,
			"add -fN src/meant.log", "update-index --index-version " + form.version} {
			if err := exec.Command("git", append([]string{"-C", root}, strings.Fields(line)...)...).Run(); err != nil {
				t.Skip("git:", err)
			}
		}
		wantFiles(t, root, ".gitignore", long, "build/sub/kept", "src/kept.log", "src/meant.log")
		wantFiles(t, filepath.Join(root, "src"), "kept.log", "meant.log")

		file := filepath.Join(root, ".git", "index")
		whole, _ := os.ReadFile(file)
		for size := len(whole); size >= 0; size-- {
			if err := os.Truncate(file, int64(size)); err != nil {
				t.Fatal(err)
			}
			if paths := readIndex(file, 20); len(paths) > 4 {
				t.Fatalf("an index cut at %d gave %q", size, paths)
			}
		}
	}
}
