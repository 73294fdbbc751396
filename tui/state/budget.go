package state

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"kicode/tui/layout"
)

func budget(s *State, amount string) {
	tab := s.Tab()
	tokens, ok := parseTokens(amount)
	if amount != "" && !ok {
		s.Refuse("usage: /budget 500000, or 500k; 0 removes it")
		return
	}
	s.inSession(func(env Env) Then {
		if amount != "" {
			env.Session.SetBudget(tokens)
		}
		status := env.Session.Status()
		return func(*State) {
			spent := status.Usage.Total()
			tab.Note("budget: " + cmp.Or(share(spent, status.Budget), "none; "+layout.Tokens(spent)+" tokens so far"))
		}
	})
}

// parseTokens reads a count such as 500000, 500,000, 500k or 1.5m.
func parseTokens(amount string) (int, bool) {
	n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "", "k", "e3", "m", "e6").Replace(strings.ToLower(amount)), 64)
	whole := math.Round(n)
	return int(whole), err == nil && n >= 0 && n <= math.MaxInt32 && math.Abs(n-whole) < 1e-6
}
