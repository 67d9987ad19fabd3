package opencode

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// inspect finds what costs OpenCode's own denials, and
// leaves the guard in force.
func inspect(p *client.Project) []finding.Finding {
	ours, _ := permissions(p, true)
	var findings []finding.Finding
	for _, file := range p.Files.Paths() {
		switch folder, _, _ := strings.Cut(strings.TrimPrefix(file, ".opencode/"), "/"); {
		case slices.Contains([]string{"opencode.json", "opencode.jsonc", configFile, configFile + "c"}, file):
			findings = append(findings, inspectConfig(client.ReadConfig(p.Files, file), ours)...)
		case strings.HasPrefix(file, ".opencode/") && (folder == "agent" || folder == "agents") && path.Ext(file) == ".md":
			findings = append(findings, inspectAgent(p.Files, file, ours)...)
		}
	}
	return findings
}

func inspectConfig(c client.Config, ours settings.Table) []finding.Finding {
	if c.Err != nil {
		return []finding.Finding{finding.New(finding.Error, "setting-invalid", "OpenCode refuses to start with this file: %v", c.Err).At(c.Path, 1).Fixed("Mend the file.")}
	}
	var findings []finding.Finding
	report := func(severity finding.Severity, rules settings.Table, key ...string) {
		for _, name := range overriding(rules, ours) {
			at := append(slices.Clone(key), name)
			findings = append(findings, overridden(severity, strings.Join(at, ".")).At(c.Path, c.Line(at...)))
		}
	}
	rules := c.Table("permission")
	switch c.Path {
	case configFile:
		first := slices.IndexFunc(rules, func(f settings.Field) bool {
			_, isOurs := ours.Get(strings.TrimSuffix(f.Name, projectSuffix))
			return isOurs && strings.HasSuffix(f.Name, projectSuffix)
		})
		if first >= 0 {
			report(finding.Error, rules[first:], "permission")
		}
	case configFile + "c":
		report(finding.Warning, rules, "permission")
	}
	for _, agent := range c.Table("agent") {
		report(finding.Warning, c.Table("agent", agent.Name, "permission"), "agent", agent.Name, "permission")
	}
	return findings
}

func overridden(severity finding.Severity, key string) finding.Finding {
	return finding.New(severity, "approvals-loosened", "%s comes after Heeler's denials and cancels them, because the last matching key wins; the guard still holds", key).
		Fixed("Remove it, or move it to permission in the opencode.json at the root, which comes before them.")
}

// overriding returns the keys among rules that would lift one of our denials if
// they came after it.
func overriding(rules, ours settings.Table) []string {
	var names []string
	for _, rule := range rules {
		patterns, isTable := rule.Value.(settings.Table)
		if !isTable {
			patterns = settings.Table{{Name: "*", Value: rule.Value}}
		}
		lifts := func(tool settings.Field) bool {
			denials, _ := tool.Value.(settings.Table)
			return covers(rule.Name, tool.Name) && slices.ContainsFunc(patterns, func(pattern settings.Field) bool {
				return !client.Equal(pattern.Value, settings.String(deny)) && slices.ContainsFunc(denials, func(denial settings.Field) bool {
					return covers(pattern.Name, strings.TrimSuffix(denial.Name, " *")) || covers(denial.Name, pattern.Name)
				})
			})
		}
		if slices.ContainsFunc(ours, lifts) {
			names = append(names, rule.Name)
		}
	}
	return names
}

