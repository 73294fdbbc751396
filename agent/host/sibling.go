package host

// Sibling starts a Host with the same options on another workspace. Closing
// either ends the child processes of both, so close them only at the end.
func (h *Host) Sibling(root string) (*Host, error) {
	options := h.options
	options.Root = root
	return New(options)
}
