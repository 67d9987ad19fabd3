package codex

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Inspect implements client.Pack.
func (Pack) Inspect(p *client.Project) []finding.Finding {
	in := inspection{p: p}
	if p.Files.Exists(overrideFile) {
		in.add(finding.New(finding.Error, "instructions-overridden", "Codex loads %s in place of AGENTS.md, even if it is empty", overrideFile).
			At(overrideFile, 1).Fixed("Delete it. Put what it says in %s/rules, or in your own ~/.codex/AGENTS.md.", policy.Dir))
	}
	if problem := droppedHooks(client.ReadConfig(p.Files, hooksFile)); problem != "" {
		in.add(finding.New(finding.Error, "hook-disabled", "Codex drops every hook in this file, because %s", problem).
			At(hooksFile, 1).Fixed("Mend that, and keep the rest of the file."))
	}
	in.config(client.ReadConfig(p.Files, configFile))
	// A subfolder's settings win over the root's when Codex starts there.
	for _, file := range p.Nested(configFile) {
		in.config(client.ReadConfig(p.Files, file))
	}
	for _, file := range p.Files.Paths() {
		if path.Ext(file) == ".rules" && strings.HasSuffix("/"+path.Dir(file), "/"+path.Dir(rulesFile)) {
			in.rules(file)
		}
	}
	return in.findings
}

type inspection struct {
	p        *client.Project
	findings []finding.Finding
}

func (in *inspection) add(f finding.Finding) { in.findings = append(in.findings, f) }

// droppedHooks says why Codex would ignore a hooks file, or returns "".
func droppedHooks(file client.Config) string {
	var shape struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []struct {
				Type, Command string
				Timeout       uint64
			}
		}
	}
	switch {
	case file.Data == nil:
		return ""
	case file.NotPlainJSON() != "":
		return file.NotPlainJSON()
	case json.Unmarshal(file.Data, &shape) != nil:
		return "a hook in it has a value of the wrong type"
	}
	for _, field := range file.Table() {
		if field.Name != "hooks" && field.Name != "description" {
			return fmt.Sprintf(`it has the top-level key %q; only "hooks" and "description" may stand there`, field.Name)
		}
	}
	return ""
}

func (in *inspection) config(c client.Config) {
	box := in.p.Policy.Sandbox
	nested := c.Path != configFile && box.Level != policy.Off
	ours := newSandbox(in.p).name()
	for _, check := range []struct {
		key          string
		bad          bool
		code, effect string
	}{
		{"features.hooks", c.Is(false, "features", "hooks"), "hook-disabled", "switches the guard off"},
		{"features.codex_hooks", c.Is(false, "features", "codex_hooks"), "hook-disabled", "switches the guard off"},
		{"features.unified_exec_tty", c.Is(true, "features", "unified_exec_tty"), "hook-disabled", "lets an agent type commands that no hook sees"},
		{"approval_policy", slices.Contains([]string{"never", "on-failure"}, c.Text("approval_policy")), "approvals-loosened", "keeps Codex from asking first"},
		{"approval_policy", c.Text("approval_policy") == "untrusted", "setting-invalid", "keeps Codex from starting"},
		{"approvals_reviewer", !slices.Contains([]string{"", "user"}, c.Text("approvals_reviewer")), "approvals-loosened", "lets a model answer in place of a human"},
		{"sandbox_mode", c.Text("sandbox_mode") == "danger-full-access", "sandbox-loosened", "asks for no sandbox at all"},
		{"sandbox_mode", nested && c.Text("sandbox_mode") == "workspace-write", "sandbox-loosened", "discards Heeler's sandbox profile in this folder"},
		{"default_permissions", c.Text("default_permissions") == ":danger-full-access", "sandbox-loosened", "switches the sandbox off"},
		{"default_permissions", nested && !slices.Contains([]string{"", ours, ":read-only", ":danger-full-access"}, c.Text("default_permissions")),
			"sandbox-loosened", "replaces Heeler's sandbox profile in this folder"},
		{"permissions." + ours, nested && c.Get("permissions", ours) != nil, "sandbox-loosened", "changes Heeler's sandbox profile in this folder"},
		{"sandbox_workspace_write.network_access", !box.Network && c.Is(true, "sandbox_workspace_write", "network_access"),
			"sandbox-loosened", "opens the network wherever the profile is not used; the policy's key is [sandbox] network"},
		{"sandbox_workspace_write.writable_roots", len(c.List("sandbox_workspace_write", "writable_roots")) > 0,
			"sandbox-loosened", "opens folders wherever the profile is not used; the policy's key is [sandbox] writable"},
	} {
		if key := strings.Split(check.key, "."); check.bad {
			in.add(finding.New(finding.Error, check.code, "%s = %s %s", check.key, settings.JSON(c.Get(key...)), check.effect).
				At(c.Path, c.Line(key...)).Fixed("Remove it, then run `heeler sync`."))
		}
	}
	in.specialPaths(c)
}

// specialPaths finds the keys that Codex accepts and then ignores.
func (in *inspection) specialPaths(c client.Config) {
	valid := []string{":workspace_roots", ":root", ":minimal", ":tmpdir", ":slash_tmp"}
	for _, profile := range c.Table("permissions") {
		for _, entry := range c.Table("permissions", profile.Name, "filesystem") {
			if !strings.HasPrefix(entry.Name, ":") || slices.Contains(valid, entry.Name) {
				continue
			}
			fix := "Correct it: " + match.Hint(entry.Name, valid)
			if name, _, _ := strings.Cut(entry.Name, "/"); slices.Contains([]string{":workspace", ":workspace_roots", ":project_roots", ":cwd"}, name) {
				fix = `List the path in the table ":workspace_roots".`
			}
			in.add(finding.New(finding.Error, "special-path-unknown", "%q is misspelt or obsolete, so it may protect nothing", entry.Name).
				At(c.Path, c.Line("permissions", profile.Name, "filesystem", entry.Name)).Fixed("%s", fix))
		}
	}
}

func (in *inspection) rules(file string) {
	text, _ := in.p.Files.Read(file)
	for _, line := range allowRuleLines(string(text)) {
		in.add(finding.New(finding.Error, "sandbox-loosened", "this rule allows a command, which Codex then runs unasked and outside the sandbox").
			At(file, line).Fixed(`Remove it, or give it decision="prompt". Open what the command needs under [sandbox] in %s.`, policy.File))
	}
}
