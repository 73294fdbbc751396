package agent

import (
	"slices"

	"kicode/providers"
	"kicode/sessions"
	"kicode/tools"
)

// repeatable are the tools whose output the model can have again by asking.
var repeatable = []string{"read", "grep", "glob", "fetch"}

// dropOldOutput replaces results that can be had again, oldest first, until
// the items fit. Those that the model has not seen yet are spared.
func dropOldOutput(items []*sessions.Item, room int) (kept []*sessions.Item, dropped int) {
	kept = slices.Clone(items)
	size := tokensOf(items...)
	for i, item := range items[:lastRound(items)] {
		if size <= room {
			break
		}
		if item.Kind != sessions.Result || item.Card == nil || !slices.Contains(repeatable, item.Card.Tool) {
			continue
		}
		stub := reworded(item, "[Old output dropped to save room. Call the tool again if you need it.]", nil)
		if saved := tokensOf(item) - tokensOf(stub); saved > 0 {
			kept[i], size, dropped = stub, size-saved, dropped+1
		}
	}
	return kept, dropped
}

// minCut is the fewest bytes that an unseen result is worth cutting to.
const minCut = 400

// cutNewOutput shortens, in place, the results that the model has yet to see,
// when they were made for a larger window and would otherwise never reach it.
func cutNewOutput(ws *tools.Workspace, items []*sessions.Item, room int) (cut int) {
	round := items[lastRound(items):]
	if tokensOf(round...) <= room {
		return 0
	}
	var outputs []int
	for i, item := range round {
		if room -= tokensOf(item); item.Card != nil {
			outputs, room = append(outputs, i), room+len(item.Message.Text)/providers.BytesPerToken
		}
	}
	for _, i := range outputs {
		if m, share := round[i].Message, room*providers.BytesPerToken/len(outputs); share >= minCut && len(m.Text) > share {
			round[i], cut = reworded(round[i], ws.Cap(m.Text, share), m.Media), cut+1
		}
	}
	return cut
}

func reworded(item *sessions.Item, text string, media []providers.Media) *sessions.Item {
	changed, message := *item, *item.Message
	message.Text, message.Media, changed.Message = text, media, &message
	return &changed
}

// latestRequest returns the user's last prompt, unless it is larger than room.
func latestRequest(items []*sessions.Item, room int) *sessions.Item {
	for _, item := range slices.Backward(items) {
		if item.Kind == sessions.Prompt {
			if tokensOf(item) > room {
				break
			}
			return item
		}
	}
	return nil
}

// lastRound is where the part begins that the model has yet to act on: its latest calls, or the latest prompt.
func lastRound(items []*sessions.Item) int {
	for i, item := range slices.Backward(items) {
		if item.Kind == sessions.Reply || item.Kind == sessions.Prompt {
			return i
		}
	}
	return 0
}

// cutPoint returns where the longest tail that fits room begins: at a prompt
// if one will do, else at a reply, and never between a call and its result.
// Failing both, the last round is kept if it fits ceiling, and a prompt always is.
func cutPoint(items []*sessions.Item, room, ceiling int) int {
	size, atPrompt, atReply := 0, -1, -1
	for i, item := range slices.Backward(items) {
		if size += tokensOf(item); size > room {
			break
		}
		switch item.Kind {
		case sessions.Prompt:
			atPrompt = i
		case sessions.Reply:
			atReply = i
		}
	}
	switch last := lastRound(items); {
	case atPrompt >= 0:
		return atPrompt
	case atReply >= 0:
		return atReply
	case len(items) > 0 && (items[last].Kind == sessions.Prompt || tokensOf(items[last:]...) <= ceiling):
		return last
	}
	return len(items)
}
