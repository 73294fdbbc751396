package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

	"kicode/tools/plural"
	"kicode/tools/search"
)

const (
	maxPattern = 10_000
	maxContext = 100
	// matchBytes is how much of a long line is shown, around its match.
	matchBytes = 400
)

type grepArgs struct {
	Pattern    string `json:"pattern" alias:"regex query search text"`
	Path       string `json:"path,omitempty" alias:"file_path dir directory folder file"`
	Glob       string `json:"glob,omitempty" alias:"include file_pattern include_pattern glob_pattern" doc:"e.g. *.go"`
	Literal    bool   `json:"literal,omitempty" alias:"fixed_strings fixed literal_text"`
	IgnoreCase bool   `json:"ignore_case,omitempty" alias:"case_insensitive i"`
	Context    int    `json:"context,omitempty" alias:"context_lines c a b"`
}

// Grep is the tool that finds lines in files.
func Grep(ws *Workspace) Tool {
	return Define("grep", "Search file contents by RE2 regex, line by line. Follows .gitignore.", func(args grepArgs) (*Action, error) {
		if args.Pattern == "" {
			return nil, errors.New("pattern is empty; give the text to find, or use glob to list files")
		}
		if len(args.Pattern) > maxPattern {
			return nil, fmt.Errorf("pattern is over the limit of %d bytes; search for a part of it", maxPattern)
		}
		pattern, err := search.Compile(args.Pattern, args.Literal, args.IgnoreCase)
		if err != nil {
			return nil, fmt.Errorf("%w; set literal to search for the text as it stands (RE2 has no look-around or back-references)", err)
		}
		wanted, err := grepFilter(args.Glob)
		if err != nil {
			return nil, err
		}
		root := ws.locate(args.Path)
		return &Action{
			Kind: KindSearch, Title: searchTitle(args.Pattern, args.Path), Reads: []string{root}, Concurrent: true,
			Run: func(ctx context.Context, run Runtime) (Result, error) {
				return ws.grep(ctx, run, root, args, pattern, wanted)
			},
		}, nil
	}).Named("search", "rg", "ripgrep", "grep_search", "search_files", "search_file_content").AsCore()
}

// grepFilter reads a glob that matches at any depth, or a list of them. What follows a "!" is excluded.
func grepFilter(glob string) (wanted func(path string) bool, err error) {
	if glob == "" {
		return func(string) bool { return true }, nil
	}
	if first, rest, found := strings.Cut(strings.ReplaceAll(glob, ", !", ",!"), ",!"); found {
		fitsFirst, firstErr := grepFilter(first)
		fitsRest, restErr := grepFilter("!" + rest)
		return func(path string) bool { return fitsFirst(path) && fitsRest(path) }, cmp.Or(firstErr, restErr)
	}
	glob, excludes := strings.CutPrefix(filepath.ToSlash(glob), "!")
	if strings.Contains(glob, ",") && !strings.Contains(glob, "{") {
		glob = "{" + strings.ReplaceAll(glob, ", ", ",") + "}"
	}
	glob, slashed := strings.CutSuffix(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "**/"), "/")
	filter, err := newNameFilter(glob)
	// A folder stands for what is in it, or "!vendor" would silently exclude nothing.
	if slashed || excludes {
		for _, pattern := range filter {
			filter = append(filter, pattern+"/**")
		}
	}
	filter = filter.anywhere()
	return func(path string) bool { return filter.matches(path) != excludes }, err
}

func (w *Workspace) grep(ctx context.Context, run Runtime, root string, args grepArgs, pattern *search.Pattern, wanted func(string) bool) (Result, error) {
	var filtered, searched, hidden, unreadable atomic.Int64
	out, prefix := newListing(run.Limit), w.prefix(root)
	absolute := strings.TrimSuffix(root, string(filepath.Separator)) + string(filepath.Separator)
	found, err := search.Grep(ctx, root, search.Query{
		Options: w.walkOptions(root, args.Glob, &unreadable),
		Pattern: pattern, Context: min(max(args.Context, 0), maxContext), Budget: out.room,
		Show: func(line []byte, at int) string { return w.excerpt(string(line), at, min(matchBytes, out.room/2)) },
		Wanted: func(entry search.Entry) bool {
			switch {
			case entry.Type.IsDir():
				return true
			case !wanted(prefix + entry.Path):
				filtered.Add(1)
				return false
			case run.Hidden(absolute + filepath.FromSlash(entry.Path)):
				// They are counted whether or not they match, or the count would give away their content.
				hidden.Add(1)
				return false
			}
			searched.Add(1)
			return true
		},
	})
	if err != nil {
		return Result{}, w.explain(root, err)
	}
	outcome := plural.Count(found.MatchingLines, "line") + " in " + plural.Count(found.MatchingFiles, "file")
	switch shown := listMatches(out, prefix, found.Files, args.Context > 0); {
	case filtered.Load() > 0 && searched.Load()+hidden.Load() == 0:
		outcome = "no files"
		out.note("No matches: no file fits the glob %q.", args.Glob)
	case found.MatchingLines == 0:
		outcome = "no matches"
		out.note("No matches.%s", noMatchHint(args))
	case shown < found.MatchingLines:
		out.note("Showing %d of %s. Narrow the pattern, path or glob for the rest.", shown, outcome)
	}
	if n := hidden.Load(); n > 0 {
		out.note("Not searched: %s (secrets, or denied by a rule).", plural.Count(int(n), "protected file"))
	}
	noteUnreadable(out, &unreadable)
	return Result{Text: out.String(), Outcome: outcome}, nil
}

// listMatches writes lines as grep does, and returns how many matching ones fitted.
func listMatches(out *listing, prefix string, files []search.File, withContext bool) (shown int) {
	for _, file := range files {
		name := strings.TrimSuffix(prefix+file.Path, "/")
		for i, line := range file.Lines {
			if withContext && out.lines > 0 && (i == 0 || file.Lines[i-1].Number+1 < line.Number) {
				out.add("--")
			}
			if !line.Match {
				out.add(fmt.Sprintf("%s-%d-%s", name, line.Number, line.Text))
			} else if out.add(fmt.Sprintf("%s:%d:%s", name, line.Number, line.Text)) {
				shown++
			}
		}
	}
	return shown
}

// noMatchHint names the usual slips that look like an honest miss.
func noMatchHint(args grepArgs) string {
	switch {
	case strings.Contains(args.Pattern, "\n") || !args.Literal && strings.Contains(args.Pattern, `\n`):
		return " A pattern cannot span lines."
	case !args.Literal && strings.Contains(args.Pattern, `\|`):
		return ` Alternatives are written a|b, not a\|b.`
	}
	return ""
}

// excerpt redacts a line, and only then cuts it to about width bytes around the offset at.
func (w *Workspace) excerpt(line string, at, width int) string {
	line = strings.TrimRight(line, "\r\n")
	redacted := w.Keys.Redact(line)
	if len(redacted) <= width {
		return validText(redacted)
	}
	at = min(len(w.Keys.Redact(line[:min(at, len(line))])), len(redacted))
	rest := lastBytes(redacted, max(len(redacted)-at+width/2, width))
	shown := firstBytes(rest, width)
	text := validText(shown)
	if len(rest) < len(redacted) {
		text = fmt.Sprintf("[%s cut]…%s", byteSize(int64(len(redacted)-len(rest))), text)
	}
	if len(shown) < len(rest) {
		text += fmt.Sprintf("…[%s cut]", byteSize(int64(len(rest)-len(shown))))
	}
	return text
}
