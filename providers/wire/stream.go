package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"

	sse "github.com/tmaxmax/go-sse"

	"kicode/providers"
)

// ErrNoReply is a Decoder's answer to JSON that is neither a reply nor a failure.
var ErrNoReply = errors.New("no reply in the body")

// read goes by the body's first character, since content types are often wrong.
func read(response *http.Response, watch *watchdog, draft *Draft, decoder Decoder) error {
	body := bufio.NewReader(&lineReader{body: response.Body, watch: watch})
	first := ' '
	for unicode.IsSpace(first) || first == '\uFEFF' {
		var err error
		if first, _, err = body.ReadRune(); err != nil {
			return err
		}
	}
	_ = body.UnreadRune() // cannot fail after ReadRune
	if !strings.ContainsRune("{[<", first) {
		start, _ := body.Peek(min(body.Buffered(), maxReason))
		start = bytes.Clone(start)
		err := readEvents(body, watch, draft, decoder)
		if errors.Is(err, ErrNoReply) {
			if strings.Contains(response.Header.Get("Content-Type"), "event-stream") {
				return io.ErrUnexpectedEOF
			}
			return notTheAPI(start)
		}
		return err
	}
	data, err := readAll(body)
	switch {
	case err != nil:
		return err
	case !json.Valid(data):
		return notTheAPI(data)
	}
	if err = decoder.Whole(data); errors.Is(err, ErrNoReply) {
		if parseComplaint(data).reason != "" {
			return Failure(data)
		}
		return notTheAPI(data)
	}
	draft.Finish = cmp.Or(draft.Finish, providers.Finished)
	return err
}

func readEvents(body io.Reader, watch *watchdog, draft *Draft, decoder Decoder) error {
	ended := ErrNoReply
	// Some servers close without the blank line that completes their last event.
	body = io.MultiReader(body, strings.NewReader("\n\n"))
	for event, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxBody}) {
		if errors.Is(err, bufio.ErrTooLong) {
			return tooLarge()
		}
		if err != nil {
			ended = err
			break
		}
		ended = io.ErrUnexpectedEOF
		data := strings.TrimSpace(event.Data)
		last := data == "[DONE]"
		switch {
		case event.Type == "error":
			return Failure([]byte(data))
		case strings.HasPrefix(data, "{"): // anything else is a keep-alive
			if last, err = decoder.Event([]byte(data)); err != nil {
				return err
			}
			if draft.size > maxBody {
				return tooLarge()
			}
			if draft.Finish != "" {
				watch.finish()
			}
		}
		if last {
			draft.Finish = cmp.Or(draft.Finish, providers.Finished)
			break
		}
	}
	if draft.Finish != "" {
		return nil
	}
	return ended
}

// Failure is the error that an endpoint described inside a successful response.
func Failure(body []byte) error { return classify(0, nil, body, time.Now()) }
