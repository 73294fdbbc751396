package chat

import (
	"encoding/json"

	"kicode/providers/wire"
)

// details joins OpenRouter's reasoning_details, whose blocks come in fragments with the signature last.
type details struct {
	order []*detail
	open  map[[2]string]*detail // by type and index
}

type detail struct {
	fields map[string]json.RawMessage
	words  map[string][]byte // the fields that grow
}

// add returns the readable words among the fragments.
func (d *details) add(fragments []map[string]json.RawMessage) (words string) {
	for _, fragment := range fragments {
		key := [2]string{string(fragment["type"]), string(fragment["index"])}
		block := d.open[key]
		// Encrypted blocks come whole, and several may share an index.
		if block == nil || wire.Present(block.fields["data"]) && wire.Present(fragment["data"]) {
			if d.open == nil {
				d.open = map[[2]string]*detail{}
			}
			block = &detail{map[string]json.RawMessage{}, map[string][]byte{}}
			d.order, d.open[key] = append(d.order, block), block
		}
		for name, value := range fragment {
			if name == "text" || name == "summary" {
				text := stringOf(value)
				block.words[name] = append(block.words[name], text...)
				words += text
			} else if !wire.Present(block.fields[name]) {
				block.fields[name] = value
			}
		}
	}
	return words
}

func (d *details) blocks() json.RawMessage {
	if len(d.order) == 0 {
		return nil
	}
	var blocks []map[string]json.RawMessage
	for _, block := range d.order {
		for name, words := range block.words {
			block.fields[name] = wire.JSON(string(words))
		}
		blocks = append(blocks, block.fields)
	}
	return wire.JSON(blocks)
}
