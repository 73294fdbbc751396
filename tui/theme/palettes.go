package theme

import "kicode/tui/text"

// Where a well-known palette has a colour too faint to read, its lightness is
// moved just far enough to pass the contrast test.
var themes = [...]Theme{
	{
		Name: "opencode", Description: "violet on near-black", Dark: true, Background: 0x0c0b10,
		Slots: [text.Colors]RGB{
			text.Default: 0xe8e6f0, text.Muted: 0x8f8ba3, text.Accent: 0xa78bfa, text.Secondary: 0xf0a3d0,
			text.Success: 0x7fd99a, text.Warning: 0xf2c072, text.Danger: 0xf4808c, text.Info: 0x7cc4f5, text.Border: 0x3a3650,
			text.Keyword: 0xc4a1ff, text.String: 0x9bdca8, text.Number: 0xf5b07c,
			text.Comment: 0x85819a, text.Function: 0x82b8ff, text.Type: 0x6fd6d0,
			text.Surface: 0x191722, text.Highlight: 0x2e2747, text.AddedLine: 0x12281b, text.RemovedLine: 0x33161d,
		},
	},
	{
		Name: "dark", Description: "slate with teal", Dark: true, Background: 0x0f172a,
		Slots: [text.Colors]RGB{
			text.Default: 0xe2e8f0, text.Muted: 0x94a3b8, text.Accent: 0x2dd4bf, text.Secondary: 0x7dd3fc,
			text.Success: 0x4ade80, text.Warning: 0xfbbf24, text.Danger: 0xf87171, text.Info: 0x60a5fa, text.Border: 0x3b4a61,
			text.Keyword: 0xc4b5fd, text.String: 0x86efac, text.Number: 0xfdba74,
			text.Comment: 0x8494ab, text.Function: 0x7dd3fc, text.Type: 0x5eead4,
			text.Surface: 0x1a2438, text.Highlight: 0x2a3a54, text.AddedLine: 0x12332c, text.RemovedLine: 0x3a1e2b,
		},
	},
	{
		Name: "light", Description: "teal on a pale slate page", Background: 0xf8fafc,
		Slots: [text.Colors]RGB{
			text.Default: 0x1e293b, text.Muted: 0x566579, text.Accent: 0x0f766e, text.Secondary: 0x0369a1,
			text.Success: 0x147c3b, text.Warning: 0xa65908, text.Danger: 0xb91c1c, text.Info: 0x1d4ed8, text.Border: 0xbcc7d6,
			text.Keyword: 0x7e22ce, text.String: 0x166534, text.Number: 0xb4450c,
			text.Comment: 0x5f6e84, text.Function: 0x1d4ed8, text.Type: 0x0f766e,
			text.Surface: 0xebf0f5, text.Highlight: 0xcde5e4, text.AddedLine: 0xd9f5e1, text.RemovedLine: 0xfde2e2,
		},
	},
	{
		Name: "tokyo-night", Description: "deep blue with soft neon", Dark: true, Background: 0x1a1b26,
		Slots: [text.Colors]RGB{
			text.Default: 0xc0caf5, text.Muted: 0x8a93bd, text.Accent: 0x7aa2f7, text.Secondary: 0xbb9af7,
			text.Success: 0x9ece6a, text.Warning: 0xe0af68, text.Danger: 0xf7768e, text.Info: 0x7dcfff, text.Border: 0x3b4261,
			text.Keyword: 0xbb9af7, text.String: 0x9ece6a, text.Number: 0xff9e64,
			text.Comment: 0x828bb5, text.Function: 0x7aa2f7, text.Type: 0x2ac3de,
			text.Surface: 0x222436, text.Highlight: 0x2e3c64, text.AddedLine: 0x1f3330, text.RemovedLine: 0x3a2230,
		},
	},
	{
		Name: "gruvbox", Description: "warm and retro", Dark: true, Background: 0x282828,
		Slots: [text.Colors]RGB{
			text.Default: 0xebdbb2, text.Muted: 0xa99a85, text.Accent: 0xfe8019, text.Secondary: 0xd3869b,
			text.Success: 0xb8bb26, text.Warning: 0xfabd2f, text.Danger: 0xfc7060, text.Info: 0x83a598, text.Border: 0x5a524c,
			text.Keyword: 0xfc7060, text.String: 0xb8bb26, text.Number: 0xd3869b,
			text.Comment: 0xa79a8e, text.Function: 0x8ec07c, text.Type: 0xfabd2f,
			text.Surface: 0x32302f, text.Highlight: 0x504945, text.AddedLine: 0x32391c, text.RemovedLine: 0x472723,
		},
	},
	{
		Name: "nord", Description: "cool arctic blues", Dark: true, Background: 0x2e3440,
		Slots: [text.Colors]RGB{
			text.Default: 0xe5e9f0, text.Muted: 0xa3aec2, text.Accent: 0x88c0d0, text.Secondary: 0xbf9fb9,
			text.Success: 0xa3be8c, text.Warning: 0xebcb8b, text.Danger: 0xd5989e, text.Info: 0x8fabc8, text.Border: 0x4c566a,
			text.Keyword: 0x8fabc8, text.String: 0xa3be8c, text.Number: 0xbf9fb9,
			text.Comment: 0x9fa9bd, text.Function: 0x88c0d0, text.Type: 0x8fbcbb,
			text.Surface: 0x373e4d, text.Highlight: 0x465066, text.AddedLine: 0x36473f, text.RemovedLine: 0x4a3843,
		},
	},
	{
		Name: "dracula", Description: "vivid purple and pink", Dark: true, Background: 0x282a36,
		Slots: [text.Colors]RGB{
			text.Default: 0xf8f8f2, text.Muted: 0x9aa5ce, text.Accent: 0xbd93f9, text.Secondary: 0xff79c6,
			text.Success: 0x50fa7b, text.Warning: 0xffb86c, text.Danger: 0xff6d6d, text.Info: 0x8be9fd, text.Border: 0x4f5470,
			text.Keyword: 0xff79c6, text.String: 0xf1fa8c, text.Number: 0xbd93f9,
			text.Comment: 0x909cbf, text.Function: 0x50fa7b, text.Type: 0x8be9fd,
			text.Surface: 0x313442, text.Highlight: 0x44475a, text.AddedLine: 0x264235, text.RemovedLine: 0x4a2c38,
		},
	},
	{
		Name: "catppuccin", Description: "soft pastels on a dark page", Dark: true, Background: 0x1e1e2e,
		Slots: [text.Colors]RGB{
			text.Default: 0xcdd6f4, text.Muted: 0xa6adc8, text.Accent: 0xcba6f7, text.Secondary: 0xf5c2e7,
			text.Success: 0xa6e3a1, text.Warning: 0xf9e2af, text.Danger: 0xf38ba8, text.Info: 0x89b4fa, text.Border: 0x45475a,
			text.Keyword: 0xcba6f7, text.String: 0xa6e3a1, text.Number: 0xfab387,
			text.Comment: 0x9399b2, text.Function: 0x89b4fa, text.Type: 0xf9e2af,
			text.Surface: 0x29293c, text.Highlight: 0x3e4055, text.AddedLine: 0x273a35, text.RemovedLine: 0x402a3a,
		},
	},
	{
		Name: "catppuccin-latte", Description: "soft pastels on a light page", Background: 0xeff1f5,
		Slots: [text.Colors]RGB{
			text.Default: 0x4c4f69, text.Muted: 0x64677b, text.Accent: 0x8635ef, text.Secondary: 0xbc1d92,
			text.Success: 0x2f7620, text.Warning: 0x905b13, text.Danger: 0xce0f38, text.Info: 0x0b59f4, text.Border: 0xb4b9c8,
			text.Keyword: 0x8635ef, text.String: 0x2f7620, text.Number: 0xb54301,
			text.Comment: 0x64677a, text.Function: 0x0b59f4, text.Type: 0x127277,
			text.Surface: 0xe4e7ee, text.Highlight: 0xccd0da, text.AddedLine: 0xd5e9d3, text.RemovedLine: 0xf1d5dc,
		},
	},
	{
		Name: "github-light", Description: "blue on a white page", Background: 0xffffff,
		Slots: [text.Colors]RGB{
			text.Default: 0x1f2328, text.Muted: 0x59636e, text.Accent: 0x0969da, text.Secondary: 0x8250df,
			text.Success: 0x1a7f37, text.Warning: 0x966400, text.Danger: 0xcf222e, text.Info: 0x0550ae, text.Border: 0xc5ced7,
			text.Keyword: 0xcf222e, text.String: 0x0a3069, text.Number: 0x0550ae,
			text.Comment: 0x59636e, text.Function: 0x8250df, text.Type: 0x953800,
			text.Surface: 0xf1f4f7, text.Highlight: 0xd2e7fb, text.AddedLine: 0xdafbe1, text.RemovedLine: 0xffe5e3,
		},
	},
	{
		Name: "solarized-dark", Description: "Solarized on deep teal", Dark: true, Background: 0x002b36,
		Slots: [text.Colors]RGB{
			text.Default: 0xb4c0bf, text.Muted: 0x8b9b9d, text.Accent: 0x47a0de, text.Secondary: 0x8f93d2,
			text.Success: 0x8ea300, text.Warning: 0xc19200, text.Danger: 0xe87775, text.Info: 0x2ca9a0, text.Border: 0x2f5560,
			text.Keyword: 0x8ea300, text.String: 0x2ca9a0, text.Number: 0xe174a9,
			text.Comment: 0x889ca3, text.Function: 0x47a0de, text.Type: 0xc19200,
			text.Surface: 0x073642, text.Highlight: 0x134a58, text.AddedLine: 0x0f3f2c, text.RemovedLine: 0x3a2c36,
		},
	},
	{
		Name: "solarized-light", Description: "Solarized on cream", Background: 0xfdf6e3,
		Slots: [text.Colors]RGB{
			text.Default: 0x3d5259, text.Muted: 0x596d74, text.Accent: 0x1e6ea7, text.Secondary: 0x5b60bd,
			text.Success: 0x627000, text.Warning: 0x866500, text.Danger: 0xcc2522, text.Info: 0x1f756f, text.Border: 0xc5c4b2,
			text.Keyword: 0x627000, text.String: 0x1f756f, text.Number: 0xc22a74,
			text.Comment: 0x5e6d6f, text.Function: 0x1e6ea7, text.Type: 0x866500,
			text.Surface: 0xf2ebd7, text.Highlight: 0xdfd9c3, text.AddedLine: 0xe4edc4, text.RemovedLine: 0xfadccb,
		},
	},
	{
		Name: "mono", Description: "greys only", Dark: true, Background: 0x101010,
		Slots: [text.Colors]RGB{
			text.Default: 0xdadada, text.Muted: 0x909090, text.Accent: 0xffffff, text.Secondary: 0xc6c6c6,
			text.Success: 0xd0d0d0, text.Warning: 0xe4e4e4, text.Danger: 0xffffff, text.Info: 0xbcbcbc, text.Border: 0x444444,
			text.Keyword: 0xffffff, text.String: 0xb2b2b2, text.Number: 0xc6c6c6,
			text.Comment: 0x8a8a8a, text.Function: 0xeeeeee, text.Type: 0xd0d0d0,
			text.Surface: 0x1c1c1c, text.Highlight: 0x3a3a3a, text.AddedLine: 0x303030, text.RemovedLine: 0x181818,
		},
	},
	{
		Name: "contrast", Description: "the strongest contrast, on black", Dark: true, Background: 0x000000,
		Slots: [text.Colors]RGB{
			text.Default: 0xffffff, text.Muted: 0xd0d0d0, text.Accent: 0xffff00, text.Secondary: 0xff9cff,
			text.Success: 0x4dff6a, text.Warning: 0xffc233, text.Danger: 0xff8a8a, text.Info: 0x4de8ff, text.Border: 0x9a9a9a,
			text.Keyword: 0xff9cff, text.String: 0x4dff6a, text.Number: 0xffc233,
			text.Comment: 0xc6c6c6, text.Function: 0x4de8ff, text.Type: 0xffff00,
			text.Surface: 0x1a1a1a, text.Highlight: 0x1f3577, text.AddedLine: 0x00380f, text.RemovedLine: 0x4a0008,
		},
	},
	{Name: "terminal", Description: "your terminal's own colours", Dark: true, Inherit: true},
}
