package uitest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kicode/agent/config"
	"kicode/tui/screen"
)

var update = flag.Bool("update", false, "rewrite the golden frames, and delete those that no scene draws")

// Scene is a way to bring the UI to one layout.
type Scene struct {
	Name   string
	Config func(*config.Config)
	Play   func(*UI)
}

// At returns the UI at a size, with the scene played.
func (s Scene) At(t testing.TB, width, height int) *UI {
	ui := New(t, width, height, func(c *config.Config) {
		if s.Config != nil {
			s.Config(c)
		}
	})
	if s.Play != nil {
		s.Play(ui)
	}
	return ui
}

// Golden compares scenes, at a cramped, a usual and a large size and at any
// others given, with the files in a folder. The folder is theirs alone: a file
// in it that no scene draws fails the test. The -update flag rewrites it.
func Golden(t *testing.T, dir string, scenes []Scene, sizes ...[2]int) {
	stale := map[string]bool{}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.txt")) // the pattern is valid
	for _, path := range paths {
		stale[path] = true
	}
	for _, scene := range scenes {
		for _, size := range append([][2]int{{40, 12}, {80, 24}, {160, 48}}, sizes...) {
			name := fmt.Sprintf("%s-%dx%d", scene.Name, size[0], size[1])
			path := filepath.Join(dir, name+".txt")
			delete(stale, path)
			t.Run(name, func(t *testing.T) { GoldenFile(t, path, scene.At(t, size[0], size[1]).Styled()) })
		}
	}
	for path := range stale {
		if !*update {
			t.Errorf("no scene draws %s; -update deletes it", path)
		} else if err := os.Remove(path); err != nil {
			t.Error(err)
		}
	}
}

// GoldenFile compares text with one file, which the -update flag rewrites.
func GoldenFile(t *testing.T, path, got string) {
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got {
		t.Errorf("differs from %s (%v); -update accepts it\ngot:\n%s\nwant:\n%s", path, err, got, want)
	}
}

// Styled returns the last frame as plain text, and then again with its styles.
func (ui *UI) Styled() string {
	return ui.Screen() + strings.Repeat("=", ui.Width) + "\n" + screen.Describe(ui.frame, ui.Width)
}
