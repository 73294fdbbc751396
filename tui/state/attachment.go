package state

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kicode/agent"
	"kicode/agent/attach"
	"kicode/providers"
	"kicode/tools/plural"
	"kicode/tui/editor"
	"kicode/tui/layout"
	"kicode/tui/local"
)

// attachment is the payload of a placeholder for a picture or a sound.
type attachment struct {
	path  string // empty if the bytes are all there is
	media providers.Media
}

var labelPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(?:Image|Audio) #\d+\]`) })

// attachments lists those of a draft, each once.
func attachments(draft editor.Draft) (all []*attachment) {
	for _, p := range draft.Placeholders() {
		if a, ok := p.Payload.(*attachment); ok && !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	return all
}

// asShown spells a placeholder for the user: a paste in full, an attachment by its label.
func asShown(p editor.Placeholder) string {
	if p.Payload != nil {
		return p.Label
	}
	return p.Text
}

// asSent spells a placeholder for the model, whose tools may want the file.
func asSent(p editor.Placeholder) string {
	if a, ok := p.Payload.(*attachment); ok && a.path != "" {
		return p.Label + "(" + local.Link(a.path) + ")"
	}
	return asShown(p)
}

// promptOf is the words of a draft. Its files are read by withFiles, off the key path.
func promptOf(draft editor.Draft) agent.Prompt {
	prompt := agent.Prompt{Text: draft.Spelt(asSent)}
	if len(attachments(draft)) > 0 {
		prompt.Shown = draft.Spelt(asShown)
	}
	return prompt
}

// withFiles adds to a prompt what its draft attaches and mentions, as the files are now.
func withFiles(env Env, prompt agent.Prompt, draft editor.Draft) (agent.Prompt, error) {
	for _, a := range attachments(draft) {
		media, err := []providers.Media{a.media}, error(nil)
		if a.path != "" {
			if media, err = attach.Load([]string{a.path}); err != nil {
				return prompt, err
			}
		}
		prompt.Media = slices.Concat(prompt.Media, media)
	}
	// An @ inside a folded paste is somebody else's word.
	typed := draft.Spelt(func(editor.Placeholder) string { return " " })
	expanded, media, err := attach.Mentions(typed, env.Session.Status().Dir, env.Host.Keys().Redact)
	if err != nil {
		return prompt, err
	}
	if excerpts := expanded[len(typed):]; excerpts != "" {
		prompt.Shown, prompt.Text = cmp.Or(prompt.Shown, prompt.Text), prompt.Text+excerpts
	}
	prompt.Media = slices.Concat(prompt.Media, media)
	return prompt, attach.Check(prompt.Media)
}

// attach puts placeholders at the caret for some media, which came from the paths if there are any.
// Past the limits it says so, and reports that it placed none.
func (s *State) attach(tab *Tab, paths []string, media []providers.Media) bool {
	all := slices.Clone(media)
	for _, a := range attachments(tab.Draft.Draft()) {
		all = append(all, a.media)
	}
	if err := attach.Check(all); err != nil {
		tab.Warn(err.Error())
		return false
	}
	for i, m := range media {
		a := &attachment{media: m}
		if paths != nil {
			a.path = paths[i]
		}
		if i > 0 {
			tab.Draft.Insert(" ")
		}
		tab.place(a)
	}
	if len(media) == 1 {
		s.Say("attached " + media[0].Name)
	} else {
		s.Say("attached " + plural.Count(len(media), "file"))
	}
	return true
}

// place gives an attachment a number after all those in the draft.
func (t *Tab) place(a *attachment) {
	kind, number := "Audio", 1
	if layout.IsImage(a.media) {
		kind = "Image"
	}
	for _, label := range labelPattern().FindAllString(t.Draft.Text(), -1) {
		var taken int
		_, _ = fmt.Sscanf(label[len("[Image #"):], "%d", &taken) // a number too long to read is in nobody's way
		number = max(number, taken+1)
	}
	t.Draft.Place(a.placeholder(fmt.Sprintf("[%s #%d]", kind, number)))
}

func (a *attachment) placeholder(label string) editor.Placeholder {
	p := editor.Placeholder{Label: label, Text: label, Payload: a}
	if a.path != "" {
		p.Text = `@"` + a.path + `"` // so that a prompt recalled from the history attaches it again
	}
	return p
}

// insertPrompt puts a prompt at the caret, with its attachments, and with some pastes folded again.
func (t *Tab) insertPrompt(prompt agent.Prompt, pastes []editor.Placeholder) {
	words := cmp.Or(prompt.Shown, prompt.Text)
	if prompt.Shown == "" && len(prompt.Media) == 0 && len(pastes) == 0 {
		t.Draft.Paste(words)
		return
	}
	// The media of placeholders come first, in the order of their labels.
	var placed []editor.Placeholder
	left := prompt.Media
	for _, label := range labelPattern().FindAllString(words, -1) {
		if len(left) > 0 && !slices.ContainsFunc(placed, func(p editor.Placeholder) bool { return p.Label == label }) {
			placed, left = append(placed, (&attachment{media: left[0]}).placeholder(label)), left[1:]
		}
	}
	t.Draft.InsertDraft(editor.Weave(words, append(pastes, placed...), asShown))
	for _, media := range left {
		if mentioned := media.Name != "" && strings.Contains(words, "@") && strings.Contains(words, media.Name); !mentioned {
			t.Draft.Insert(" ")
			t.place(&attachment{media: media})
		}
	}
}
