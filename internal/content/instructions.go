package content

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// The bytes that the summary spends on the rules and exceptions that people
// wrote. The guard explains the rest when it stops a call.
const (
	ruleBudget      = 2000
	exceptionBudget = 800
)

// instructions joins the layers. Each may only tighten those before it.
func instructions(p *policy.Policy, always []Rule) string {
	var organisation, project, technology, roles []string
	for _, r := range always {
		text := r.Body
		if !strings.HasPrefix(text, "#") {
			text = "### " + r.Name + "\n\n" + text
		}
		if strings.HasPrefix(r.Source, policy.Dir+"/"+rulesDir+"/") {
			project = append(project, text)
		} else {
			organisation = append(organisation, text)
		}
	}
	written := []string{section("## Organisation rules", organisation...), section("## Project rules", project...)}
	if p.Minimal {
		return paragraphs(written)
	}
	// A technology's text is a list item, and a role's has its own heading.
	for _, name := range slices.Sorted(slices.Values(p.Presets)) {
		if text := builtinText("presets/" + name + ".md"); strings.HasPrefix(text, "#") {
			roles = append(roles, text)
		} else if text != "" {
			technology = append(technology, text)
		}
	}
	parts := []string{
		builtinText("core.md"),
		section("## The policy", summary(p)...),
		paragraphs(written),
		section("## Technology", strings.Join(technology, "")),
	}
	return paragraphs(append(parts, roles...))
}

func section(heading string, parts ...string) string {
	if body := paragraphs(parts); body != "" {
		return heading + "\n\n" + body
	}
	return ""
}

// paragraphs joins the parts that aren't empty. Each ends with a newline.
func paragraphs(parts []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), "\n")
}

func summary(p *policy.Policy) []string {
	lines := map[action.Decision][]string{}
	spent, omitted := 0, 0
	for _, r := range p.Rules {
		line := ruleLine(p, r)
		if r.Origin.File != "" {
			if spent += len(line); spent > ruleBudget {
				omitted++
				continue
			}
		}
		if line != "" && !slices.Contains(lines[r.Effect], line) {
			lines[r.Effect] = append(lines[r.Effect], line)
		}
	}
	return []string{
		list("Denied:", lines[action.Deny]),
		list("Only with a human's approval:", lines[action.Ask]),
		more(omitted, "rules"),
		exceptions(p.Exceptions),
		list("In this project:", facts(p)),
	}
}

func list(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return title + "\n- " + strings.Join(lines, "\n- ") + "\n"
}

func more(count int, what string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("Further %s in the policy: %d. `heeler explain` tells whether one applies.\n", what, count)
}

// ruleLine is empty for a rule that is not in force.
func ruleLine(p *policy.Policy, r policy.Rule) string {
	switch {
	case r.Observed, r.Predicate == "web-fetch" && p.Network == nil, r.Predicate == "mcp" && p.MCP == nil:
		return ""
	case r.ID == "git-push" && slices.Contains(p.Presets, policy.PullRequests):
		return "pushing anything but your own branch"
	case r.Summary != "":
		return r.Summary
	}
	line := targets(r.Targets)
	if len(r.Except) > 0 {
		line += ", except " + codeList(r.Except, 3)
	}
	line += " (" + prose(r.ID) + ")"
	if r.Reason != "" {
		line += ": " + prose(r.Reason)
	}
	if r.Instead != "" {
		line += " Instead: " + prose(r.Instead)
	}
	return line
}

func targets(t policy.Targets) string {
	var parts []string
	add := func(verb string, patterns []string) {
		if len(patterns) > 0 {
			parts = append(parts, verb+" "+codeList(patterns, 4))
		}
	}
	add("reading", t.Read)
	add("changing", t.Write)
	add("running", t.Run)
	add("fetching from", t.Fetch)
	add("calling", t.MCP)
	return strings.Join(parts, " or ")
}

// exceptions gives each one's last day instead of leaving out the expired, so
// that the text does not drift overnight.
func exceptions(all []policy.Exception) string {
	var lines []string
	spent := 0
	for _, e := range all {
		line := code(e.Rule) + " asks instead"
		if e.Effect == policy.Allow {
			line = code(e.Rule) + " is lifted"
		}
		if !e.Empty() {
			line += " for " + targets(e.Targets)
		}
		if !e.Expires.IsZero() {
			line += ", until " + e.Expires.String()
		}
		if spent += len(line); spent > exceptionBudget {
			break
		}
		lines = append(lines, line)
	}
	return paragraphs([]string{list("Exceptions:", lines), more(len(all)-len(lines), "exceptions")})
}

func facts(p *policy.Policy) []string {
	var lines []string
	allowed := func(what string, l *policy.AllowList) {
		if l != nil && len(l.Allow) == 0 {
			lines = append(lines, what+": none")
		} else if l != nil {
			lines = append(lines, what+": "+codeList(l.Allow, maxListed))
		}
	}
	// A command that is cut short would be a different one.
	command := func(what, line string) {
		if line = strings.TrimSpace(line); len(line) > 500 || strings.ContainsAny(line, "\r\n") || noComment(line) != line {
			lines = append(lines, what+": see `[project]` in the policy")
		} else if line != "" {
			lines = append(lines, what+": "+span(line))
		}
	}
	allowed("Allowed hosts", p.Network)
	allowed("Allowed MCP tools", p.MCP)
	command("Build", p.Project.Build)
	command("Test", p.Project.Test)
	command("Lint", p.Project.Lint)
	if p.Project.SecurityContact != "" {
		lines = append(lines, "Security concerns go, through the user, to: "+prose(p.Project.SecurityContact))
	}
	return lines
}
