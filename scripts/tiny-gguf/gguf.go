package main

import (
	"encoding/binary"
	"slices"
)

// GGUF's types of value.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeBool    uint32 = 7
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

const (
	version   uint32 = 3
	tensorF32 uint32 = 0
	alignment        = 32 // a row of width floats keeps it
)

// gguf collects the three sections of a file.
type gguf struct {
	settings, tensors, data   []byte
	settingCount, tensorCount uint64
}

func (g *gguf) set(key string, kind uint32, values ...any) {
	g.settings = pack(pack(g.settings, key, kind), values...)
	g.settingCount++
}

func (g *gguf) tensor(name string, values []float32, shape ...uint64) {
	g.tensors = pack(g.tensors, name+".weight", uint32(len(shape)), shape, tensorF32, uint64(len(g.data)))
	g.data = pack(g.data, values)
	g.tensorCount++
}

func (g *gguf) bytes() []byte {
	head := pack([]byte("GGUF"), version, g.tensorCount, g.settingCount, g.settings, g.tensors)
	return slices.Concat(head, make([]byte, -len(head)&(alignment-1)), g.data)
}

// pack appends strings and fixed-size values.
func pack(out []byte, values ...any) []byte {
	for _, value := range values {
		if text, ok := value.(string); ok {
			out = append(binary.LittleEndian.AppendUint64(out, uint64(len(text))), text...)
			continue
		}
		var err error
		if out, err = binary.Append(out, binary.LittleEndian, value); err != nil {
			panic(err) // a value of no fixed size is a mistake in this program
		}
	}
	return out
}
