package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/sessions"
)

const summaryPrompt = `Write a checkpoint of this coding session, so that an engineer who has not seen it can carry on.
Use these headings: Goal; Standing instructions (every rule or preference of the user's that still holds, in their words); ` +
	`Done; In progress; Files in play (paths, and what matters in each); Findings (decisions, errors, commands that work); Next.
Fold in any earlier checkpoint, preferring newer facts. Keep names and paths exact. Do not continue the work. Use at most %d words.`

// summarise makes the message that stands in for old. What must not depend on
// the model's care is added by us: the user's own words, the files and the checklist.
// The prompt asked is not quoted, since it stays in the conversation.
func (a *Agent) summarise(ctx context.Context, old []*sessions.Item, asked *sessions.Item, allowance int) (*providers.Message, error) {
	written, err := a.askForSummary(ctx, old, allowance)
	if err != nil {
		return nil, err
	}
	bytes := allowance * providers.BytesPerToken
	intro := "This checkpoint replaces the earlier conversation. Carry on from it."
	if slices.Contains(old, asked) {
		intro += " The user's latest request is repeated after it: do not redo what is done."
	}
	parts := []string{intro, clip(written, bytes)}
	section := func(heading, body string) {
		if body != "" {
			parts = append(parts, heading+body)
		}
	}
	section(filesHeading, strings.Join(filesInPlay(old), "\n"))
	var todos []string
	for _, todo := range a.Status().Todos {
		todos = append(todos, fmt.Sprintf("- [%s] %s", todo.Status, todo.Text))
	}
	section("## Your checklist\n", strings.Join(todos, "\n"))
	section(wordsHeading, usersWords(old, asked, bytes/3))
	return userMessage(a.redact(strings.Join(parts, "\n\n"))), nil
}

const maxSummaryTries = 3

// askForSummary asks again when the stream breaks, and with less of old when that does not fit.
func (a *Agent) askForSummary(ctx context.Context, old []*sessions.Item, allowance int) (string, error) {
	model := a.setup.Load().Model
	// Half of the window is left for the answer and for error in the estimate.
	room := int(float64(model.Window()*providers.BytesPerToken) / 2 / a.ledger.ratio())
	for tries := 1; ; tries++ {
		story := transcript(old, room)
		request := providers.Request{
			System:       fmt.Sprintf(summaryPrompt, min(allowance/3, 1500)),
			Messages:     []*providers.Message{userMessage(story + "\n\nNow write the checkpoint.")},
			Conversation: a.Log.ID(),
		}
		reply, err := model.Stream(ctx, request, a.relay)
		a.charge(request, reply)
		switch written := strings.TrimSpace(reply.Message.Text); {
		case overflowOf(err) != nil && tries < maxSummaryTries && len(story) > minResult:
			room = len(story) / overflowStep
		case err != nil:
			return "", err
		case reply.Finish == providers.Broken && tries < maxSummaryTries:
		case reply.Finish == providers.Broken:
			return "", errors.New("the stream broke")
		case written == "":
			return "", errors.New("the model's summary was empty")
		default:
			return written, nil
		}
	}
}

// The sections of a checkpoint that the next one carries forward.
const (
	filesHeading = "## Files changed or read\n"
	wordsHeading = "## The user's own words, oldest first\n"
)

// carried returns what follows a heading in the checkpoint that items start with, if they do.
func carried(items []*sessions.Item, heading string) string {
	if len(items) == 0 || items[0].Kind != sessions.Summary {
		return ""
	}
	_, rest, _ := strings.CutLast(items[0].Message.Text, heading)
	return rest
}

// usersWords quotes the user's messages in about limit bytes. The first and the latest are the last to go.
func usersWords(items []*sessions.Item, except *sessions.Item, limit int) string {
	quotes := []string{carried(items, wordsHeading)}
	for _, item := range items {
		if item != except && (item.Kind == sessions.Prompt || item.Kind == sessions.Steer) {
			quotes = append(quotes, "> "+clip(item.Message.Text, limit/2))
		}
	}
	words := strings.TrimSpace(strings.Join(quotes, "\n"))
	if len(words) <= limit {
		return words
	}
	return strings.ToValidUTF8(words[:limit/2]+"\n[…]\n"+words[len(words)-limit/2:], "")
}

// filesInPlay lists the files that were changed, those that were read, and those of the checkpoint before.
func filesInPlay(items []*sessions.Item) []string {
	const limit = 30
	var files []string
	add := func(file string) {
		if file != "" && len(files) < limit && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, wanted := range [][]string{{"edit", "write"}, {"read"}} {
		for _, item := range slices.Backward(items) {
			if card := item.Card; card != nil && !card.Failed && slices.Contains(wanted, card.Tool) {
				add(card.Title)
			}
		}
	}
	earlier, _, _ := strings.Cut(carried(items, filesHeading), "\n\n")
	for file := range strings.SplitSeq(earlier, "\n") {
		add(file)
	}
	return files
}

// transcript writes items as text of at most room bytes. Tool output gives way first, and the user's words last.
func transcript(items []*sessions.Item, room int) string {
	for each := 8000; ; each /= 2 {
		var out strings.Builder
		for _, item := range items {
			if !sent(item) {
				continue
			}
			m, limit := item.Message, each
			switch item.Kind {
			case sessions.Summary:
				limit = room / 3
			case sessions.Prompt, sessions.Steer:
				limit = 4 * each
			case sessions.Result, sessions.Report:
				limit = each / 4
			}
			fmt.Fprintf(&out, "[%s] %s\n", m.Role, clip(m.Text, limit))
			for _, media := range m.Media {
				fmt.Fprintf(&out, "(attached: %s %s)\n", media.Type, media.Name)
			}
			for _, call := range m.Calls {
				fmt.Fprintf(&out, "(calls %s %s)\n", call.Name, clip(string(call.Args), max(each/8, 120)))
			}
		}
		if out.Len() <= room || each < 200 {
			return clip(out.String(), room)
		}
	}
}
