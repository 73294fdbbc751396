package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kicode/providers"
	"kicode/tools"
)

const (
	maxImages     = 8
	maxImageBytes = 10 << 20
)

// render turns a server's result into ours. The agent caps and redacts the text.
func render(result *sdk.CallToolResult) (tools.Result, error) {
	var rendered tools.Result
	var parts []string
	for _, content := range result.Content {
		if image := imageIn(content); image != nil && len(rendered.Media) < maxImages {
			rendered.Media = append(rendered.Media, *image)
			parts = append(parts, fmt.Sprintf("[%s, attached]", image.Type))
		} else {
			parts = append(parts, textOf(content))
		}
	}
	if result.StructuredContent != nil && !slices.ContainsFunc(parts, func(part string) bool { return repeats(part, result.StructuredContent) }) {
		parts = append(parts, string(encode(result.StructuredContent)))
	}
	text := strings.Join(parts, "\n")
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	if result.IsError {
		return tools.Result{}, errors.New(cmp.Or(strings.TrimPrefix(text, "Error: "), "the tool failed and gave no reason"))
	}
	rendered.Text = cmp.Or(text, "(no output)")
	if lines := strings.Count(strings.TrimSpace(text), "\n") + 1; lines > 1 {
		rendered.Outcome = fmt.Sprintf("%d lines", lines)
	}
	return rendered, nil
}

// repeats reports whether text already says what the structured result does:
// as its JSON, or as the one value that it wraps.
func repeats(text string, structured any) bool {
	var parsed any
	if json.Unmarshal([]byte(text), &parsed) != nil {
		parsed = text
	}
	same := func(value any) bool { return value == text || string(encode(value)) == string(encode(parsed)) }
	if wrapper, ok := structured.(map[string]any); ok && len(wrapper) == 1 {
		for _, value := range wrapper {
			if same(value) {
				return true
			}
		}
	}
	return same(structured)
}

// imageIn returns content that a model can be shown as a picture.
func imageIn(content sdk.Content) *providers.Media {
	var image providers.Media
	switch content := content.(type) {
	case *sdk.ImageContent:
		image.Data = content.Data
	case *sdk.EmbeddedResource:
		if content.Resource != nil {
			image.Data = content.Resource.Blob
		}
	}
	// Endpoints refuse an image whose stated type is wrong, so the bytes decide.
	image.Type = http.DetectContentType(image.Data)
	if len(image.Data) > maxImageBytes || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.Type) {
		return nil
	}
	return &image
}

func textOf(content sdk.Content) string {
	leftOut := func(kind string, data []byte) string {
		return fmt.Sprintf("[%s of %d bytes, left out]", kind, len(data))
	}
	switch content := content.(type) {
	case *sdk.TextContent:
		return content.Text
	case *sdk.ImageContent:
		return leftOut(content.MIMEType, content.Data)
	case *sdk.AudioContent:
		return leftOut(content.MIMEType, content.Data)
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", content.Name, content.URI, content.Description))
	case *sdk.EmbeddedResource:
		if resource := content.Resource; resource != nil && len(resource.Blob) > 0 {
			return leftOut(resource.URI, resource.Blob)
		} else if resource != nil {
			return resource.URI + ":\n" + resource.Text
		}
	}
	return "[content of an unknown kind, left out]"
}

// encode writes decoded JSON again, with < and & left readable.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return bytes.TrimSpace(out.Bytes())
}
