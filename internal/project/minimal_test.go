package project

import (
	"os"
	"path/filepath"
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/policy"
)

func folderWith(t *testing.T, files ...string) string {
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := fsys.WriteFile(filepath.Join(root, files[i]), []byte(files[i+1]), os.ModePerm); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestAnyTwoClientsNeedAtMostTenFiles(t *testing.T) {
	root, names := folderWith(t, ".prettierrc", "{}", "package.json", "{}", "CLAUDE.md", "Ours.\n"), registry.Names()
	for i, first := range names {
		for _, second := range names[:i] {
			pol, err := policy.Parse(root, Starter{Clients: []string{first, second}, Presets: []string{"node"}, Minimal: true}.Text(root))
			if err != nil {
				t.Fatal(err)
			}
			p, err := New(pol)
			if err != nil {
				t.Fatal(err)
			}
			if sync, err := p.Plan(false); err != nil || 1+len(sync.Changes) > 10 {
				t.Errorf("%s and %s: %v\n%s", first, second, err, sync.Diff())
			}
		}
	}
}

func TestTheTestCommandIsThePackageManagers(t *testing.T) {
	for _, c := range []struct {
		want, preset string
		files        []string
	}{
		{"npm test", "node", []string{"package.json", "{}"}},
		{"yarn test", "node", []string{"package.json", "{}", "yarn.lock", ""}},
		{"pnpm test", "node", []string{"package.json", "{}", "pnpm-lock.yaml", ""}},
		{"bun run test", "node", []string{"package.json", "{}", "bun.lock", ""}},
		{"yarn test", "node", []string{"package.json", `{"packageManager": "yarn@4.5.0"}`, "package-lock.json", "{}"}},
		{"npm test", "node", []string{"package.json", `{"packageManager": "rm -rf@1"}`}},
		{"python -m pytest", "python", []string{"requirements.txt", ""}},
		{"uv run pytest", "python", []string{"pyproject.toml", "", "uv.lock", ""}},
		{"poetry run pytest", "python", []string{"pyproject.toml", "[tool.poetry]\nname = \"x\"\n"}},
		{"pipenv run pytest", "python", []string{"Pipfile", ""}},
	} {
		if got := suggestedCommands(folderWith(t, c.files...), []string{c.preset}).Test; got != c.want {
			t.Errorf("%q: %q, want %q", c.files, got, c.want)
		}
	}
	workspace := folderWith(t, ".git/HEAD", "", "pnpm-lock.yaml", "", "apps/web/package.json", "{}")
	if got := nodeRunner(filepath.Join(workspace, "apps", "web")); got != "pnpm" {
		t.Errorf("a package of a workspace uses %q", got)
	}
}
