package disk

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestTextFollowsTheByteOrderMark(t *testing.T) {
	for _, saved := range []string{"é", "\xef\xbb\xbfé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		if got := Text([]byte(saved)); got != "é" {
			t.Errorf("Text(%q) = %q", saved, got)
		}
	}
}

func TestReadRefusesFoldersAndLargeFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := Replace(path, []byte("12345"), PrivateFile); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path, 4); err == nil || !strings.Contains(err.Error(), "limit of 4") {
		t.Errorf("a large file gave %v", err)
	}
	if _, err := Read(filepath.Dir(path), 4); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("a folder gave %v", err)
	}
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "count")
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() {
			if err := Update(path, func(old []byte) ([]byte, error) { return append(old, 'x'), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if data, _ := os.ReadFile(path); len(data) != 10 {
		t.Errorf("kept %d of 10 updates", len(data))
	}
}
