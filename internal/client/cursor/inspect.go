package cursor

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

func inspect(p *client.Project) []finding.Finding {
	var found []finding.Finding
	for _, name := range append(p.Nested(permissionsFile), permissionsFile) {
		found = append(found, inspectPermissions(client.ReadConfig(p.Files, name))...)
	}
	for _, file := range p.Files.Paths() {
		if strings.HasPrefix(file, rulesDir+"/") && path.Ext(file) == ".md" && !strings.EqualFold(path.Base(file), "README.md") {
			found = append(found, finding.New(finding.Notice, "rule-not-loaded", "Cursor loads only rules that end in .mdc").
				At(file, 0).Fixed("Rename it, or move it to .heeler/rules."))
		}
	}
	return found
}

func inspectPermissions(c client.Config) []finding.Finding {
	var found []finding.Finding
	if problem, line := refused(c); problem != "" {
		found = append(found, finding.New(finding.Error, "setting-invalid", "Cursor's CLI does not start, because %s", problem).
			At(c.Path, line).Fixed("Mend that. All other settings belong in ~/.cursor/cli-config.json."))
	}
	checks := client.If(c.Path != permissionsFile, client.Check{
		Key: "permissions.deny", Severity: finding.Warning, Code: "approvals-loosened", Fix: "Move its rules into the policy. The guard still judges every call.",
		Says: "this list replaces the project's deny rules when Cursor starts in this folder",
	})
	return append(found, c.Check(append(checks, client.Check{
		Key: "permissions.allow", Is: `"Shell(*)"`, Severity: finding.Warning, Code: "approvals-loosened",
		Says: `allowing "Shell(*)" keeps Cursor from asking first`, Fix: "Allow single commands instead. The guard still judges every call.",
	})...)...)
}

// refused says why the CLI would not start with a permissions file, and where.
func refused(c client.Config) (problem string, line int) {
	if problem := c.NotPlainJSON(); problem != "" {
		return problem, 1
	}
	for _, field := range c.Table() {
		if field.Name != "permissions" {
			return fmt.Sprintf(`this file has the key %q; only "permissions" may stand here`, field.Name), c.Line(field.Name)
		}
	}
	for _, name := range []string{"allow", "deny"} {
		if v := c.Get("permissions", name); v != nil && c.List("permissions", name) == nil && !client.Equal(v, settings.List{}) {
			return "permissions." + name + " is not a list", c.Line("permissions", name)
		}
	}
	return "", 0
}

// dropped says why Cursor would run no hook of a file, or returns "".
func dropped(file client.Config) string {
	if file.Err != nil {
		return "it cannot be parsed"
	}
	if _, ok := file.Get("version").(settings.Int); !ok {
		return `it lacks "version": 1`
	}
	for _, event := range file.Table("hooks") {
		list, ok := event.Value.(settings.List)
		if !ok {
			return "hooks." + event.Name + " is not a list"
		}
		for _, hook := range list {
			if client.TextOf(hook, "command")+client.TextOf(hook, "prompt") == "" {
				return "a hook under " + event.Name + " has no command"
			}
		}
	}
	return ""
}

const userDirVar = "CURSOR_CONFIG_DIR"

func userConfig(w *client.Workstation) client.Config {
	return client.UserDir{Variable: userDirVar, Usual: ".cursor"}.Config(w, "cli-config.json")
}

// lostDenials names the user's own deny rules that the project's list displaces.
func lostDenials(w *client.Workstation) string {
	project := w.Config(w.Root, permissionsFile).Texts("permissions", "deny")
	lost := slices.DeleteFunc(userConfig(w).Texts("permissions", "deny"), func(rule string) bool { return slices.Contains(project, rule) })
	if len(project) == 0 || len(lost) == 0 {
		return ""
	}
	return fmt.Sprintf("The project's deny rules are reported to replace your own in Cursor's CLI, so %s may not hold here", settings.JSON(settings.Strings(lost...)))
}

func trust(t *client.Trust, _ *client.Project, w *client.Workstation) error {
	if lost := lostDenials(w); lost != "" {
		t.Note("%s.", lost)
	}
	return nil
}

func diagnose(d *client.Checkup) {
	user := userConfig(d.W)
	if lost := lostDenials(d.W); lost != "" {
		d.Add(user.At(finding.New(finding.Notice, "differs-from-user", "%s", lost), "permissions", "deny").Fixed("Add them to the policy."))
	}
	if d.W.OS == "windows" && d.W.Getenv("SHELL") != "" {
		d.Add(finding.New(finding.Warning, "hook-disabled", "SHELL is set, so every hook is reported to fail, which blocks every call").
			Fixed("Start Cursor from PowerShell or cmd, not from Git Bash."))
	}
	d.Sources = append(client.If(user.Data != nil, client.Source{Kind: "settings", Path: user.Path}), d.Sources...)
}
