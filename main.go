// Kicode is a bring-your-own-key coding agent for the terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"kicode/agent/acp"
	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/agent/host"
	"kicode/sessions/fatal"
	"kicode/tui"
	"kicode/tui/cli"
	"kicode/tui/plain"
	"kicode/tui/state"
)

// version is set by scripts/release.
var version = "0.1.0"

// The exit statuses.
const (
	exitUnfinished  = 1
	exitUsage       = 2
	exitInterrupted = 130
)

const (
	// headlessWait is the longest that a run with nobody watching waits for a route to come back.
	headlessWait = 5 * time.Minute
	// shutdownGrace is how long an interrupted run has to save its work.
	shutdownGrace = 5 * time.Second
)

func main() {
	// With this, a closed pipe is an error that ends commands and saves the session, not a sudden death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(status(run(os.Args[1:])))
}

func status(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, plain.ErrUnfinished), errors.Is(err, syscall.EPIPE):
		return exitUnfinished
	}
	plain.Complain(os.Stderr, err)
	if errors.As(err, new(plain.UsageError)) {
		return exitUsage
	}
	return exitUnfinished
}

func run(words []string) error {
	args, err := cli.Parse(words)
	if err != nil {
		return plain.Usage(err)
	}
	if text := reference(args); text != "" {
		_, err := fmt.Print(text)
		return err
	}
	streams := plain.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr,
		InIsTerminal: term.IsTerminal(int(os.Stdin.Fd())), OutIsTerminal: term.IsTerminal(int(os.Stdout.Fd()))}
	// Piped text with no other word is one prompt; --no-tui makes it a line for each.
	args.Print = args.Print || !streams.InIsTerminal && !args.NoTUI && !args.ACP && !args.Preview

	options := host.Options{Root: args.Root, Version: version, Flags: args.Flags, Mode: gate.Mode(args.Mode),
		Yes: args.Yes, NoMCP: args.NoMCP, Approvals: !args.Print, Questions: !args.Print && !args.ACP}
	if args.Print {
		options.MaxWait = headlessWait
	}
	h, err := host.New(options)
	if err != nil {
		return plain.Usage(err)
	}
	if err = serve(h, args, streams); errors.As(err, new(*fatal.Panic)) {
		err = h.RecordFatal(err)
	}
	return errors.Join(err, h.Close())
}

// reference returns what a flag that only prints text asks for.
func reference(args *cli.Args) string {
	switch {
	case args.Help:
		return cli.Help()
	case args.Version:
		return "kicode " + version + "\n"
	case args.Schema:
		return string(config.Schema())
	case args.Completion != "":
		return cli.Completion(args.Completion)
	}
	return ""
}

// serve picks the front end.
func serve(h *host.Host, args *cli.Args, streams plain.Streams) (err error) {
	defer fatal.Catch(&err)
	options := plain.Options{Streams: streams, Prompt: args.Prompt, Session: args.Session, Continue: args.Continue,
		JSON: args.JSON, IsUICommand: state.IsCommand}
	screen := tui.Options{Session: args.Session, Continue: args.Continue, Keys: args.Keys, Color: args.Color}
	switch {
	case args.Preview:
		if screen.Width, screen.Height, err = cli.PreviewSize(); err == nil {
			err = tui.Preview(h, screen, streams.Out)
		}
		return plain.Usage(err)
	case args.Init:
		return plain.Init(h, args.Flags, streams)
	case args.Trust:
		return plain.Trust(h, streams)
	case args.Sessions:
		return plain.Sessions(h, streams)
	case args.Models:
		plain.Warn(h, streams.Err)
		return interruptible(func(ctx context.Context) error { return plain.Models(ctx, h, streams.Out) })
	case args.ACP:
		return interruptible(func(ctx context.Context) error { return acp.Serve(ctx, h, streams.In, streams.Out) })
	case args.Print:
		return interruptible(func(ctx context.Context) error { return plain.Once(ctx, h, options) })
	case args.NoTUI || !streams.OutIsTerminal || os.Getenv("TERM") == "dumb":
		return interruptible(func(ctx context.Context) error { return plain.Converse(ctx, h, options) })
	}
	return tui.Run(h, screen)
}

// interruptible cancels a front end on a signal. One that is then stuck, as on a full pipe, is left behind.
func interruptible(frontEnd func(context.Context) error) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		<-signals
		cancel()
		time.Sleep(shutdownGrace)
		os.Exit(exitInterrupted)
	}()
	return frontEnd(ctx)
}
