package plain

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"kicode/agent/host"
	"kicode/providers/catalog"
	"kicode/tools/plural"
	"kicode/tui/text"
)

const unknown = "—"

// Models prints what the configured endpoint serves.
func Models(ctx context.Context, h *host.Host, w io.Writer) error {
	settings := h.Config()
	endpoint, err := settings.Endpoint()
	if err != nil {
		return Usage(err)
	}
	models, err := h.Catalog().Models(ctx, endpoint)
	if err != nil {
		return err
	}
	rows := [][]string{{"  MODEL", "TIER", "CTX", "TOOLS", "COST"}}
	free, toolless := 0, 0
	for _, model := range models {
		mark, tools, window := "  ", unknown, unknown
		if model.ID == settings.Model {
			mark = "* "
		}
		if model.Tools != nil && *model.Tools {
			tools = "yes"
		} else if model.Tools != nil {
			tools, toolless = "NO", toolless+1
		}
		if model.Window > 0 {
			window = shortCount(model.Window)
		}
		if model.Free {
			free++
		}
		rows = append(rows, []string{mark + model.ID, cmp.Or(model.Tier, unknown), window, tools, cost(model)})
	}

	summary := []string{plural.Count(len(models), "model"), fmt.Sprintf("%d free", free)}
	if toolless > 0 {
		summary = append(summary, fmt.Sprintf("%d cannot call tools", toolless))
	}
	if current := "current: " + settings.Model; slices.ContainsFunc(models, func(m catalog.Model) bool { return m.ID == settings.Model }) {
		summary = append(summary, current)
	} else if settings.Model != "" {
		summary = append(summary, current+" (not offered here)")
	}
	return table(w, append(rows, nil, []string{strings.Join(summary, " · ")}))
}

func cost(model catalog.Model) string {
	switch {
	case model.Free:
		return "FREE"
	case model.Price != nil:
		return fmt.Sprintf("paid · $%.4g in, $%.4g out per 1M", model.Price.Input, model.Price.Output)
	}
	return unknown
}

func shortCount(n int) string {
	if n >= 1_000_000 {
		return fmt.Sprintf("%.2gM", float64(n)/1e6)
	}
	return fmt.Sprintf("%dk", n/1000)
}

// Sessions prints the workspace's sessions, newest first.
func Sessions(h *host.Host, streams Streams) error {
	listed, err := h.Store().List()
	if err != nil {
		return err
	}
	if len(listed) == 0 {
		fmt.Fprintln(streams.Err, "no sessions are recorded for", text.Clean(h.Root()))
		return nil
	}
	rows := [][]string{{"ID", "UPDATED", "TITLE"}}
	for _, info := range listed {
		rows = append(rows, []string{info.ID, info.Updated.Local().Format("2006-01-02 15:04"), info.Title})
	}
	return table(streams.Out, rows)
}

func table(w io.Writer, rows [][]string) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Clean(cell)
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	return columns.Flush()
}
