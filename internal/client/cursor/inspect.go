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

// Inspect implements client.Pack.
func (Pack) Inspect(p *client.Project) []finding.Finding {
	var found []finding.Finding
	if problem := dropped(client.ReadConfig(p.Files, hooksFile)); problem != "" {
		found = append(found, finding.New(finding.Error, "hook-disabled", "Cursor drops every hook in this file, because %s", problem).
			At(hooksFile, 1).Fixed("Mend that, and keep the rest of the file."))
	}
	for _, name := range append(p.Nested(permissionsFile), permissionsFile) {
		found = append(found, inspectPermissions(client.ReadConfig(p.Files, name))...)
	}
	for _, file := range p.Files.Paths() {
		if strings.HasPrefix(file, manifest().RulesDir+"/") && path.Ext(file) == ".md" && !strings.EqualFold(path.Base(file), "README.md") {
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
	if c.Path != permissionsFile && c.Get("permissions", "deny") != nil {
		found = append(found, finding.New(finding.Warning, "approvals-loosened", "this list replaces the project's deny rules when Cursor starts in this folder").
			At(c.Path, c.Line("permissions", "deny")).Fixed("Move its rules into the policy. The guard still judges every call."))
	}
	if slices.Contains(c.List("permissions", "allow"), settings.Value(settings.String("Shell(*)"))) {
		found = append(found, finding.New(finding.Warning, "approvals-loosened", `allowing "Shell(*)" keeps Cursor from asking first`).
			At(c.Path, c.Line("permissions", "allow")).Fixed("Allow single commands instead. The guard still judges every call."))
	}
	return found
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
