package host

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"kicode/sessions/disk"
)

// Export writes the conversation to kicode-<id>.md in the session's folder, and returns the path.
// If that would replace anything but an earlier export that it extends, the name gets a number.
func (s *Session) Export() (string, error) {
	document, err := s.Markdown()
	if err != nil {
		return "", err
	}
	if document == "" {
		return "", errors.New("there is nothing to export yet")
	}
	data, stem := []byte(document), filepath.Join(s.Status().Dir, "kicode-"+s.ID())
	for n, path := 2, stem+".md"; ; n, path = n+1, fmt.Sprintf("%s-%d.md", stem, n) {
		info, err := os.Lstat(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if err != nil || info.Mode().IsRegular() && begins(data, path) {
			return path, disk.Replace(path, data, 0o600)
		}
	}
}

// begins reports whether data starts with all that a file holds.
func begins(data []byte, path string) bool {
	old, err := disk.Read(path, int64(len(data)))
	return err == nil && bytes.HasPrefix(data, old)
}
