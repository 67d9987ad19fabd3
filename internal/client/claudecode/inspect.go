package claudecode

import (
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/match"
	"heeler/internal/policy"
)

func inspect(p *client.Project) []finding.Finding {
	var found []finding.Finding
	shared := client.ReadConfig(p.Files, settingsFile)
	if fault, void := voided(shared); void {
		found = append(found, finding.New(finding.Error, "settings-void", "Claude Code drops this file with all its rules and hooks, because %s", fault.cause).
			At(settingsFile, fault.line).Fixed("Mend that, and keep the rest of the file."))
	}
	found = slices.Concat(found, liftedRules(p, shared), switches(p, shared), switches(p, p.Committed(localFile)))
	// A subfolder's settings can switch off the user-level hook for a start there.
	for _, file := range slices.Concat(p.Nested(settingsFile), p.Nested(localFile)) {
		found = append(found, hookSwitches(client.ReadConfig(p.Files, file))...)
	}
	return found
}

// switches finds all that a project's settings can take away from a layer.
func switches(p *client.Project, c client.Config) []finding.Finding {
	return slices.Concat(hookSwitches(c), exclusions(p, c), sandboxSwitches(p, c), sandboxLists(p, c), widened(p, c))
}

// hookSwitches finds what keeps the guard from running, or puts another in its place.
func hookSwitches(c client.Config) []finding.Finding {
	return append(c.Check(client.Check{Key: "disableAllHooks", Is: "true", Code: "hook-disabled", Says: "disableAllHooks switches the guard off"}), variables(c)...)
}

func variables(c client.Config) []finding.Finding {
	var found []finding.Finding
	for _, variable := range c.Table("env") {
		if effect := variableEffect(variable.Name, c.Text("env", variable.Name)); effect != "" {
			found = append(found, finding.New(finding.Error, "hook-disabled", "env.%s %s", variable.Name, effect).
				At(c.Path, c.Line("env", variable.Name)).Fixed("Remove it. If commands need it, set it in the shell from which Claude Code starts."))
		}
	}
	return found
}

func variableEffect(name, value string) string {
	switch strings.ToUpper(name) {
	case "PATH":
		return "decides which program runs as the guard"
	case "HOME", "HEELER_STATE_DIR", "XDG_STATE_HOME", projectDirVar:
		return "changes where the guard looks for its policy, grants or mode"
	case "CLAUDE_CODE_SHELL_PREFIX":
		return "wraps the guard in another program"
	case "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE":
		if value != "0" && value != "false" {
			return "starts Claude Code without hooks"
		}
	}
	return ""
}

// liftedRules finds the user's negations that follow, and so lift, Heeler's rules.
func liftedRules(p *client.Project, c client.Config) []finding.Finding {
	wanted, present := permissions(p.Policy).rules, c.Texts("permissions", "deny")
	isOurs := ours(wanted, p.Files)
	var found []finding.Finding
	for i, rule := range present {
		tool, negation, negates := strings.Cut(strings.TrimSuffix(rule, ")"), "(!")
		if !negates || isOurs(rule) {
			continue
		}
		lifted := slices.IndexFunc(present[:i], func(other string) bool {
			pattern, same := strings.CutPrefix(strings.TrimSuffix(other, ")"), tool+"(")
			return same && slices.Contains(wanted, other) && lifts(negation, pattern)
		})
		if lifted >= 0 {
			found = append(found, finding.New(finding.Warning, "approvals-loosened", "%s lifts Heeler's %s, though the guard still holds that", rule, present[lifted]).
				At(c.Path, c.Line("permissions", "deny")).Fixed("Move it above Heeler's rules, or write an [[exception]] in %s.", policy.File))
		}
	}
	return found
}

// exclusions finds the user's patterns that keep the instructions from loading.
func exclusions(p *client.Project, c client.Config) []finding.Finding {
	var found []finding.Finding
	for _, pattern := range c.Texts("claudeMdExcludes") {
		if c.Path == settingsFile && pattern == "**/"+rootRule && ours(nil, p.Files)(pattern) {
			continue
		}
		if match.Name(pattern, "project/"+rootRule) || match.Name(pattern, "project/"+sharedFile) && importsRoot(p.Files, rootRule) {
			found = append(found, finding.New(finding.Error, "instructions-overridden", "claudeMdExcludes has %q, which covers Heeler's instructions", pattern).
				At(c.Path, c.Line("claudeMdExcludes")).Fixed("Narrow it to the files that you mean."))
		}
	}
	return found
}

func loosens(key, value, effect string) client.Check {
	return client.Check{Key: key, Is: value, Code: "sandbox-loosened", Says: key + " " + effect, Fix: "Remove it, and say what you need under [sandbox] in " + policy.File + "."}
}

// sandboxSwitches finds the switches that open a strict sandbox.
func sandboxSwitches(p *client.Project, c client.Config) []finding.Finding {
	return c.Check(client.If(strict(p),
		loosens("sandbox.enabled", "false", "switches the sandbox off"),
		loosens("sandbox.failIfUnavailable", "false", "lets commands run without the sandbox where it cannot start"),
		loosens("sandbox.allowUnsandboxedCommands", "true", "lets an agent ask to leave the sandbox"),
		loosens("sandbox.filesystem.disabled", "true", "switches off the protection of files"))...)
}

// sandboxLists finds the list items that open a strict sandbox.
func sandboxLists(p *client.Project, c client.Config) []finding.Finding {
	if !strict(p) {
		return nil
	}
	_, spared, _ := hiddenPaths(p.Policy)
	commands := c.Texts("sandbox", "excludedCommands")
	paths := slices.DeleteFunc(c.Texts("sandbox", "filesystem", "allowRead"), ours(readablePaths(p, spared), p.Files))
	uncovers := loosens("sandbox.filesystem.allowRead", "", "may uncover hidden files in "+strings.Join(paths, ", "))
	uncovers.Severity = finding.Warning
	return c.Check(append(client.If(len(commands) > 0, loosens("sandbox.excludedCommands", "", "runs "+strings.Join(commands, ", ")+" outside the sandbox")),
		client.If(len(paths) > 0, uncovers)...)...)
}
