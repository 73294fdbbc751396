// Command tiny-gguf writes a model of about 100 KB, so that a real llama-server can be tested with no download.
//
//	go run ./scripts/tiny-gguf tiny.gguf
//	llama-server -m tiny.gguf --jinja --host 127.0.0.1 --port 8099 -c 32768 -np 1
//
// After a user's message the model calls read on hello.txt, and after a tool's
// result it says "The file was read." A byte of prompt is about one token.
package main

import (
	"fmt"
	"os"
	"slices"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: tiny-gguf FILE")
		os.Exit(2)
	}
	if err := os.WriteFile(os.Args[1], model(), 0o644); err != nil {
		fmt.Fprintln(os.Stderr, "tiny-gguf:", err)
		os.Exit(1)
	}
}

// The template is ChatML with Hermes-style calls, which the server derives its call parser from.
const template = `{%- if tools -%}
{{ '<|im_start|>system\nTo use a tool, write <tool_call>\n{"name": NAME, "arguments": ARGUMENTS}\n</tool_call>\n' }}
{%- for tool in tools -%}{{ tool | tojson }}{{ '\n' }}{%- endfor -%}
{{ '<|im_end|>\n' }}
{%- endif -%}
{%- for message in messages -%}
{%- if message.role == 'tool' -%}
{{ '<|im_start|>user\n<tool_response>\n' + message.content + '\n</tool_response>' }}
{%- else -%}
{{ '<|im_start|>' + message.role + '\n' + (message.content or '') }}
{%- for call in message.tool_calls or [] -%}
{{ '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}{{ call.function.arguments | tojson }}{{ '}\n</tool_call>' }}
{%- endfor -%}
{%- endif -%}
{{ '<|im_end|>\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}{{ '<|im_start|>assistant\n' }}{%- endif -%}`

// llama.cpp's kinds of token.
const (
	normal      = 1
	unknown     = 2
	control     = 3
	userDefined = 4 // matched whole in a prompt
	rawByte     = 6
)

const (
	width = 32
	endID = 2
)

type token struct {
	text string // "▁" is a space
	kind int32
}

// Each line is recited from its first token, which is how the prompt ends.
var lines = [][]token{
	{
		{"<|im_start|>assistant\n", userDefined}, {"<tool_call>", userDefined}, {"\n{\"name\":▁\"read\",", normal},
		{`▁"arguments":▁{"path":`, normal}, {`▁"hello`, normal}, {".txt\"}}\n", normal}, {"</tool_call>", userDefined},
	},
	{
		{"</tool_response><|im_end|>\n<|im_start|>assistant\n", userDefined},
		{"The", normal}, {"▁file", normal}, {"▁was", normal}, {"▁read.", normal},
	},
}

// model has one layer of zeros, so the last token alone picks the next. Each
// token of a line has an axis of its own, which the output maps to its successor.
// All other tokens share axis 0, which ends the reply.
func model() []byte {
	tokens := []token{{"<unk>", unknown}, {"<s>", control}, {"<|im_end|>", control}, {"▁", normal}}
	for b := range 256 {
		tokens = append(tokens, token{fmt.Sprintf("<0x%02X>", b), rawByte})
	}
	plain := len(tokens)
	tokens = append(tokens, slices.Concat(lines...)...)

	const vote = 10
	embedding, output := make([]float32, len(tokens)*width), make([]float32, len(tokens)*width)
	for id := range plain {
		embedding[id*width] = 1
	}
	output[endID*width] = vote
	id := plain
	for _, line := range lines {
		for i := range line {
			axis, next := id-plain+1, id+1
			if i == len(line)-1 {
				next = endID
			}
			embedding[id*width+axis], output[next*width+axis] = 1, vote
			id++
		}
	}

	var file gguf
	describe(&file, tokens)
	file.tensor("token_embd", embedding, width, uint64(len(tokens)))
	file.tensor("output", output, width, uint64(len(tokens)))
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		file.tensor(name, slices.Repeat([]float32{1}, width), width)
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		file.tensor("blk.0."+name, make([]float32, width*width), width, width)
	}
	return file.bytes()
}

func describe(file *gguf, tokens []token) {
	count := uint64(len(tokens))
	texts, kinds := []any{typeString, count}, []any{typeInt32, count}
	for _, token := range tokens {
		texts, kinds = append(texts, token.text), append(kinds, token.kind)
	}
	file.set("general.architecture", typeString, "llama")
	file.set("general.name", typeString, "tiny")
	file.set("llama.context_length", typeUint32, uint32(1<<17))
	file.set("llama.embedding_length", typeUint32, uint32(width))
	file.set("llama.feed_forward_length", typeUint32, uint32(width))
	file.set("llama.block_count", typeUint32, uint32(1))
	file.set("llama.attention.head_count", typeUint32, uint32(1))
	file.set("llama.attention.layer_norm_rms_epsilon", typeFloat32, float32(1e-5))
	file.set("tokenizer.ggml.model", typeString, "llama")
	file.set("tokenizer.ggml.tokens", typeArray, texts...)
	file.set("tokenizer.ggml.token_type", typeArray, kinds...)
	file.set("tokenizer.ggml.scores", typeArray, typeFloat32, count, make([]float32, count))
	file.set("tokenizer.ggml.eos_token_id", typeUint32, uint32(endID))
	file.set("tokenizer.ggml.add_bos_token", typeBool, false)
	file.set("tokenizer.ggml.add_space_prefix", typeBool, false)
	file.set("tokenizer.chat_template", typeString, template)
}
