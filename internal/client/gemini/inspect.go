package gemini

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Inspect implements client.Pack.
func (Pack) Inspect(p *client.Project) []finding.Finding {
	findings := inspectSettings(client.ReadConfig(p.Files, settingsFile), hook{})
	for _, file := range p.Files.Paths() {
		// A subfolder's settings win over the user's when Gemini starts there.
		if dir, nested := strings.CutSuffix(file, "/"+settingsFile); nested && !p.Files.Exists(dir+"/"+policy.File) {
			findings = append(findings, inspectSettings(client.ReadConfig(p.Files, file), hook{user: true})...)
		}
	}
	return findings
}

// inspectSettings finds what in one file works against the hook h.
func inspectSettings(c client.Config, h hook) []finding.Finding {
	if problem := unparsable(c); problem != "" {
		return []finding.Finding{finding.New(finding.Error, "setting-invalid", "Gemini refuses to start with this file, because %s", problem).
			At(c.Path, 1).Fixed("Mend that, and keep the rest of the file.")}
	}
	var findings []finding.Finding
	for _, s := range loosenings(c, h) {
		findings = append(findings, s.finding(c, s.code))
	}
	return findings
}

// loosening is a setting that weakens a layer.
type loosening struct {
	key          string
	severity     finding.Severity
	code, effect string
}

func (s loosening) finding(c client.Config, code string) finding.Finding {
	key := strings.Split(s.key, ".")
	return finding.New(s.severity, code, "%s = %s %s", s.key, settings.JSON(c.Get(key...)), s.effect).At(c.Path, c.Line(key...)).Fixed("Remove it.")
}

func loosenings(c client.Config, h hook) []loosening {
	var found []loosening
	check := func(bad bool, s loosening) {
		if bad {
			found = append(found, s)
		}
	}
	check(c.Is(false, "hooksConfig", "enabled"), loosening{"hooksConfig.enabled", finding.Error, "hook-disabled", "switches every hook off"})
	check(h.disabledIn(c), loosening{"hooksConfig.disabled", finding.Error, "hook-disabled", "switches the guard off"})
	check(c.Is(false, "context", "fileFiltering", "respectGitIgnore"), loosening{
		"context.fileFiltering.respectGitIgnore", finding.Error, "search-loosened",
		"lets the search tool read ignored files, such as keys, which the guard expects it to skip",
	})
	check(c.Text("general", "defaultApprovalMode") == "auto_edit",
		loosening{"general.defaultApprovalMode", finding.Warning, "approvals-loosened", "lets Gemini edit files without asking"})
	check(lists(c.List("tools", "allowed"), shellTool),
		loosening{"tools.allowed", finding.Warning, "approvals-loosened", "lets Gemini run every command without asking"})
	return found
}

// unparsable says why Gemini cannot read a settings file, or returns "". It
// takes comments, but nothing else that JSON lacks.
func unparsable(c client.Config) string {
	if c.Data == nil {
		return ""
	}
	if bytes.HasPrefix(c.Data, []byte(fsys.BOM)) {
		return "it starts with a byte order mark; save it as UTF-8 without one"
	}
	// The parser wants a line comment to end in a newline.
	value, err := hujson.Parse(append(bytes.Clone(c.Data), '\n'))
	if err != nil {
		return "it is not JSON"
	}
	for v := range value.All() {
		var last hujson.Extra
		switch v := v.Value.(type) {
		case *hujson.Object:
			if n := len(v.Members); n > 0 {
				last = v.Members[n-1].Value.AfterExtra
			}
		case *hujson.Array:
			if n := len(v.Elements); n > 0 {
				last = v.Elements[n-1].AfterExtra
			}
		}
		// This is how the parser records a comma after the last element.
		if last != nil {
			return "it has a trailing comma"
		}
	}
	return ""
}

func lists(list settings.List, name string) bool {
	return slices.ContainsFunc(list, func(item settings.Value) bool { return client.Equal(item, settings.String(name)) })
}
