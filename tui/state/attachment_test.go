package state_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"kicode/agent"
	"kicode/agent/host"
	"kicode/agent/host/hosttest"
	"kicode/providers"
	"kicode/providers/mock/script"
	"kicode/tools/verify"
	"kicode/tui"
	"kicode/tui/input"
	"kicode/tui/layout"
	"kicode/tui/local"
	"kicode/tui/picture"
	"kicode/tui/state"
	"kicode/tui/uitest"
)

func screenshot(t *testing.T) []byte {
	var file bytes.Buffer
	verify.Equal(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 80, 60))), nil)
	return file.Bytes()
}

// withMedia returns a live UI on a project that holds a picture, a sound and some text.
func withMedia(t *testing.T) (*uitest.UI, *hosttest.Project) {
	p := hosttest.New(t, script.Say("seen"), script.Say("seen again"))
	p.Write("my shot.png", string(screenshot(t)))
	p.Write("deep/tune.wav", "RIFF1234WAVEfmt and so on")
	p.Write("deep/lexer_rules.go", "one\ntwo\nthree\n")
	return uitest.Live(t, p.Host(host.Options{}), tui.Options{}), p
}

func drop(ui *uitest.UI, pasted string) *uitest.UI {
	return ui.Update(state.Input{Event: input.Paste{Text: pasted}})
}

// request returns the last request as the model has it.
func request(t *testing.T, ui *uitest.UI) (message *providers.Message) {
	t.Helper()
	for _, entry := range ui.Tab().Transcript.Entries {
		if entry.Kind == layout.Request {
			message = entry.Item.Message
		}
	}
	if message == nil {
		t.Fatalf("nothing was sent:\n%s", ui.Screen())
	}
	return message
}

func TestADropIsAttachedAndLinked(t *testing.T) {
	for _, command := range []string{"", "/queue ", "/new "} {
		ui, _ := withMedia(t)
		drop(ui.Keys(command+"see "), `"my shot.png" deep/tune.wav`).See("see [Image #1] [Audio #2]")
		ui.Keys("<backspace>").Miss("[Audio").Enter("now").See("see [Image #1] now", "[1 image]")
		sent := request(t, ui)
		verify.Equal(t, sent.Text, "see [Image #1]("+local.Link(filepath.Join(ui.Tab().Status.Dir, "my shot.png"))+") now")
		verify.Equal(t, len(sent.Media), 1)
		verify.Equal(t, strings.Contains(ui.Styled(), "/my%20shot.png|my shot.png›"), true)
		verify.Equal(t, len(request(t, ui.Enter("<up>")).Media), 1)
	}
}

func TestWhatIsNotAllMediaStaysText(t *testing.T) {
	ui, _ := withMedia(t)
	for _, test := range [][2]string{
		{"", "deep/tune.wav deep/lexer_rules.go"}, {"", "play deep/tune.wav"}, {"", `"deep/tune.wav`}, {"", "gone.png"}, {"!file ", "deep/tune.wav"},
	} {
		verify.Equal(t, drop(ui.Keys(test[0]), test[1]).Tab().Draft.Text(), test[0]+test[1])
		ui.Keys("<ctrl+c>")
	}
}

func TestABurstIsADropOnceItHasEnded(t *testing.T) {
	for burst, want := range map[string]string{"eep/tune.wav": "hear [Audio #1]", "eep/tune.wav.bak": "hear deep/tune.wav.bak"} {
		ui, _ := withMedia(t)
		ui.Keys("hear d")
		for _, r := range burst {
			ui.Update(state.Input{Event: input.Key{Text: string(r)}})
		}
		verify.Equal(t, ui.Update(state.Tick{Now: ui.Wake()}).Tab().Draft.Text(), want)
		verify.Equal(t, ui.Wake(), time.Time{})
	}
}

