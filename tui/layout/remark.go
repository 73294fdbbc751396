package layout

// Remark returns the words of a Note or a Warning, and "" for any other entry.
func (e *Entry) Remark() string {
	if e.Kind == Note || e.Kind == Warning {
		return e.words
	}
	return ""
}
