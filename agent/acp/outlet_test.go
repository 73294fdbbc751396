package acp

import (
	"bytes"
	"context"
	"io"
	"testing"
	"testing/synctest"

	"kicode/agent/link"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
)

func TestAClientThatHasStoppedReadingIsGivenUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deaf, out := io.Pipe()
		defer deaf.Close()
		o := newOutlet(out)
		ctx, stop := context.WithCancel(t.Context())
		go o.limit(ctx, nil)
		stop()
		if _, err := o.Write(make([]byte, 1<<20)); err == nil {
			t.Error("a write that nobody read succeeded")
		}
		o.flush()
	})
}

func TestAllThatWasWrittenArrives(t *testing.T) {
	var out bytes.Buffer
	o := newOutlet(&out)
	_, _ = o.Write(make([]byte, 1<<20))
	o.flush()
	verify.Equal(t, out.Len(), 1<<20)
}

func TestWithdrawingAPromptStopsItsTurn(t *testing.T) {
	e := begin(t, script.Hang("thinking"))
	params := words("go")
	params["sessionId"] = e.session
	id := e.send("session/prompt", params)
	e.await("thinking")
	e.write(object{"method": link.MethodCancelRequest, "params": object{"requestId": id}})
	contains(t, e.reply(id), "cancelled")
}