func TestLimitsHoldAtTheDropAndAgainAtSending(t *testing.T) {
	ui, p := withMedia(t)
	for range 9 {
		drop(ui, "deep/tune.wav")
	}
	ui.See("[Audio #8]", "deep/tune.wav", "8 attachments, not 9").Keys("<ctrl+c>")

	drop(ui, "deep/tune.wav")
	verify.Equal(t, os.Truncate(filepath.Join(p.Dir, "deep/tune.wav"), 11<<20), nil)
	ui.Enter(" listen").See("limit of 10 MiB")
	verify.Equal(t, []any{ui.Tab().Begun, ui.Tab().Draft.Text()}, []any{false, "[Audio #1] listen"})
	p.Write("deep/tune.wav", "RIFF1234WAVEfmt shorter")
	verify.Equal(t, string(request(t, ui.Enter("")).Media[0].Data), "RIFF1234WAVEfmt shorter")
}

func TestGivingBackRestoresAttachments(t *testing.T) {
	ui, _ := withMedia(t)
	shot := providers.Media{Type: "image/png", Name: "clipboard", Data: screenshot(t)}
	ui.GiveBack(ui.Tab(), agent.Prompt{Text: "linked", Shown: "[Image #2] like @deep/tune.wav", Media: []providers.Media{shot, {Type: "audio/wav", Name: "tune.wav"}, shot}})
	verify.Equal(t, ui.Tab().Draft.Text(), "[Image #2] like @deep/tune.wav [Image #3]")
	verify.Equal(t, len(request(t, ui.Enter("")).Media), 3)
}

func TestUploadWalksFoldersWithoutADialog(t *testing.T) {
	ui, _ := withMedia(t)
	ui.Click("UPLOAD[+]").Await("my shot.png").Click("deep/").Miss("lexer_rules.go").Click("../").Click("deep/").Click("tune.wav")
	verify.Equal(t, ui.Tab().Draft.Text(), "[Audio #1]")
}

func TestPicturesAreDrawnLiveAndResumed(t *testing.T) {
	kitty := state.Input{Event: input.Capabilities{Pictures: picture.Support{Protocol: picture.Kitty, CellWidth: 10, CellHeight: 20}}}
	ui, p := withMedia(t)
	drop(ui, `"my shot.png"`).Enter("")
	id := ui.Tab().ID
	placed := func(ui *uitest.UI) {
		t.Helper()
		x, y := ui.Update(kitty).Settle().Find("[1 image]")
		verify.Equal(t, strings.HasSuffix(ui.Styled(), fmt.Sprintf("picture %d,%d 8x3\n", x, y+2)), true)
	}
	placed(ui)
	ui.CloseTab(ui.Tab())
	ui.Keys("x").Settle()
	ui = uitest.Live(t, p.Host(host.Options{}), tui.Options{Session: id})
	placed(ui)
	verify.Equal(t, strings.Contains(ui.Keys("<ctrl+p>").Styled(), "\npicture "), false)
	ui.Display.TranscriptImages = "off"
	verify.Equal(t, strings.Contains(ui.Keys("<esc>").Miss("[1 image]").Styled(), "\npicture "), false)
}

func TestTheClipboardGoesWhereTheKeyboardIs(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("stands in for Linux's clipboard program")
	}
	ui, p := withMedia(t)
	bin := t.TempDir()
	for name, value := range map[string]string{"SSH_TTY": "", "SSH_CONNECTION": "", "WSL_DISTRO_NAME": "", "DISPLAY": "", "WAYLAND_DISPLAY": "test",
		"PATH": bin + ":" + os.Getenv("PATH")} {
		t.Setenv(name, value)
	}
	holds := func(kind, content string) {
		p.Write(filepath.Join(bin, "held"), content)
		program := "#!/bin/sh\nif [ $1 = --list-types ]; then echo " + kind + "; else cat " + bin + "/held; fi"
		verify.Equal(t, os.WriteFile(filepath.Join(bin, "wl-paste"), []byte(program), 0o700), nil)
	}
	holds("", "")
	ui.Keys("<ctrl+v>").Await("has no text or image")
	holds("text/plain", "edi\x1b[2Jtor\n")
	ui.Keys("<ctrl+p><alt+v>").Await("› editor").Keys("<esc>")
	holds("image/png", string(screenshot(t)))
	ui.Keys("/paste<enter>").Await("[Image #1]")
	sent := request(t, ui.Enter(" this"))
	verify.Equal(t, []any{sent.Text, sent.Media[0].Data}, []any{"[Image #1] this", screenshot(t)})

	verify.Equal(t, os.WriteFile(filepath.Join(bin, "wl-copy"), []byte("#!/bin/sh\ncat > "+bin+"/held"), 0o700), nil)
	ui.Enter("/copy").See("Copied to the clipboard")
	held, _ := os.ReadFile(filepath.Join(bin, "held"))
	verify.Equal(t, strings.Contains(string(held), "seen"), true)
}

