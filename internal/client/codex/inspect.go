package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/match"
	"heeler/internal/policy"
)

func inspect(p *client.Project) []finding.Finding {
	found := client.If(p.Content.Instructions != "" && p.Files.Exists(overrideFile),
		finding.New(finding.Error, "instructions-overridden", "Codex loads %s in place of AGENTS.md, even if it is empty", overrideFile).
			At(overrideFile, 1).Fixed("Delete it. Put what it says in %s/rules, or in your own ~/.codex/AGENTS.md.", policy.Dir))
	// A subfolder's settings win over the root's when Codex starts there.
	for _, file := range append([]string{configFile}, p.Nested(configFile)...) {
		c := client.ReadConfig(p.Files, file)
		found = slices.Concat(found, c.Check(checks(p, file != configFile)...), specialPaths(c))
	}
	for _, file := range p.Files.Paths() {
		if path.Ext(file) == ".rules" && strings.HasSuffix("/"+path.Dir(file), "/"+path.Dir(rulesFile)) {
			text, _ := p.Files.Read(file)
			for _, line := range allowRuleLines(string(text)) {
				found = append(found, finding.New(finding.Error, "sandbox-loosened", "this rule allows a command, which Codex then runs unasked and outside the sandbox").
					At(file, line).Fixed(`Remove it, or give it decision="prompt". Open what the command needs under [sandbox] in %s.`, policy.File))
			}
		}
	}
	return found
}

func checks(p *client.Project, nested bool) []client.Check {
	box, ours := p.Policy.Sandbox, newSandbox(p).name()
	all := slices.Concat([]client.Check{
		{Key: "features.hooks", Is: "false", Code: "hook-disabled", Says: "%s switches the guard off"},
		{Key: "features.codex_hooks", Is: "false", Code: "hook-disabled", Says: "%s switches the guard off"},
		{Key: "features.unified_exec_tty", Is: "true", Code: "hook-disabled", Says: "%s lets an agent type commands that no hook sees"},
		{Key: "approval_policy", Is: `"never" "on-failure"`, Code: "approvals-loosened", Says: "%s keeps Codex from asking first"},
		{Key: "approval_policy", Is: `"untrusted"`, Code: "setting-invalid", Says: "%s keeps Codex from starting"},
		{Key: "approvals_reviewer", Unless: `"user" ""`, Code: "approvals-loosened", Says: "%s lets a model answer in place of a human"},
		{Key: "sandbox_mode", Is: `"danger-full-access"`, Says: "%s asks for no sandbox at all"},
		{Key: "default_permissions", Is: `":danger-full-access"`, Says: "%s switches the sandbox off"},
		{Key: "sandbox_workspace_write.writable_roots", Unless: "[]", Says: "%s opens folders wherever the profile is not used; the policy's key is [sandbox] writable"},
	}, client.If(nested && box.Level != policy.Off,
		client.Check{Key: "sandbox_mode", Is: `"workspace-write"`, Says: "%s discards Heeler's sandbox profile in this folder"},
		client.Check{Key: "default_permissions", Unless: `"" ":read-only" ":danger-full-access" "` + ours + `"`, Says: "%s replaces Heeler's sandbox profile in this folder"},
		client.Check{Key: "permissions." + ours, Says: "%s changes Heeler's sandbox profile in this folder"},
	), client.If(!box.Network, client.Check{
		Key: "sandbox_workspace_write.network_access", Is: "true", Says: "%s opens the network wherever the profile is not used; the policy's key is [sandbox] network",
	}))
	for i := range all {
		all[i].Code, all[i].Fix = cmp.Or(all[i].Code, "sandbox-loosened"), "Remove it, then run `heeler sync`."
	}
	return all
}

// specialPaths finds the keys that Codex accepts and then ignores.
func specialPaths(c client.Config) (found []finding.Finding) {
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
			found = append(found, finding.New(finding.Error, "special-path-unknown", "%q is misspelt or obsolete, so it may protect nothing", entry.Name).
				At(c.Path, c.Line("permissions", profile.Name, "filesystem", entry.Name)).Fixed("%s", fix))
		}
	}
	return found
}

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
