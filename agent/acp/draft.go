package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent"
	"kicode/agent/attach"
	"kicode/agent/link"
	"kicode/providers"
)

// draft is a prompt in parts, so that a command can replace the words and keep the rest.
type draft struct {
	typed   string // with a mention where each file was
	context string // what those files hold
	media   []providers.Media
}

func (d draft) prompt(text, typed string) agent.Prompt {
	prompt := agent.Prompt{Text: text + d.context, Media: d.media}
	if prompt.Text != typed {
		prompt.Shown = typed
	}
	return prompt
}

// compose reads the content blocks of a prompt or of steering.
func (s *session) compose(r *link.Request) (draft, error) {
	var params struct{ Prompt []sdk.ContentBlock }
	if err := r.Decode(&params); err != nil {
		return draft{}, err
	}
	b := blocks{name: s.transcript.named}
	for _, block := range params.Prompt {
		if err := b.add(block); err != nil {
			return draft{}, link.InvalidParams.Errorf("%v", err)
		}
	}
	// Only links are the user's leave to read a file: the words may be another agent's.
	mentions := strings.Join(b.linked, " ")
	expanded, media, err := attach.Mentions(mentions, s.transcript.dir, s.host.Keys().Redact)
	d := draft{typed: b.typed.String(), context: b.embedded.String() + strings.TrimPrefix(expanded, mentions), media: append(b.media, media...)}
	if err == nil {
		err = attach.Check(d.media)
	}
	if err != nil {
		return draft{}, link.InvalidParams.Errorf("%v", err)
	}
	return d, nil
}

// blocks gathers content blocks.
type blocks struct {
	name            func(path string) string
	typed, embedded strings.Builder
	afterText       bool
	linked          []string
	media           []providers.Media
}

func (b *blocks) add(block sdk.ContentBlock) error {
	switch {
	case block.Text != nil:
		if b.afterText {
			b.typed.WriteByte('\n')
		}
		b.word(block.Text.Text)
		b.afterText = true
		return nil
	case block.Image != nil:
		return b.attach("image", block.Image.Data)
	case block.Audio != nil:
		return b.attach("sound", block.Audio.Data)
	case block.ResourceLink != nil:
		name, local := b.mention(block.ResourceLink.Uri)
		if local {
			b.linked = append(b.linked, name)
		}
		return nil
	case block.Resource == nil:
	case block.Resource.Resource.TextResourceContents != nil:
		resource := block.Resource.Resource.TextResourceContents
		name, _ := b.mention(resource.Uri)
		fmt.Fprintf(&b.embedded, "\n\n<context for=%q>\n%s\n</context>", name, resource.Text)
		return nil
	case block.Resource.Resource.BlobResourceContents != nil:
		resource := block.Resource.Resource.BlobResourceContents
		return b.attach(path.Base(resource.Uri), resource.Blob)
	}
	return errors.New("the prompt has a kind of content that kicode does not know; send text, files, images or sound")
}

// word adds to the typed text, with a space where two blocks would run together.
func (b *blocks) word(text string) {
	const spaces = " \t\n"
	if sofar := b.typed.String(); sofar != "" && strings.TrimRight(sofar, spaces) == sofar && strings.TrimLeft(text, spaces) == text {
		b.typed.WriteByte(' ')
	}
	b.typed.WriteString(text)
}

// mention puts a resource among the words: a file as @path with its lines, and anything else by its address.
func (b *blocks) mention(uri string) (name string, local bool) {
	name, b.afterText = uri, false
	address, err := url.Parse(uri)
	if local = err == nil && address.Scheme == "file"; local {
		file := address.Path
		if rest := strings.TrimPrefix(file, "/"); filepath.VolumeName(rest) != "" {
			file = rest // file:///C:/dir
		}
		name = attach.Mention(b.name(filepath.FromSlash(file)))
		if strings.HasPrefix(address.Fragment, "L") {
			name += "#" + strings.Replace(address.Fragment, ":", "-", 1) // Zed writes L10:20
		}
	}
	b.word(name)
	return name, local
}

func (b *blocks) attach(name, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return fmt.Errorf("the attachment %q is not valid base64; attach it again", name)
	}
	media, err := attach.Decode(name, data)
	b.media = append(b.media, media)
	return err
}