func TestAMentionCompletesAndIsSentButShownAsTyped(t *testing.T) {
	ui, p := withMedia(t)
	// Tab comes before the index does.
	ui.Keys("explain @lexrul#2-3<tab>").Await("explain @deep/lexer_rules.go#2-3")
	drop(ui, strings.Repeat("@deep/tune.wav\n", 20)).Enter("").Miss("three")
	sent := request(t, ui)
	verify.Equal(t, len(sent.Media), 0)
	verify.Equal(t, strings.HasSuffix(sent.Text, "<file path=\"deep/lexer_rules.go\" lines=\"2-3\">\ntwo\nthree\n</file>"), true)

	p.Write("made since.txt", "news")
	ui.Keys("@masin").Await("made since.txt").Keys("<enter>")
	verify.Equal(t, ui.Tab().Draft.Text(), `@"made since.txt" `)
	ui.Enter("@deep/lexer_rules.go").See("seen again")
}

func TestABangRunsInTheShell(t *testing.T) {
	ui, _ := withMedia(t)
	ui.Keys("!").See("[SHELL]").Enter("").See("usage: !<command>").Enter("echo made> out.txt").See("✓ bash echo made", "[BUILD]").Miss("seen", "stopped")
	ui.Enter("![a](b.png)").See("seen")
}

func TestPointerFrames(t *testing.T) {
	uitest.Golden(t, "../../testdata/frames/pointer", []uitest.Scene{
		{Name: "selection", Play: func(ui *uitest.UI) {
			point(point(conversation(ui).Keys("<ctrl+end>"), input.Press, "step()", 2), input.Release, "That is", 6)
		}},
		{Name: "shell", Play: func(ui *uitest.UI) { ui.Keys("!go test ./...") }},
		{Name: "attached", Play: func(ui *uitest.UI) {
			ui.GiveBack(ui.Tab(), agent.Prompt{Text: "compare", Media: []providers.Media{{Type: "image/png"}, {Type: "audio/wav"}}})
			ui.Update()
		}},
		{Name: "mention", Play: func(ui *uitest.UI) {
			ui.Update(state.Indexed(ui.Tab().Status.Dir, local.NewPaths([]string{
				"README.md", "internal/compiler/frontend/scanner/lexer_rules.go", "lex/lex.go", "lex/lex_test.go"}))).Keys("explain @lex")
		}},
		{Name: "upload", Play: func(ui *uitest.UI) {
			ui.Update(state.Browsed(ui.Tab(), ui.Tab().Status.Dir, []string{"docs", ".git"}, []string{"shot.png", "tune.mp3"}, nil))
		}},
	})
}

// largeIndex returns a UI that has indexed 100,000 files.
func largeIndex(t testing.TB) *uitest.UI {
	files := make([]string, 100_000)
	for i := range files {
		files[i] = fmt.Sprintf("services/area%03d/internal/handler_%05d.go", i/500, i)
	}
	ui := uitest.New(t, 120, 40)
	return ui.Update(state.Indexed(ui.Tab().Status.Dir, local.NewPaths(files)))
}

func TestALargeIndexIsSearchedOffTheKeyPathAndStaleResultsAreDropped(t *testing.T) {
	ui := largeIndex(t).Keys("@handler_77777<tab>")
	for i := range 2 {
		searches := ui.Miss("services/").Work[state.WorkFunc]()
		verify.Equal(t, len(searches), i+1)
		ui.Update(searches[i].Do(state.Env{}))
	}
	verify.Equal(t, ui.Tab().Draft.Text(), "@services/area155/internal/handler_77777.go ")
}

// BenchmarkMentionKey is a key and its frame, with matches from 100,000 paths on the screen.
func BenchmarkMentionKey(b *testing.B) {
	ui := largeIndex(b).Keys("@")
	ui.Update(ui.Work[state.WorkFunc]()[0].Do(state.Env{})).See("services/")
	for b.Loop() {
		ui.Keys("h<backspace>")
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(2*b.N), "µs/key")
}
