package tools

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

type writeArgs struct {
	Path    string `json:"path" alias:"file_path file filename target_file absolute_path"`
	Content string `json:"content" alias:"contents text file_text file_content data"`
}

// Write is the tool that creates a file or replaces all of one.
func Write(ws *Workspace) Tool {
	return Define("write", "Create a file, or replace all of one you have read.", func(args writeArgs) (*Action, error) {
		if args.Path == "" || os.IsPathSeparator(args.Path[len(args.Path)-1]) {
			return nil, fmt.Errorf("path must name a file, not %q; its folders are made as needed", args.Path)
		}
		path := ws.locate(args.Path)
		action := ws.changeAction(path, func(file textFile) (revision, error) {
			if _, seen := ws.Seen(path); !seen && file.text != "" {
				return revision{}, errors.New("it exists and you have not read it; read it first, or use edit")
			}
			text := args.Content
			if file.mark != "" {
				text = strings.TrimPrefix(text, "\ufeff")
			}
			if lineEnd(file.text) != "" {
				text = withLineEnds(withLF(text), file.text)
			}
			return revision{text: text}, nil
		})
		if _, seen := ws.Seen(path); !seen {
			action.Reads = nil // it is created or refused, and nothing in it is shown
		}
		return action, nil
	}).Named("write_file", "create_file", "create", "write_to_file", "save_file").AsCore()
}
