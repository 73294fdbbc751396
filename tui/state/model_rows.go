package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/tools/plural"
	"kicode/tui/layout"
)

// modelOffer is the Value of a row that stands for a model.
type modelOffer struct {
	providers.Route
	free bool
}

func priceFilters() []Filter {
	// A row that only says what is wrong with a provider belongs under every tab.
	only := func(free bool) func(Row) bool {
		return func(row Row) bool {
			offer, ok := row.Value.(modelOffer)
			return !ok || offer.free == free
		}
	}
	return []Filter{{Name: "all"}, {"free", only(true)}, {"paid", only(false)}}
}

func endpointName(endpoint providers.Endpoint) string { return cmp.Or(endpoint.Name, endpoint.Host()) }

// refresh makes the list's rows, title and note.
func (p *modelPicker) refresh() {
	recent := p.Recent
	if own := (catalog.Choice{BaseURL: p.tab.Status.BaseURL, Model: p.tab.Status.Model}); !slices.Contains(recent, own) {
		recent = slices.Concat([]catalog.Choice{own}, recent)
	}
	rows := slices.Concat(p.shortcuts("Recent", recent), p.shortcuts("Favorites", p.Favorites))
	var count, free int
	var asking, failed []string
	for _, shelf := range p.All {
		name := endpointName(shelf.Endpoint)
		switch err := cmp.Or(shelf.Unusable, shelf.Failure); {
		case err != nil:
			rows = append(rows, Row{Group: name, Label: shelf.Endpoint.Host(), Disabled: shelf.reason(err), Help: err.Error()})
			if shelf.Failure != nil {
				failed = append(failed, name+" "+shelf.reason(err))
			}
		case shelf.Asking:
			asking = append(asking, name)
		case len(shelf.Models) == 0:
			rows = append(rows, Row{Group: name, Label: shelf.Endpoint.Host(), Disabled: "lists no models; type one's id"})
		}
		rows = slices.Grow(rows, len(shelf.Models))
		for _, model := range shelf.Models {
			if count++; model.Free {
				free++
			}
			rows = append(rows, p.row(name, shelf, model))
		}
	}
	if p.list.Title = layout.Dotted(modelsTitle, plural.Count(count, "model")); free > 0 {
		p.list.Title += fmt.Sprintf(" · %d free", free)
	}
	switch p.list.Note = strings.Join(failed, "; "); {
	case len(asking) > 0:
		p.list.Note = layout.Dotted("asking "+strings.Join(asking, ", ")+"…", p.list.Note)
	case len(p.All) == 0:
		p.list.Note = "nothing is connected yet; /connect adds a service or a local server"
	}
	// A search that was typed before the models came is for them, not for the row that repeats it.
	if row, _ := p.list.Selected(); row.Group == unlisted {
		p.list.resetRows(rows)
	} else {
		p.list.setRows(rows)
	}
}

// shortcuts are the rows for those of some choices whose endpoint is in the list.
func (p *modelPicker) shortcuts(group string, choices []catalog.Choice) (rows []Row) {
	for _, choice := range choices {
		if i := slices.IndexFunc(p.All, func(shelf Shelf) bool { return shelf.Endpoint.BaseURL == choice.BaseURL }); i >= 0 {
			model, _ := p.All[i].find(choice.Model)
			row := p.row(group, p.All[i], model)
			if len(p.All) > 1 {
				row.Detail = layout.Dotted(endpointName(p.All[i].Endpoint), row.Detail)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (p *modelPicker) row(group string, shelf Shelf, model catalog.Model) Row {
	endpoint, status := shelf.Endpoint, &p.tab.Status
	row := Row{
		ID: endpoint.Name + " " + model.ID, Group: group, Label: model.ID, Keywords: model.Name + " " + model.Tier,
		Disabled: model.Unusable, Value: modelOffer{providers.Route{Endpoint: endpoint, Model: model.ID}, model.Free},
		Current: model.ID == status.Model && endpoint.BaseURL == status.BaseURL && endpoint.Name == status.Provider,
	}
	switch {
	case model.Free:
		row.Detail = "FREE"
	case model.Price != nil:
		row.Detail = fmt.Sprintf("paid · $%.4g in, $%.4g out", model.Price.Input, model.Price.Output)
	}
	if model.Window > 0 {
		row.Detail = layout.Dotted(row.Detail, layout.Tokens(model.Window))
	}
	if shelf.Unusable != nil {
		row.Disabled = shelf.reason(shelf.Unusable)
	}
	if slices.Contains(p.Favorites, catalog.Choice{BaseURL: endpoint.BaseURL, Model: model.ID}) {
		row.Mark = "★"
	}
	return row
}

const (
	modelsTitle = "Select model"
	unlisted    = "Not listed"
)

// typedRow offers the query as a model's id on the first usable endpoint, unless that lists it.
func (p *modelPicker) typedRow(query string) (Row, bool) {
	i := slices.IndexFunc(p.All, func(shelf Shelf) bool { return shelf.Unusable == nil })
	if i < 0 || strings.Contains(query, " ") {
		return Row{}, false
	}
	model, listed := p.All[i].find(query)
	row := p.row(unlisted, p.All[i], model)
	row.Detail = "try this id on " + endpointName(p.All[i].Endpoint)
	return row, !listed
}
