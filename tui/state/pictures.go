package state

import (
	"slices"

	"kicode/tui/layout"
	"kicode/tui/picture"
)

// preparePictures has the pictures of the requests in view encoded, once for each size.
func (s *State) preparePictures() {
	if s.Terminal.Pictures.Protocol == picture.None || s.Display.TranscriptImages == "off" {
		return
	}
	box := layout.BoxIn(s.Drawn.Transcript, s.Terminal.Pictures)
	for _, row := range s.Drawn.Window.Rows {
		if e := row.Entry; e != nil && e.Box != box && slices.ContainsFunc(e.Media(), layout.IsImage) {
			e.Box = box
			s.Do(Task{s.Tab().Key, encodePictures(e, box)})
		}
	}
}

func encodePictures(entry *layout.Entry, box layout.PictureBox) WorkFunc {
	attached := entry.Media()
	return func(env Env) Then {
		var images []*picture.Image
		for _, media := range attached {
			if !layout.IsImage(media) || env.Context.Err() != nil {
				continue
			}
			// The label stands for a picture that cannot be read or shown.
			if data, err := env.Session.MediaData(media); err == nil {
				if image, err := picture.Encode(data, box.Support, box.Cols, box.Rows); err == nil {
					images = append(images, image)
				}
			}
		}
		return func(*State) {
			if entry.Box == box {
				entry.Pictures = images
			}
		}
	}
}
