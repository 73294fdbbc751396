package editor

// Recall is a walk back through earlier prompts. The zero value is at the draft being written.
type Recall struct {
	back  int // how many prompts back the editor is
	draft Draft
}

// Move shows an older prompt (by -1) or a newer one (by 1) in an editor, and
// at last the draft that the walk began from. The prompts are oldest first.
func (r *Recall) Move(e *Editor, prompts []string, by int) {
	back := r.back - by
	if back < 0 || back > len(prompts) {
		return
	}
	if r.back == 0 {
		r.draft = e.Draft()
	}
	if r.back = back; back == 0 {
		e.Restore(r.draft)
	} else {
		e.SetText(prompts[len(prompts)-back])
	}
}
