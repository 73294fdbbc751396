package acp

import (
	"context"
	"io"
	"time"
)

// lastWords is how long a client has to read what is left, once it is time to stop.
const lastWords = 3 * time.Second

// outlet is the client's end of the output. Unlike the pipe behind it, it can
// be given up on, so a client that has stopped reading cannot keep kicode alive.
type outlet struct {
	*io.PipeWriter
	// over ends when all has been written, a write has failed, or the client has been given up on.
	over context.Context
	end  context.CancelFunc
}

func newOutlet(out io.Writer) *outlet {
	reader, writer := io.Pipe()
	o := &outlet{PipeWriter: writer}
	o.over, o.end = context.WithCancel(context.Background())
	context.AfterFunc(o.over, func() { _ = reader.Close() })
	go func() {
		defer o.end()
		_, _ = io.Copy(out, reader) // a failure means that the client has gone
	}()
	return o
}

// limit gives up on the client a little after ctx has ended or closed is closed.
func (o *outlet) limit(ctx context.Context, closed <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-closed:
	case <-o.over.Done():
	}
	select {
	case <-time.After(lastWords):
		o.end()
	case <-o.over.Done():
	}
}

// flush returns once nothing more will be written.
func (o *outlet) flush() {
	_ = o.Close()
	<-o.over.Done()
}
