package theme

import (
	"math"
	"testing"

	"kicode/agent/config"
	"kicode/tui/text"
)

// contrast is the ratio of WCAG 2, from 1 to 21.
func contrast(a, b RGB) float64 {
	luminance := func(c RGB) float64 {
		linear := func(part int) float64 {
			v := float64(part) / 255
			if v <= 0.04045 {
				return v / 12.92
			}
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		r, g, b := c.Parts()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestEverySlotIsReadableOnEveryBackground(t *testing.T) {
	for _, theme := range All() {
		if theme.Inherit {
			continue
		}
		check := func(slot text.Color, background RGB, least float64) {
			if got := contrast(theme.Slots[slot], background); got < least {
				t.Errorf("%s: slot %d on %06x has contrast %.2f, want %.2f", theme.Name, slot, background, got, least)
			}
		}
		for slot := range text.Surface {
			if slot == text.Border {
				check(slot, theme.Background, 1.5)
				continue
			}
			check(slot, theme.Background, 4.5)
			check(slot, theme.Slots[text.Surface], 4.5)
			for _, tint := range theme.Slots[text.Highlight:] {
				if check(slot, tint, 3); slot == text.Default {
					check(slot, tint, 4.5)
				}
			}
		}
		check(text.Surface, theme.Background, 1.05)
		check(text.Highlight, theme.Slots[text.Surface], 1.1)
		if dark := contrast(theme.Background, 0) < contrast(theme.Background, 0xffffff); dark != theme.Dark {
			t.Errorf("%s: Dark is %v", theme.Name, theme.Dark)
		}
		for slot, colour := range theme.Slots {
			if colour == 0 {
				t.Errorf("%s leaves slot %d empty", theme.Name, slot)
			}
		}
	}
}

func TestConfigKnowsTheSameThemes(t *testing.T) {
	listed := config.Themes()
	if len(listed) != 15 || len(All()) != 15 {
		t.Fatalf("config has %d themes and we have %d, want 15", len(listed), len(All()))
	}
	for _, want := range listed {
		if got := Named(want.Name); got.Name != want.Name || got.Dark != want.Dark || got.Description == "" {
			t.Errorf("config has %+v, we have %s, dark %v", want, got.Name, got.Dark)
		}
	}
	if got := Named("no such theme").Name; got != "opencode" {
		t.Errorf("an unknown name gives %s", got)
	}
}
