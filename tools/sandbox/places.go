package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

func homeDir() string {
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	if !filepath.IsAbs(home) {
		return ""
	}
	return home
}

func under(dir, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func temporaryDirs() []string { return []string{"/tmp", "/var/tmp", os.TempDir()} }

// credentials are the usual places of keys, tokens and passwords.
func credentials() []string {
	paths := under(homeDir(), `.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .pypirc .pgpass
		.vault-token .password-store .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
		.terraform.d/credentials.tfrc.json .cache/huggingface/token .config/gh .config/glab-cli .config/gcloud .config/op
		.config/rclone .config/git/credentials .config/github-copilot .local/share/keyrings .local/share/opencode
		.claude .claude.json .codex .gemini .mozilla .config/google-chrome .config/chromium
		.bash_history .zsh_history Library/Keychains Library/Cookies`)
	for _, variable := range []string{"GNUPGHOME", "GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "KUBECONFIG"} {
		paths = append(paths, filepath.SplitList(os.Getenv(variable))...)
	}
	return paths
}

// buildCaches names single tools' folders: the cache folder as a whole also holds programs and tokens.
func buildCaches(project string) []string {
	paths := under(homeDir(), ".npm/_cacache .npm/_logs .cargo/registry .gradle/caches .m2/repository .ccache .bun/install/cache")
	cache, err := os.UserCacheDir()
	if err != nil {
		return paths
	}
	goCache := goSetting("GOCACHE")
	if goCache == "" {
		goCache = filepath.Join(cache, "go-build")
	}
	if _, err := os.Stat(filepath.Join(project, "go.mod")); err == nil && filepath.IsAbs(goCache) {
		_ = os.MkdirAll(goCache, 0o755) // go refuses to work without it, and could not make it from inside
	}
	paths = append(paths, goCache, os.Getenv("CCACHE_DIR"), os.Getenv("CARGO_TARGET_DIR"))
	return append(paths, under(cache, "golangci-lint staticcheck gopls pip uv yarn pnpm node-gyp deno ccache sccache zig bazel composer")...)
}

// goSetting reads a variable as go does: from the environment, else from what `go env -w` stored.
func goSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	dir, _ := os.UserConfigDir()
	stored, _ := os.ReadFile(filepath.Join(dir, "go", "env"))
	_, rest, _ := strings.Cut("\n"+string(stored), "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
