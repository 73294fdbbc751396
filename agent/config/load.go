package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"kicode/sessions/disk"
)

const (
	defaultVariant = "default"
	maxProblems    = 20 // reported for one file
)

// Home is the folder of kicode's own files: KICODE_HOME, else ~/.kicode.
func Home() (string, error) {
	home := strings.TrimSpace(os.Getenv("KICODE_HOME"))
	if home == "" {
		home = "~/.kicode"
	}
	// Editors and service files pass a tilde on unexpanded.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(home), "~/"); ok {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find your home folder (%w); set KICODE_HOME", err)
		}
		home = filepath.Join(user, rest)
	}
	return filepath.Abs(home)
}

// Defaults is the configuration when nothing is set.
func Defaults() *Config {
	return &Config{
		MaxTurns:   40,
		Approve:    "ask",
		Compaction: Compaction{Enabled: true, ReserveTokens: 8000, TargetPercent: 40},
		Display: Display{
			Theme: "opencode", ColorMode: "dark", Animations: "on", Sidebar: "auto", Scrollbar: "on",
			Thinking: "show", Markdown: "rendered", ToolGrouping: "auto", Verbosity: "medium",
			TranscriptImages: "on", TPS: "on", Mouse: "on", Spacing: Spacing{Block: 2, Entry: 1, Turn: 1},
		},
	}
}

// Load gathers the settings for a folder. It never fails: what it cannot use is in Warnings.
func Load(home, dir string, flags Flags) *Config {
	c, _ := load(home, dir, flags)
	return c
}

// load also returns the entries of the project's file that need trust, whether or not they have it.
func load(home, dir string, flags Flags) (c *Config, guarded layer) {
	c = Defaults()
	c.flags = flags
	c.flags.Keys = maps.Clone(flags.Keys)

	var fromEnv, fromUser, fromProject, fromFlags checker
	userPath, projectPath := filepath.Join(home, FileName), filepath.Join(dir, FileName)
	c.apply(environment(&fromEnv), &fromEnv)
	c.apply(c.read(userPath, &fromUser), &fromUser)
	if !sameFile(userPath, projectPath) {
		var allowed layer
		allowed, guarded = c.admit(home, projectPath, c.read(projectPath, &fromProject))
		c.apply(allowed, &fromProject)
		c.override(allowed, "the project's "+FileName)
	}
	given := flags.layer(&fromFlags)
	c.apply(given, &fromFlags)
	c.override(given, "a command-line flag")
	if flags.BaseURL != "" && !given.has("baseUrl") {
		c.unusable = Flags{BaseURL: flags.BaseURL}.Check()
	}
	if c.Variant == defaultVariant {
		c.Variant = ""
	}

	c.report("", &fromEnv)
	c.report(userPath+": ", &fromUser)
	c.report(projectPath+": ", &fromProject)
	c.report("", &fromFlags)
	c.warnOfFallbacks()
	return c, guarded
}

func (c *Config) override(l layer, source string) {
	for _, e := range l {
		if c.overrides == nil {
			c.overrides = map[string]string{}
		}
		c.overrides[e.name()] = source
	}
}

// Overrider names what sets one of some keys in place of the user's file, or returns "".
func (c *Config) Overrider(names ...string) string {
	for _, name := range names {
		if source := c.overrides[name]; source != "" {
			return source
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(first, second)
}

func (c *Config) read(path string, check *checker) layer {
	data, err := disk.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var doc *document
	if err == nil {
		doc, err = parse(path, data)
	}
	if err != nil {
		c.Warnings = append(c.Warnings, err.Error()+"; the file is ignored")
		return nil
	}
	c.Files = append(c.Files, path)
	return doc.layer(check)
}

// apply lays one source over those below it.
func (c *Config) apply(l layer, check *checker) {
	wasMock := c.Mock
	for _, e := range l {
		if e.store(c); e.path[0] == "providers" {
			c.keyVariables = append(c.keyVariables, c.declared(e.path[1]).KeyEnv)
		}
	}
	// A choice of endpoint replaces the choices below it, in whichever way they were made.
	switch mock := c.Mock && l.has("mock"); {
	case l.has("baseUrl"):
		if mock {
			check.note([]string{"mock"}, "is ignored, since a base URL is given too")
		}
		c.Mock = false
	case mock:
		c.BaseURL = ""
		if !l.has("model") && !wasMock {
			c.Model = mockModel
		}
	case l.has("provider"):
		c.BaseURL, c.Mock = "", false
	}
	switch {
	case l.has("theme"):
		c.Display.followTheme()
	case l.has("colorMode"):
		c.Display.followMode()
	}
}

// report runs last, because a misplaced key's warning names the variable in effect.
func (c *Config) report(source string, check *checker) {
	for _, path := range check.secrets {
		remedy := `declare a provider, and name the key's variable in its "apiKeyEnv"`
		name := c.chosenProvider()
		if len(path) > 2 && path[0] == "providers" {
			name = path[1]
		}
		if _, declared := c.Providers[name]; declared {
			remedy = "set " + c.declared(name).KeyEnv + " instead"
		}
		check.note(path, "is ignored, since keys are never read from a file; remove it and "+remedy)
	}
	for i, problem := range check.problems {
		if i == maxProblems {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%sand %d more problems", source, len(check.problems)-i))
			break
		}
		c.Warnings = append(c.Warnings, source+problem)
	}
}
