package shell

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// sedScript matches scripts that only print, delete, quit and substitute. It
// takes no delimiter inside brackets, where versions of sed disagree.
var sedScript = sync.OnceValue(func() *regexp.Regexp {
	pattern := func(end string) string {
		return `(?:[^` + end + `\\\[\n]|\\[^\n]|\[(?:\^?[^\]\[^` + end + `\n]|\^?\[:[a-z]+:\])(?:[^\]\[` + end + `\n]|\[:[a-z]+:\])*\])*`
	}
	substitute := func(end string) string {
		return `|s` + end + pattern(end) + end + `(?:[^` + end + `\\\n]|\\[^\n])*` + end + `[gpiI0-9]*`
	}
	commands := `[pdqnl=]` + substitute(`/`) + substitute(`\|`) + substitute(`#`) + substitute(`,`)
	address := `(?:\+?[0-9]+(?:~[0-9]+)?|\$|/` + pattern("/") + `/)`
	lines := `(?:` + address + `(?:, *` + address + `)? *!? *)?`
	command := ` *(?:` + lines + `\{ *)*` + lines + `(?:` + commands + `)(?: *;? *\})* *`
	return regexp.MustCompile(`\A` + command + `(?:[;\n]` + command + `)*;?\z`)
})

func sed(p *probe, c call) error {
	scripts, files := c.values("-e", "--expression"), c.operands
	if len(scripts) == 0 && len(files) > 0 && !files[0].globbed {
		scripts, files = []string{files[0].text}, files[1:]
	} else if c.mixed {
		return errors.New("`sed` needs its -e before the files")
	}
	if script := strings.Join(scripts, "\n"); !sedScript().MatchString(script) {
		return fmt.Errorf("the `sed` script %.40q %w", script, errNotKnown)
	}
	return contents(p, call{operands: files})
}

// awkRisk matches all by which a program could run a command, open a file or read the environment.
// It does not tell code from strings, so it errs towards more.
var awkRisk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)system|getline|extension|ENVIRON|ARG[CV]|SYMTAB|PROCINFO|@|\||\\\n|print.*>`)
})

func awk(p *probe, c call) error {
	if len(c.operands) == 0 || c.operands[0].globbed || c.mixed {
		return errors.New("`awk` needs its options, then its program in quotes, then the files")
	}
	if risk := awkRisk().FindString(strings.ReplaceAll(c.operands[0].text, "||", " ")); risk != "" {
		return fmt.Errorf("an `awk` program with %.40q %w", risk, errNotKnown)
	}
	return contents(p, call{operands: c.operands[1:]})
}

// jqRisk passes over a field such as .env, and longer words.
var jqRisk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`ENV|(?:^|[^.a-zA-Z_]|[0-9.]\.)(?:env|import|include|modulemeta)\b`)
})

func jq(p *probe, c call) error {
	if len(c.operands) == 0 {
		return nil
	}
	if c.operands[0].globbed || jqRisk().MatchString(c.operands[0].text) {
		return errors.New("`jq` could read the environment or other files with this filter")
	}
	return contents(p, call{operands: c.operands[1:]})
}
