package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/sessions"
)

// Items returns the session's items of some kinds, or of all that the user sees, oldest first.
func (s *Session) Items(kinds ...sessions.Kind) ([]*sessions.Item, error) {
	unwanted := func(item *sessions.Item) bool { return len(kinds) > 0 && !slices.Contains(kinds, item.Kind) }
	var pages [][]*sessions.Item
	for before := int64(0); ; {
		page, more, err := s.Page(before, 500)
		if err != nil {
			return nil, err
		}
		if pages = append(pages, slices.DeleteFunc(slices.Clone(page), unwanted)); !more || len(page) == 0 {
			slices.Reverse(pages)
			return slices.Concat(pages...), nil
		}
		before = page[0].Seq
	}
}

// Markdown returns the whole conversation as a document. It is empty if nothing has been said.
func (s *Session) Markdown() (string, error) {
	items, err := s.Items()
	if err != nil {
		return "", err
	}
	var blocks []string
	speaker := ""
	for _, item := range items {
		who, block := describe(item)
		if block = strings.TrimRight(block, " \r\n"); block == "" {
			continue
		}
		if who != "" && (who != speaker || who == user) {
			speaker, blocks = who, append(blocks, "## "+who)
		}
		blocks = append(blocks, block)
	}
	if len(blocks) == 0 {
		return "", nil
	}
	title := "# " + cmp.Or(s.Status().Title, "Session "+s.ID())
	return s.host.keys.Redact(title + "\n\n" + strings.Join(blocks, "\n\n") + "\n"), nil
}

const user, assistant = "User", "Assistant"

// describe returns an item as Markdown, and who said it.
func describe(item *sessions.Item) (who, block string) {
	message := cmp.Or(item.Message, &providers.Message{})
	words := cmp.Or(item.Shown, message.Text)
	switch item.Kind {
	case sessions.Prompt, sessions.Steer:
		parts := []string{words}
		for _, media := range message.Media {
			parts = append(parts, fmt.Sprintf("*Attached: %s (%s)*", cmp.Or(media.Name, "a file"), media.Type))
		}
		return user, strings.Join(parts, "\n\n")
	case sessions.Reply:
		return assistant, message.Text
	case sessions.Result, sessions.Report:
		card := cmp.Or(item.Card, &sessions.Card{Tool: "tool"})
		block = "**" + card.Tool + "** " + strings.Join(strings.Fields(card.Title), " ")
		if card.Outcome != "" {
			block += " (" + card.Outcome + ")"
		}
		if card.Diff != "" {
			block += "\n\n" + Fenced("diff", card.Diff)
		} else if words != "" {
			block += "\n\n" + Fenced("text", words)
		}
		if item.Kind == sessions.Result {
			who = assistant
		}
		return who, block
	case sessions.Summary:
		return "", "*" + cmp.Or(item.Shown, "context compacted") + "*"
	case sessions.Note:
		return "", "*" + words + "*"
	}
	return "", ""
}

// Fenced returns a code block whose fence is longer than any run of backticks in it.
func Fenced(language, code string) string {
	longest, run := 2, 0
	for _, c := range []byte(code) {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(code, "\n") + "\n" + fence
}
