package agent

import (
	"os"
	"path/filepath"

	"kicode/providers"
	"kicode/sessions"
)

// PromptOf returns a stored request as it was sent, with those of its attachments that are still there.
func (a *Agent) PromptOf(item *sessions.Item) Prompt {
	prompt := Prompt{Text: item.Message.Text, Shown: item.Shown}
	for _, media := range item.Message.Media {
		var err error
		if media.Data, err = a.MediaData(media); err == nil {
			prompt.Media = append(prompt.Media, media)
		}
	}
	return prompt
}

// MediaData returns the content of an attachment, which a stored item only names.
func (a *Agent) MediaData(media providers.Media) ([]byte, error) {
	if media.Data != nil {
		return media.Data, nil
	}
	return os.ReadFile(filepath.Join(a.Log.Dir(), filepath.Base(media.Hash)))
}
