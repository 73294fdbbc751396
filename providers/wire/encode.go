package wire

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"kicode/providers"
)

// Body is a request's JSON in pieces, so that cached messages are sent without being copied.
type Body [][]byte

var comma, closeList = []byte(","), []byte("]}")

// NewBody starts an object that has the fields of head and ends with the named list.
func NewBody(head any, list string, items int) Body {
	start := bytes.TrimSuffix(JSON(head), []byte("}"))
	return append(make(Body, 0, 2*items+4), append(start, `,"`+list+`":[`...))
}

// Add appends an item, unless it is empty, to the open list. An item that ends in "[" opens a list of its own.
func (b *Body) Add(item []byte) {
	if len(item) == 0 {
		return
	}
	if last := (*b)[len(*b)-1]; last[len(last)-1] != '[' {
		*b = append(*b, comma)
	}
	*b = append(*b, item)
}

// Close ends the open list and the object around it.
func (b *Body) Close() { *b = append(*b, closeList) }

// sweepEvery is how many requests an encoding outlives its message's last use by, at least.
const sweepEvery = 16

// Cache keeps each message's encoding, so that a request costs no more than
// sending it. The zero value is empty, and it is safe for concurrent use.
type Cache[T any] struct {
	mu       sync.Mutex
	entries  map[*providers.Message]*cached[T]
	requests int
}

type cached[T any] struct {
	value T
	used  int
}

// Encode returns the encodings of messages, calling encode for those it has not seen lately.
func (c *Cache[T]) Encode(messages []*providers.Message, encode func(*providers.Message) T) []T {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[*providers.Message]*cached[T]{}
	}
	c.requests++
	values := make([]T, len(messages))
	for i, message := range messages {
		entry := c.entries[message]
		if entry == nil {
			entry = &cached[T]{value: encode(message)}
			c.entries[message] = entry
		}
		entry.used, values[i] = c.requests, entry.value
	}
	if c.requests%sweepEvery == 0 {
		for message, entry := range c.entries {
			if entry.used <= c.requests-sweepEvery {
				delete(c.entries, message)
			}
		}
	}
	return values
}

var carryOn = &providers.Message{Role: providers.User, Text: "Continue."}

// History returns messages as every API accepts them: with no blank reply, and
// neither starting nor ending with the assistant.
func History(messages []*providers.Message) []*providers.Message {
	kept := make([]*providers.Message, 0, len(messages)+2)
	for _, message := range messages {
		if message.Role == providers.Assistant {
			if len(message.Calls) == 0 && strings.TrimSpace(message.Text) == "" {
				continue
			}
			if len(kept) == 0 {
				kept = append(kept, carryOn)
			}
		}
		kept = append(kept, message)
	}
	if len(kept) == 0 || kept[len(kept)-1].Role == providers.Assistant {
		kept = append(kept, carryOn)
	}
	return kept
}

// Content returns a user or tool message's text, which is never blank, and the
// media that can be sent: images, and audio of the types given. Other media becomes a label in the text.
func (o Options) Content(message *providers.Message, audio ...string) (string, []providers.Media) {
	text := message.Text
	var sent []providers.Media
	for _, media := range message.Media {
		if len(media.Data) > 0 && (isImage(media) && o.takesImage(media) || slices.Contains(audio, media.Type) && !o.Has(NoAudio)) {
			sent = append(sent, media)
			continue
		}
		if text != "" {
			text += "\n"
		}
		text += fmt.Sprintf("[%s (%s) is left out: this model cannot take it]", cmp.Or(media.Name, "attachment"), media.Type)
	}
	switch {
	case strings.TrimSpace(text) != "":
	case len(sent) > 0:
		text = "(attached)"
	default:
		text = "(empty)"
	}
	return text, sent
}

func isImage(media providers.Media) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, media.Type)
}

// ToolMediaIntro opens the user message that carries a tool's media, in formats whose results hold text only.
const ToolMediaIntro = "Attached by the tool call above:"

// Encoded is a message in such a format.
type Encoded struct {
	Message []byte
	Media   []byte // the user message with a tool's media, if it has any
}

// InOrder yields each message with its role. A tool's media waits for the last
// result of its reply, since nothing may come between those.
func InOrder(history []*providers.Message, messages []Encoded) iter.Seq2[providers.Role, []byte] {
	return func(yield func(providers.Role, []byte) bool) {
		first := 0 // of the messages whose media is waiting
		for i, message := range messages {
			if !yield(history[i].Role, message.Message) {
				return
			}
			if i+1 < len(history) && history[i+1].Role == providers.Tool {
				continue
			}
			for ; first <= i; first++ {
				if media := messages[first].Media; media != nil && !yield(providers.User, media) {
					return
				}
			}
		}
	}
}

// DataURL returns media as a data: URL.
func DataURL(media providers.Media) string {
	return "data:" + media.Type + ";base64," + base64.StdEncoding.EncodeToString(media.Data)
}

// Schema returns a tool's schema, or that of a tool without arguments.
func Schema(tool providers.ToolSpec) json.RawMessage {
	if !Present(tool.Schema) {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Schema
}

const maxIdentifier = 64

func identifierRune(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '_'
}

// Name returns a called tool's name as strict APIs accept it, since a model may have invented any.
func Name(name string) string {
	name = cmp.Or(strings.Map(identifierRune, name), "unknown")
	return name[:min(len(name), maxIdentifier)]
}

// SafeID returns a call's id, or a stand-in if a strict API would refuse it.
func SafeID(id string) string {
	if Name(id) == id {
		return id
	}
	return ShortID(id)
}

// ShortID maps a call's id to nine letters and digits, the same ones each time.
func ShortID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:9]
}
