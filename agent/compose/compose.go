// Package compose runs a model's Starlark script, in which tools are functions.
package compose

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/metrics"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// The bounds of one script.
const (
	maxCalls  = 128
	maxSteps  = 20_000_000
	maxRange  = 1_000_000 // list(range(n)) is one step, and cannot be interrupted
	maxMemory = 256 << 20
	// maxTime counts the script's own work. Its calls have their own limits, and an approval has none.
	maxTime = 20 * time.Second
	tick    = 10 * time.Millisecond
)

const filename = "script"

// Caller runs a tool and returns its result, which starts with "Error:" for a failure.
type Caller func(ctx context.Context, tool string, args json.RawMessage) string

// Run executes a script, and writes what it prints to out. An error names the script's line.
func Run(ctx context.Context, script string, tools []string, out io.Writer, call Caller) error {
	thread := &starlark.Thread{Print: func(_ *starlark.Thread, text string) { _, _ = fmt.Fprintln(out, text) }}
	thread.SetMaxExecutionSteps(maxSteps)

	var calling atomic.Bool
	calls := 0
	names := starlark.StringDict{"json": starjson.Module, "range": starlark.NewBuiltin("range", boundedRange), "sum": starlark.NewBuiltin("sum", sum)}
	for _, tool := range tools {
		name := strings.ReplaceAll(tool, "-", "_")
		names[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			if calls++; calls > maxCalls {
				return nil, fmt.Errorf("a script may make %d calls", maxCalls)
			}
			if len(args) > 0 {
				return nil, fmt.Errorf("%s takes keyword arguments only", name)
			}
			encoded, err := encode(thread, named)
			if err != nil {
				return nil, err
			}
			calling.Store(true)
			defer calling.Store(false)
			return starlark.String(call(ctx, tool, encoded)), ctx.Err()
		})
	}

	watching, stop := context.WithCancel(ctx)
	defer stop()
	go watch(watching, thread, &calling)
	dialect := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true}
	_, err := starlark.ExecFileOptions(dialect, thread, filename, script, names)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range slices.Backward(failure.CallStack) {
			if frame.Pos.Filename() == filename {
				return fmt.Errorf("line %d: %s", frame.Pos.Line, failure.Msg)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%s\nStarlark is like Python without import, try, class, f-strings or generator expressions",
			strings.Replace(err.Error(), filename+":", "line ", 1))
	}
	return nil
}

func encode(thread *starlark.Thread, named []starlark.Tuple) (json.RawMessage, error) {
	args := starlark.NewDict(len(named))
	for _, pair := range named {
		if err := args.SetKey(pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	encoded, err := starlark.Call(thread, starjson.Module.Members["encode"], starlark.Tuple{args}, nil)
	text, _ := starlark.AsString(encoded)
	return json.RawMessage(text), err
}

func boundedRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	numbers, err := starlark.Call(thread, starlark.Universe["range"], args, named)
	if err == nil && starlark.Len(numbers) > maxRange {
		return nil, fmt.Errorf("a range may hold %d numbers", maxRange)
	}
	return numbers, err
}

// sum is the one of Python's built-ins that scripts miss.
func sum(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (total starlark.Value, err error) {
	var terms starlark.Iterable
	total = starlark.MakeInt(0)
	if err := starlark.UnpackArgs("sum", args, named, "iterable", &terms, "start?", &total); err != nil {
		return nil, err
	}
	for term := range starlark.Elements(terms) {
		if total, err = starlark.Binary(syntax.PLUS, total, term); err != nil {
			return nil, err
		}
	}
	return total, nil
}

// watch cancels a script that is stopped, or takes too much time or memory.
func watch(ctx context.Context, thread *starlark.Thread, calling *atomic.Bool) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	ceiling := heap[0].Value.Uint64()*2 + maxMemory
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for spent := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			thread.Cancel("stopped")
			return
		case <-ticker.C:
		}
		if calling.Load() {
			continue
		}
		metrics.Read(heap)
		if spent += tick; spent > maxTime {
			thread.Cancel(fmt.Sprintf("it computed for more than %s", maxTime))
		} else if heap[0].Value.Uint64() > ceiling {
			thread.Cancel("it used too much memory")
		}
	}
}
