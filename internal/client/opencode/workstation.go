package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/settings"
)

// UserDir implements client.Mover. The variable moves the folder above
// OpenCode's.
func (Pack) UserDir() (variable, usual string) { return "XDG_CONFIG_HOME", ".config" }

func home(w *client.Workstation) string { return filepath.Join(w.UserDir(Pack{}), "opencode") }

// Trust implements client.Pack. OpenCode asks for no trust, so this is only the
// user-level plugin.
func (Pack) Trust(_ *client.Project, w *client.Workstation) (client.Trust, error) {
	t := client.Trust{Dir: home(w)}
	if !w.ProjectOnly {
		t.Entries = []settings.Entry{{
			Path: pluginName, Kind: settings.File, Text: plugin(true),
			Why: "guards a start that loads no project files, such as in a nested repository; it is silent outside governed projects",
		}}
		t.Notes = []string{"With any plugin, OpenCode waits at start until it has installed its own plugin package from npm. If you work offline, set npm_config_offline=true."}
	}
	return t, nil
}

// Diagnose implements client.Pack.
func (Pack) Diagnose(p *client.Project, w *client.Workstation) client.Diagnosis {
	d := diagnosis{w: w}
	d.plugins()
	d.start()
	ours, _ := permissions(p, true)
	d.settings(ours)
	d.sources()
	return d.Diagnosis
}

type diagnosis struct {
	client.Diagnosis
	w *client.Workstation
}

func (d *diagnosis) flag(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(d.w.Getenv(name)))
}

func (d *diagnosis) plugins() {
	switch {
	case d.flag("OPENCODE_PURE"):
		d.Add(finding.New(finding.Error, "hook-disabled", "OPENCODE_PURE makes OpenCode skip every plugin, and so the guard").Fixed("Unset it."))
	case d.flag("OPENCODE_DISABLE_PROJECT_CONFIG"):
		d.Add(finding.New(finding.Error, "hook-disabled", "OPENCODE_DISABLE_PROJECT_CONFIG makes OpenCode skip the project's plugin, denials and instructions").Fixed("Unset it."))
	default:
		d.Add(finding.New(finding.OK, "project-trusted", "OpenCode loads the project's plugin without being told to trust it"))
	}
}

func (d *diagnosis) start() {
	plugin, lost := filepath.Join(home(d.w), filepath.FromSlash(pluginName)), ""
	guarded := holdsPlugin(d.w.Disk, plugin, true)
	if d.w.DirTop != d.w.Top && d.w.Dir != d.w.Root {
		lost = "it looks no further up than the nearest git root"
	}
	d.Add(client.UserHookFinding(guarded, plugin, "a start in a nested repository"))
	d.Add(d.w.StartFinding("OpenCode", lost, guarded))
}

// settings goes through the user's files. Their top-level permissions come before
// the project's, but an agent's come after.
func (d *diagnosis) settings(ours settings.Table) {
	for _, dir := range d.configDirs() {
		for _, file := range d.w.Disk.Glob(dir, "{config.json,opencode.json,opencode.jsonc}") {
			c := client.ReadConfig(d.w.Disk, file)
			d.personal(inspectConfig(c, ours))
			d.Sources = slices.Concat(d.Sources, []client.Source{{Kind: "settings", Path: file}}, c.Sources("mcp", "mcp"), c.Sources("agent", "agent"))
			for _, list := range [][2]string{{"plugin", "plugin"}, {"instructions", "instructions"}} {
				for _, item := range c.List(list[0]) {
					name, _ := item.(settings.String)
					d.Sources = append(d.Sources, client.Source{Kind: list[1], Path: file, Name: string(name)})
				}
			}
		}
		for _, file := range d.w.Disk.Glob(dir, "{agent,agents}/**/*.md") {
			d.personal(inspectAgent(d.w.Disk, file, ours))
		}
	}
	for _, variable := range []string{"OPENCODE_PERMISSION", "OPENCODE_CONFIG_CONTENT"} {
		if value := d.w.Getenv(variable); strings.Contains(value, `"allow"`) || strings.Contains(value, `"ask"`) {
			d.Add(finding.New(finding.Warning, "user-loosens", "%s comes after the project's denials, and may cancel them; the guard still holds", variable).
				Fixed("Move its rules into %s.", filepath.Join(home(d.w), "opencode.json")))
		}
	}
}

// personal adds findings about a file of the user's.
func (d *diagnosis) personal(findings []finding.Finding) {
	for _, f := range findings {
		if f.Code = "user-loosens"; f.Severity == finding.Error {
			f.Code = "user-config-unreadable"
		}
		d.Add(f)
	}
}

func (d *diagnosis) configDirs() []string {
	dirs := []string{home(d.w), filepath.Join(d.w.Home, ".opencode")}
	if extra := d.w.Getenv("OPENCODE_CONFIG_DIR"); extra != "" {
		dirs = append(dirs, extra)
	}
	return dirs
}

func (d *diagnosis) sources() {
	for _, dir := range d.configDirs() {
		d.Sources = slices.Concat(d.Sources,
			d.w.Sources("instructions", dir, "AGENTS.md"),
			d.w.Sources("skill", dir, "{skill,skills}/**/SKILL.md"),
			d.w.Sources("agent", dir, "{agent,agents}/**/*.md"),
			d.w.Sources("plugin", dir, "{plugin,plugins,tool,tools}/*.{js,ts}"))
	}
	d.Sources = slices.Concat(d.Sources,
		d.w.Sources("skill", d.w.Home, "{.agents,.claude}/skills/**/SKILL.md"),
		d.w.Sources("managed", managedDir(d.w), "opencode.{json,jsonc}"))
	if !d.w.Disk.Exists(filepath.Join(home(d.w), "AGENTS.md")) {
		d.Sources = append(d.Sources, d.w.Sources("instructions", d.w.Home, ".claude/CLAUDE.md")...)
	}
	if file := d.w.Getenv("OPENCODE_CONFIG"); file != "" {
		d.Sources = append(d.Sources, client.Source{Kind: "settings", Path: file})
	}
}