// covers matches text against one of OpenCode's patterns.
func covers(pattern, text string) bool {
	if bare, ok := strings.CutSuffix(pattern, " *"); ok && bare == text {
		return true
	}
	// To path.Match a slash, a bracket and a backslash are special.
	plain := strings.NewReplacer("/", "\x00", "[", "\x01", `\`, "\x00")
	ok, _ := path.Match(plain.Replace(pattern), plain.Replace(text))
	return ok
}

// inspectAgent reads the permissions in an agent's front matter.
func inspectAgent(from client.Files, file string, ours settings.Table) []finding.Finding {
	data, _ := from.Read(file)
	front, _, _ := content.SplitFrontMatter(string(fsys.Normalize(data)))
	text, err := yaml.YAMLToJSON([]byte(front))
	if err != nil {
		return nil
	}
	parsed, _ := settings.ReadSettings("agent.json", text)
	value, _ := parsed.Get("permission")
	rules, _ := value.(settings.Table)
	var findings []finding.Finding
	for _, name := range overriding(rules, ours) {
		findings = append(findings, overridden(finding.Warning, "this agent's permission."+name).At(file, 1))
	}
	return findings
}

func flagged(w *client.Workstation, name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(w.Getenv(name)))
}

func loadsPlugins(d *client.Checkup) bool {
	switch {
	case flagged(d.W, "OPENCODE_PURE"):
		d.Add(finding.New(finding.Error, "hook-disabled", "OPENCODE_PURE makes OpenCode skip every plugin, and so the guard").Fixed("Unset it."))
	case flagged(d.W, "OPENCODE_DISABLE_PROJECT_CONFIG"):
		d.Add(finding.New(finding.Error, "hook-disabled", "OPENCODE_DISABLE_PROJECT_CONFIG makes OpenCode skip the project's plugin, denials and instructions").Fixed("Unset it."))
	default:
		d.Add(finding.New(finding.OK, "project-trusted", "OpenCode loads the project's plugin without being told to trust it"))
	}
	return true
}

// diagnose goes through the user's files. Their top-level permissions come before
// the project's, but an agent's come after.
func diagnose(d *client.Checkup) {
	w, dir := d.W, home.Path(d.W)
	ours, _ := permissions(d.P, true)
	var personal []finding.Finding
	for _, dir := range slices.DeleteFunc([]string{dir, filepath.Join(w.Home, ".opencode"), w.Getenv("OPENCODE_CONFIG_DIR")}, func(dir string) bool { return dir == "" }) {
		for _, file := range w.Disk.Glob(dir, "{config.json,opencode.json,opencode.jsonc}") {
			c, name := client.ReadConfig(w.Disk, file), filepath.Base(file)
			personal = append(personal, inspectConfig(c, ours)...)
			d.List(dir, client.Loads{Settings: name, MCP: name + "#mcp", Agents: name + "#agent", Plugins: name + "#plugin", Instructions: name + "#instructions"})
		}
		for _, file := range w.Disk.Glob(dir, "{agent,agents}/**/*.md") {
			personal = append(personal, inspectAgent(w.Disk, file, ours)...)
		}
		d.List(dir, client.Loads{
			Instructions: "AGENTS.md", Skills: "{skill,skills}/**/SKILL.md", Agents: "{agent,agents}/**/*.md", Plugins: "{plugin,plugins,tool,tools}/*.{js,ts}",
		})
	}
	for _, f := range personal {
		if f.Code = "user-loosens"; f.Severity == finding.Error {
			f.Code = "user-config-unreadable"
		}
		d.Add(f)
	}
	for _, variable := range []string{"OPENCODE_PERMISSION", "OPENCODE_CONFIG_CONTENT"} {
		if value := w.Getenv(variable); strings.Contains(value, `"allow"`) || strings.Contains(value, `"ask"`) {
			d.Add(finding.New(finding.Warning, "user-loosens", "%s comes after the project's denials, and may cancel them; the guard still holds", variable).
				Fixed("Move its rules into %s.", filepath.Join(dir, "opencode.json")))
		}
	}
	if !w.Disk.Exists(filepath.Join(dir, "AGENTS.md")) {
		d.List(dir, client.Loads{Instructions: "~/.claude/CLAUDE.md"})
	}
	file := w.Getenv("OPENCODE_CONFIG")
	d.Sources = append(d.Sources, client.If(file != "", client.Source{Kind: "settings", Path: file})...)
}
