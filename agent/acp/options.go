package acp

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"kicode/agent/config"
	"kicode/agent/gate"
	"kicode/agent/link"
	"kicode/providers"
)

// setting is something that the user picks from a list.
type setting struct {
	id, name string
	category sdk.SessionConfigOptionCategory
	current  string
	values   []string
	// open settings take values that are not listed.
	open bool
	set  func(value string) error
}

func modes() []string { return []string{string(gate.Build), string(gate.Plan)} }

func (s *session) settings() []setting {
	status := s.live.Status()
	return []setting{
		{id: "mode", name: "Mode", category: sdk.SessionConfigOptionCategoryMode, current: status.Mode, values: modes(),
			set: func(value string) error { return s.live.SetMode(gate.Mode(value)) }},
		{id: "model", name: "Model", category: sdk.SessionConfigOptionCategoryModel,
			current: qualified(status.Provider, status.Model), values: s.models(), open: true, set: s.setModel},
		{id: "effort", name: "Effort", category: sdk.SessionConfigOptionCategoryThoughtLevel,
			current: cmp.Or(status.Variant, "default"), values: config.Values("variant"), set: s.live.SetVariant},
		{id: "approve", name: "Approval", category: "_approval", current: string(status.Approval), values: config.Values("approve"),
			set: func(value string) error { return s.live.SetApproval(gate.Approval(value)) }},
	}
}

func (s *session) options() []sdk.SessionConfigOption {
	var options []sdk.SessionConfigOption
	for _, setting := range s.settings() {
		if !slices.Contains(setting.values, setting.current) {
			setting.values = slices.Insert(setting.values, 0, setting.current)
		}
		var values sdk.SessionConfigSelectOptionsUngrouped
		for _, value := range setting.values {
			values = append(values, sdk.SessionConfigSelectOption{Value: sdk.SessionConfigValueId(value), Name: cmp.Or(value, "none chosen")})
		}
		options = append(options, sdk.SessionConfigOption{Select: &sdk.SessionConfigOptionSelect{
			Id: sdk.SessionConfigId(setting.id), Name: setting.name, Category: &setting.category,
			CurrentValue: sdk.SessionConfigValueId(setting.current), Options: sdk.SessionConfigSelectOptions{Ungrouped: &values}}})
	}
	return options
}

func (s *session) showOptions() {
	if options := s.options(); !reflect.DeepEqual(options, s.shown.options) {
		s.shown.options = options
		s.send(sdk.SessionUpdate{ConfigOptionUpdate: &sdk.SessionConfigOptionUpdate{ConfigOptions: options}})
	}
}

func (s *session) set(id, value string) error {
	for _, setting := range s.settings() {
		switch {
		case setting.id != id:
		case value == setting.current:
			return nil
		case setting.open && value != "" || slices.Contains(setting.values, value):
			return setting.set(value)
		default:
			return link.InvalidParams.Errorf("%s cannot be %q; choose from %.200s", id, value, strings.Join(setting.values, ", "))
		}
	}
	return link.InvalidParams.Errorf("there is no option %q; use one of those that came with the session", id)
}

func (s *session) setOption(r *link.Request) error {
	var params struct{ ConfigID, Value string }
	if err := r.Decode(&params); err != nil {
		return err
	}
	if err := s.set(params.ConfigID, params.Value); err != nil {
		return err
	}
	s.shown.options = s.options()
	r.Reply(sdk.SetSessionConfigOptionResponse{ConfigOptions: s.shown.options})
	return nil
}

// setMode and modeState are for clients that are older than options.
func (s *session) setMode(r *link.Request) error {
	var params struct{ ModeID string }
	if err := r.Decode(&params); err != nil {
		return err
	}
	if err := s.set("mode", params.ModeID); err != nil {
		return err
	}
	r.Reply(sdk.SetSessionModeResponse{})
	return nil
}

func modeState(current string) *sdk.SessionModeState {
	state := &sdk.SessionModeState{CurrentModeId: sdk.SessionModeId(current)}
	for _, mode := range modes() {
		state.AvailableModes = append(state.AvailableModes, sdk.SessionMode{Id: sdk.SessionModeId(mode), Name: mode})
	}
	return state
}

// qualified names a model by its provider too, since two may serve the same ID.
func qualified(provider, model string) string {
	if provider == "" || model == "" {
		return model
	}
	return provider + "/" + model
}

// endpoints are the session's own, then the other declared ones.
func (s *session) endpoints() []providers.Endpoint {
	declared := s.live.Config().Endpoints()
	routes, err := s.live.Routes()
	if err != nil {
		return declared
	}
	own := routes[0].Endpoint
	return slices.Insert(slices.DeleteFunc(declared, func(e providers.Endpoint) bool { return e.Name == own.Name }), 0, own)
}

// models lists what is known without asking an endpoint.
func (s *session) models() []string {
	var values []string
	for _, endpoint := range s.endpoints() {
		for _, model := range s.host.Catalog().Cached(endpoint) {
			if model.Unusable == "" {
				values = append(values, qualified(endpoint.Name, model.ID))
			}
		}
	}
	return values
}

// fetchModels brings the list up to date. An endpoint that fails keeps its old one, and a prompt will say what is wrong.
func (s *session) fetchModels() {
	for _, endpoint := range s.endpoints() {
		s.chores.Go(func() {
			if catalog := s.host.Catalog(); catalog.Stale(endpoint) {
				if _, err := catalog.Models(s.life, endpoint); err == nil {
					s.post(s.showOptions)
				}
			}
		})
	}
}

// setModel takes provider/model, or a model of the session's own endpoint.
func (s *session) setModel(value string) error {
	endpoints := s.endpoints()
	// On an endpoint with no name, an ID such as openai/gpt-5 is not another provider's.
	unnamed := len(endpoints) > 0 && endpoints[0].Name == "" &&
		s.host.Catalog().Lookup(providers.Route{Endpoint: endpoints[0], Model: value}).ID != ""
	for _, endpoint := range endpoints {
		if model, ok := strings.CutPrefix(value, endpoint.Name+"/"); ok && endpoint.Name != "" && !unnamed {
			return s.live.SetModel(endpoint, model)
		}
	}
	return s.live.SetModel(providers.Endpoint{}, value)
}
