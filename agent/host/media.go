package host

import (
	"os"
	"path/filepath"

	"kicode/providers"
)

// MediaData returns the content of an attachment, which a stored item only names.
func (s *Session) MediaData(media providers.Media) ([]byte, error) {
	if media.Data != nil {
		return media.Data, nil
	}
	return os.ReadFile(filepath.Join(s.log.Dir(), filepath.Base(media.Hash)))
}
