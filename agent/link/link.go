// Package link carries ACP's JSON-RPC messages, one a line, for either side.
//
// The SDK's own connection hangs up on a line over 10 MiB (one photograph) or a
// burst of 1,024 updates, and cannot put an update after a reply.
package link

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
)

// maxLine has room for the longest prompt with all its attachments.
const maxLine = 64 << 20

// MethodCancelRequest withdraws a request, from either side.
const MethodCancelRequest = "$/cancel_request"

// Code is a JSON-RPC error code.
type Code int

// The codes that kicode sends.
const (
	ParseError     Code = -32700
	InvalidRequest Code = -32600
	UnknownMethod  Code = -32601
	InvalidParams  Code = -32602
	Failed         Code = -32603
	NotFound       Code = -32002
)

// Error is a refusal, as it crosses the link.
type Error struct {
	Code    Code            `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Error includes Data, where many agents put the real reason.
func (e *Error) Error() string {
	if len(e.Data) == 0 || string(e.Data) == "null" {
		return e.Message
	}
	return fmt.Sprintf("%s: %.500s", e.Message, e.Data)
}

// Errorf makes an Error with this code.
func (c Code) Errorf(format string, values ...any) error {
	return &Error{Code: c, Message: fmt.Sprintf(format, values...)}
}

// ErrClosed is the answer to a call once the peer has gone.
var ErrClosed = errors.New("the connection closed")

type message[T any] struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  T               `json:"params,omitempty"`
	Result  T               `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

type (
	incoming = message[json.RawMessage]
	outgoing = message[any]
)

// Link is one end of a connection. It is safe for concurrent use, and each message is written before its method returns.
type Link struct {
	closed chan struct{}
	close  func()

	writing sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	calls   int
	waiting map[string]chan incoming
}

// New returns a Link that writes to out. Read gives it its input.
func New(out io.Writer) *Link {
	l := &Link{closed: make(chan struct{}), out: json.NewEncoder(out), waiting: map[string]chan incoming{}}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

// Closed is closed once the input has ended or a write has failed.
func (l *Link) Closed() <-chan struct{} { return l.closed }

func (l *Link) write(m outgoing) {
	l.writing.Lock()
	defer l.writing.Unlock()
	m.Version = "2.0"
	if l.out.Encode(m) != nil {
		l.close()
	}
}

// Notify sends a message that has no reply.
func (l *Link) Notify(method string, params any) { l.write(outgoing{Method: method, Params: params}) }

// Call sends a request, and returns the function that waits for its result. Giving up on that withdraws the request.
func (l *Link) Call(method string, params any) (wait func(ctx context.Context, result any) error) {
	reply := make(chan incoming, 1)
	l.mu.Lock()
	l.calls++
	id := json.RawMessage(strconv.Itoa(l.calls))
	l.waiting[string(id)] = reply
	l.mu.Unlock()
	l.write(outgoing{ID: id, Method: method, Params: params})

	return func(ctx context.Context, result any) error {
		var m incoming
		select {
		case m = <-reply:
		case <-l.closed:
			if len(reply) == 0 {
				return ErrClosed
			}
			m = <-reply
		case <-ctx.Done():
			l.take(id)
			l.Notify(MethodCancelRequest, map[string]json.RawMessage{"requestId": id})
			return ctx.Err()
		}
		if m.Error != nil {
			return m.Error
		}
		return json.Unmarshal(m.Result, result)
	}
}

func (l *Link) take(id json.RawMessage) chan incoming {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.waiting, string(id))
	return l.waiting[string(id)]
}

// Read passes on the peer's requests and notifications, in order, until in ends. A line that is no message goes to garbled.
func (l *Link) Read(in io.Reader, handle func(*Request), garbled func(line []byte, why error)) {
	defer l.close()
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := readLine(lines)
		if len(line) > maxLine {
			garbled(line, InvalidRequest.Errorf("a message is over the limit of %d MiB; attach less", maxLine>>20))
		} else if why := l.route(bytes.Trim(line, "\ufeff \t\r\n"), handle); why != nil {
			garbled(line, why)
		}
		if err != nil {
			return
		}
	}
}

// readLine reads a whole line, and keeps little more of it than maxLine.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		if piece, err = r.ReadSlice('\n'); len(line) <= maxLine {
			line = append(line, piece...)
		}
	}
	return line, err
}

func (l *Link) route(line []byte, handle func(*Request)) error {
	if len(line) == 0 {
		return nil
	}
	var m incoming
	err := json.Unmarshal(line, &m)
	switch _, malformed := errors.AsType[*json.SyntaxError](err); {
	case malformed:
		return ParseError.Errorf("a line is not JSON: %v", err)
	case err != nil || m.Method == "" && m.ID == nil:
		return InvalidRequest.Errorf("each line must be one JSON-RPC object")
	case m.Method != "":
		handle(&Request{Method: m.Method, link: l, id: m.ID, params: m.Params})
	default:
		if reply := l.take(m.ID); reply != nil {
			reply <- m
		}
	}
	return nil
}

// Complain answers a line whose request could not be read.
func (l *Link) Complain(why error) { (&Request{link: l, id: json.RawMessage("null")}).Refuse(why) }

// Request is a request or a notification from the peer. Answers to a notification go nowhere.
type Request struct {
	Method string

	link       *Link
	id, params json.RawMessage
}

// Has reports whether the request has an id.
func (r *Request) Has(id json.RawMessage) bool { return bytes.Equal(r.id, id) }

// Decode reads the parameters.
func (r *Request) Decode(params any) error {
	if r.params == nil {
		return nil
	}
	if err := json.Unmarshal(r.params, params); err != nil {
		return InvalidParams.Errorf("the parameters of %s cannot be read: %v", r.Method, err)
	}
	return nil
}

// Reply answers with a result.
func (r *Request) Reply(result any) {
	if r.id != nil {
		r.link.write(outgoing{ID: r.id, Result: result})
	}
}

// Refuse answers with an error. Its code is Failed unless it is an *Error.
func (r *Request) Refuse(err error) {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		refusal = &Error{Code: Failed, Message: err.Error()}
	}
	if r.id != nil {
		r.link.write(outgoing{ID: r.id, Error: refusal})
	}
}

// Version is the version of ACP that kicode speaks.
const Version = sdk.ProtocolVersion(1)

// Name is what kicode calls itself in the handshake.
const Name = "kicode"
