package routes

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"kicode/providers"
	"kicode/providers/catalog"
	"kicode/providers/wire"
)

const (
	keyTimeout  = 5 * time.Second
	keyLifetime = time.Minute
)

// keyReport is what OpenRouter says that a key has left.
type keyReport struct {
	credit string
	free   quota // shared by all of its free models
	at     time.Time
}

// keyReports returns, by host, the reports that could be had.
func (b *Book) keyReports(ctx context.Context, endpoints []providers.Endpoint) map[string]keyReport {
	reports := map[string]keyReport{}
	for _, endpoint := range endpoints {
		if endpoint.Key == "" || catalog.At(endpoint.BaseURL).ID != catalog.OpenRouter {
			continue
		}
		if report, ok := b.keyReport(ctx, endpoint); ok {
			reports[endpoint.Host()] = report
		}
	}
	return reports
}

// lastReport is the zero report for a key that has not been asked about.
func (b *Book) lastReport(key string) keyReport {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.accounts[key]
}

func isFree(model string) bool { return strings.HasSuffix(model, ":free") }

func (b *Book) keyReport(ctx context.Context, endpoint providers.Endpoint) (keyReport, bool) {
	report := b.lastReport(endpoint.Key)
	if time.Since(report.at) < keyLifetime {
		return report, true
	}
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	var answer struct {
		Data struct {
			Limit     *float64 `json:"limit"`
			Remaining *float64 `json:"limit_remaining"`
			Today     *float64 `json:"usage_daily"`
			Free      *struct {
				Limit     int `json:"limit"`
				Remaining int `json:"remaining"`
			} `json:"free_model_daily_requests"`
		} `json:"data"`
	}
	body, err := wire.Get(ctx, endpoint, endpoint.BaseURL+"/key", nil)
	if err != nil || json.Unmarshal(body, &answer) != nil {
		return keyReport{}, false
	}
	report = keyReport{at: time.Now()}
	switch key := answer.Data; {
	case key.Limit != nil && key.Remaining != nil:
		report.credit = fmt.Sprintf("$%.2f of $%.2f left on the key", *key.Remaining, *key.Limit)
	case key.Today != nil:
		report.credit = fmt.Sprintf("$%.2f spent today", *key.Today)
	}
	if free := answer.Data.Free; free != nil && free.Limit > 0 {
		const day = 24 * time.Hour
		report.free = quota{"free requests", free.Limit, max(free.Remaining, 0), report.at.Truncate(day).Add(day)}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accounts[endpoint.Key] = report
	return report, true
}
