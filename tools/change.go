package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"unicode/utf8"

	"kicode/providers/secrets"
	"kicode/sessions/disk"
	"kicode/tools/plural"
)

// maxDiff bounds the diff that is shown and stored with a change.
const maxDiff = 512 << 10

var errStale = errors.New("it has changed since you last read it; read it again, then repeat the change")

// saving makes checking and saving a file one step, since subagents share the files.
var saving sync.Mutex

// revision is what write or edit wants a file to hold.
type revision struct {
	text   string
	remark string // for the model
}

// plan is a revision that has passed every check.
type plan struct {
	change Change
	before textFile
	remark string
}

// changeAction plans once, at the preview, and runs that same plan.
func (w *Workspace) changeAction(path string, revise func(textFile) (revision, error)) *Action {
	planned := sync.OnceValues(func() (*plan, error) {
		p, err := w.plan(path, revise)
		if err != nil {
			return nil, w.explain(path, err)
		}
		return p, nil
	})
	return &Action{
		Kind: KindEdit, Title: w.Display(path), Reads: []string{path}, Writes: []string{path},
		Preview: func() (*Change, error) {
			p, err := planned()
			if err != nil {
				return nil, err
			}
			change := p.change
			return &change, nil
		},
		Run: func(ctx context.Context, _ Runtime) (Result, error) {
			p, err := planned()
			if err != nil || ctx.Err() != nil {
				return Result{}, errors.Join(err, ctx.Err())
			}
			if err := w.apply(p); err != nil {
				return Result{}, fmt.Errorf("%s was not saved: %w", w.Display(path), cause(err))
			}
			return w.report(p), nil
		},
	}
}

func (w *Workspace) plan(path string, revise func(textFile) (revision, error)) (*plan, error) {
	file, err := loadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if digest, seen := w.Seen(path); seen && file.exists && digest != sha256.Sum256(file.raw) {
		return nil, errStale
	}
	revised, err := revise(file)
	if err == nil {
		err = w.checkDamage(file.text, revised.text)
	}
	if err != nil {
		return nil, err
	}
	change := Change{Path: path, Old: file.text, New: revised.text, Created: !file.exists}
	change.Diff, change.Added, change.Removed = Diff(change.Old, change.New)
	if change.Diff = validText(w.Keys.Redact(change.Diff)); len(change.Diff) > maxDiff {
		change.Diff = firstBytes(change.Diff, maxDiff) + "\n\\ The rest of this change is too long to show\n"
	}
	return &plan{change: change, before: file, remark: revised.remark}, nil
}

// checkDamage refuses to save what read showed in place of a file's real content.
func (w *Workspace) checkDamage(before, after string) error {
	gains := func(text string) bool { return strings.Count(after, text) > strings.Count(before, text) }
	if gains(secrets.Placeholder) && w.Keys.Redact(before) != before {
		return fmt.Errorf("%s stands for a key in this file and must not be written; use edit on the text around it", secrets.Placeholder)
	}
	if utf8.ValidString(before) {
		return nil
	}
	readable := func(text string) string { return strings.ToValidUTF8(text, "") }
	if gains(string(utf8.RuneError)) || isASCII(readable(before)) && !isASCII(readable(after)) {
		return errors.New("the file is not UTF-8, and this text would damage it; use edit with ASCII only, or first convert the file with iconv")
	}
	return nil
}

func (w *Workspace) apply(p *plan) error {
	saving.Lock()
	defer saving.Unlock()
	path, data := p.change.Path, p.before.encode(p.change.New)
	now, err := disk.Read(path, maxEditable)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case (err == nil) != p.before.exists || !bytes.Equal(now, p.before.raw) || Canonical(path) != path:
		return errStale
	case !p.before.exists:
		err = createFile(path, data)
	case !bytes.Equal(data, now):
		err = replaceFile(path, now, data)
	}
	// An edit of a file that was never read does not make the rest of it known.
	if _, seen := w.Seen(path); err == nil && (seen || len(now) == 0) {
		w.MarkSeen(path, sha256.Sum256(data))
	}
	return err
}

func (w *Workspace) report(p *plan) Result {
	name, outcome := w.Display(p.change.Path), fmt.Sprintf("+%d -%d", p.change.Added, p.change.Removed)
	text := fmt.Sprintf("Changed %s (%s).", name, outcome)
	if p.change.Created {
		text = fmt.Sprintf("Created %s (%s).", name, plural.Count(p.change.Added, "line"))
	} else if p.change.Diff == "" {
		text, outcome = name+" already has that content.", "unchanged"
	}
	return Result{Text: strings.TrimSpace(text + " " + p.remark), Outcome: outcome, Diff: p.change.Diff}
}

// Refresh counts the present content of a file that the model has seen as seen
// too, so that a hook's reformatting does not make it stale.
func (w *Workspace) Refresh(path string) {
	path = w.Resolve(path)
	if _, seen := w.Seen(path); seen {
		if data, err := disk.Read(path, maxEditable); err == nil {
			w.MarkSeen(path, sha256.Sum256(data))
		}
	}
}
