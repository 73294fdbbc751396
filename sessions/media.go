package sessions

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"kicode/providers"
	"kicode/sessions/disk"
)

const maxMedia = 256 << 20

// withMedia returns a copy of item whose message has other media, since a shared item is never changed.
func withMedia(item *Item, media []providers.Media) *Item {
	clone, message := *item, *item.Message
	clone.Message, message.Media = &message, media
	return &clone
}

// storeMedia saves an item's media beside the log, and returns the item as it is to be written.
func (l *Log) storeMedia(item *Item) (*Item, error) {
	if item.Message == nil || len(item.Message.Media) == 0 || l.ephemeral || l.readOnly {
		return item, nil
	}
	media := slices.Clone(item.Message.Media)
	for i, m := range media {
		if m.Data == nil {
			continue
		}
		sum := sha256.Sum256(m.Data)
		media[i].Hash = hex.EncodeToString(sum[:])
		path := filepath.Join(l.dir, media[i].Hash)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := disk.Replace(path, m.Data, disk.PrivateFile); err != nil {
			return nil, fmt.Errorf("cannot save the attachment: %w", err)
		}
	}
	return withMedia(item, media), nil
}

// loadMedia returns item with its media read. Words stand in for a file that is gone.
func (l *Log) loadMedia(item *Item) *Item {
	if item.Message == nil || len(item.Message.Media) == 0 || l.ephemeral {
		return item
	}
	loaded := withMedia(item, nil)
	for _, m := range item.Message.Media {
		var err error
		if m.Data, err = disk.Read(filepath.Join(l.dir, filepath.Base(m.Hash)), maxMedia); err != nil {
			loaded.Message.Text += fmt.Sprintf("\n[the attachment %q (%s) is no longer on disk]", m.Name, m.Type)
			continue
		}
		loaded.Message.Media = append(loaded.Message.Media, m)
	}
	return loaded
}
