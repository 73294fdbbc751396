// Package fatal keeps a small record of each error that ended a turn or the program.
// A record holds only fields of our own choosing, and never a message, a prompt
// or an address, so that it can be attached to a bug report as it is.
package fatal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"kicode/providers"
	"kicode/sessions/disk"
)

const (
	version = 1
	// keep is how many records one folder holds.
	keep         = 50
	maxFrames    = 40
	maxRequestID = 128
	// NoSession is the folder for what belongs to no recorded session.
	NoSession = "unrecorded"
)

type record struct {
	Version   int       `json:"version"`
	At        time.Time `json:"at"`
	Kicode    string    `json:"kicode"`
	Platform  string    `json:"platform"`
	Session   string    `json:"session"`
	Class     string    `json:"class"`
	Status    int       `json:"status,omitempty"`
	RequestID string    `json:"requestId,omitempty"`
	Errno     string    `json:"errno,omitempty"`
	Stack     []string  `json:"stack,omitempty"`
}

// Panic is a bug of kicode's that was caught.
type Panic struct {
	value string
	stack []string
}

func (p *Panic) Error() string { return "kicode hit a bug (" + p.value + "); please report it" }

// Catch turns a panic into an error. It has to be deferred.
func Catch(err *error) {
	value := recover()
	if value == nil {
		return
	}
	caught := &Panic{value: fmt.Sprintf("%.200v", value)}
	callers := make([]uintptr, maxFrames)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		caught.stack = append(caught.stack, fmt.Sprintf("%s %s:%d", frame.Function, filepath.Base(frame.File), frame.Line))
	}
	*err = caught
}

// Record stores err under home, and returns it with the record's path. If that fails, it returns err alone.
func Record(home, session, kicode string, err error) error {
	r := describe(err)
	r.Version, r.At, r.Kicode, r.Session = version, time.Now().UTC(), kicode, session
	r.Platform = runtime.GOOS + "/" + runtime.GOARCH
	dir := filepath.Join(home, "errors", session)
	path := filepath.Join(dir, r.At.Format("20060102-150405.000000")+".json")
	data, failed := json.MarshalIndent(r, "", "  ")
	if failed != nil || disk.Replace(path, append(data, '\n'), disk.PrivateFile) != nil {
		return err
	}
	// Tidying is a courtesy, and is tried again with the next record.
	entries, _ := os.ReadDir(dir)
	for _, old := range entries[:max(len(entries)-keep, 0)] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
	return fmt.Errorf("%w (record: %s)", err, path)
}

func describe(err error) record {
	r := record{Class: "turn"}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		r.Class, r.Errno = "system", errno.Error()
	}
	if caught, ok := errors.AsType[*Panic](err); ok {
		r.Class, r.Stack = "panic", caught.stack
	}
	if refusal, ok := errors.AsType[*providers.Error](err); ok {
		r.Class, r.Status = string(refusal.Kind), refusal.Status
		id := cmp.Or(refusal.Header.Get("X-Request-Id"), refusal.Header.Get("Request-Id"))
		if len(id) <= maxRequestID && !strings.HasPrefix(id, "sk-") && !strings.ContainsFunc(id, notInID) {
			r.RequestID = id
		}
	}
	return r
}

func notInID(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
}
