package terminal

import (
	"errors"
	"os"
	"time"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/sys/windows"
)

var windowChanged os.Signal = resizeSignal{}

func notifyOfChanges(chan<- os.Signal) {}

// inputRecord is INPUT_RECORD, laid out for a key event.
type inputRecord struct {
	kind, _      uint16
	down         int32
	repeat       uint16
	virtualKey   uint16
	_, character uint16
	_            uint32
}

// console is the operating system's side of the terminal. It reads records
// rather than bytes, since only they report a resize and never block once the
// handle is signalled.
type console struct {
	in, out, woken  windows.Handle
	inMode, outMode uint32
	readInput       *windows.LazyProc
	records         []inputRecord
	surrogate       rune
	buf             []byte
}

func newConsole(in, out *os.File) (*console, error) {
	c := &console{
		in: windows.Handle(in.Fd()), out: windows.Handle(out.Fd()), records: make([]inputRecord, 1024),
		readInput: windows.NewLazySystemDLL("kernel32.dll").NewProc("ReadConsoleInputW"),
	}
	err := errors.Join(windows.GetConsoleMode(c.in, &c.inMode), windows.GetConsoleMode(c.out, &c.outMode))
	if err == nil {
		c.woken, err = windows.CreateEvent(nil, 0, 0, nil)
	}
	return c, err
}

func (c *console) makeRaw() error {
	const (
		in  = windows.ENABLE_VIRTUAL_TERMINAL_INPUT | windows.ENABLE_WINDOW_INPUT | windows.ENABLE_EXTENDED_FLAGS
		out = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING | windows.DISABLE_NEWLINE_AUTO_RETURN
	)
	if err := windows.SetConsoleMode(c.out, c.outMode|out); err != nil {
		return err
	}
	err := windows.SetConsoleMode(c.in, in)
	if err != nil {
		c.restore()
	}
	return err
}

// restore discards unread input and leaves raw mode. It fails only if the console has gone.
func (c *console) restore() {
	_ = windows.FlushConsoleInputBuffer(c.in)
	c.cook()
}

func (c *console) cook() {
	_ = windows.SetConsoleMode(c.in, c.inMode)
	_ = windows.SetConsoleMode(c.out, c.outMode)
}

// read waits for input, for ever if wait is negative, or until wake is called.
func (c *console) read(wait time.Duration) (data []byte, resized bool, err error) {
	timeout := uint32(windows.INFINITE)
	if wait >= 0 {
		timeout = uint32(wait.Milliseconds()) + 1
	}
	which, err := windows.WaitForMultipleObjects([]windows.Handle{c.woken, c.in}, false, timeout)
	if err != nil || which != windows.WAIT_OBJECT_0+1 {
		return nil, false, err
	}
	var count uint32
	if ok, _, err := c.readInput.Call(uintptr(c.in), uintptr(unsafe.Pointer(&c.records[0])),
		uintptr(len(c.records)), uintptr(unsafe.Pointer(&count))); ok == 0 {
		return nil, false, err
	}
	c.buf = c.buf[:0]
	for _, record := range c.records[:count] {
		switch record.kind {
		case windows.WINDOW_BUFFER_SIZE_EVENT:
			resized = true
		case windows.KEY_EVENT:
			c.addKey(record)
		}
	}
	return c.buf, resized, nil
}

func (c *console) addKey(record inputRecord) {
	r := rune(record.character)
	// A character entered as Alt and digits comes with the release of Alt.
	if r == 0 || record.down == 0 && record.virtualKey != windows.VK_MENU {
		return
	}
	if utf16.IsSurrogate(r) && c.surrogate == 0 {
		c.surrogate = r
		return
	}
	if utf16.IsSurrogate(r) {
		r = utf16.DecodeRune(c.surrogate, r)
	}
	c.surrogate = 0
	for range max(record.repeat, 1) {
		c.buf = utf8.AppendRune(c.buf, r)
	}
}

// cellSize is unknown to the Windows console.
func (c *console) cellSize() (w, h int) { return 0, 0 }

func (c *console) wake() { _ = windows.SetEvent(c.woken) }

func (c *console) close() { _ = windows.CloseHandle(c.woken) }

func (*console) foreground() bool { return true }

// Suspend reports false: Windows has no job control.
func (*Terminal) Suspend() bool { return false }

func (*Terminal) controlJob(os.Signal) {}
