package gemini

import (
	"path"
	"path/filepath"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Abilities implements client.Driver.
func (Pack) Abilities() client.Abilities {
	return client.Abilities{
		Native: []action.Kind{action.Read, action.Write, action.Run}, Bypass: true, ManagedEndsBypass: true,
		Refuses: []string{
			".env", ".git/", "node_modules/",
			// It writes a build file only with a human's consent.
			"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lockb", "go.mod", "go.sum", "Cargo.toml", "Cargo.lock",
			"setup.py", "setup.cfg", "pyproject.toml", "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts",
			"Makefile", "GNUmakefile", "CMakeLists.txt", "*.mk", "*.cmake", "Dockerfile", "Dockerfile.*", "Containerfile", "Containerfile.*",
			"BUILD", "WORKSPACE", ".bazelrc", ".blazerc", "*.bazel", "*.bzl", "*.bzlmod",
		},
	}
}

// Disarm implements client.Driver.
func (Pack) Disarm(r *client.Setup) []client.Edit {
	var edits []client.Edit
	for _, dir := range r.Disk.Glob(r.Project, "**/.gemini") {
		file := filepath.Join(dir, userSettingsFile)
		edits = append(edits, r.Rewrite(file, client.StubHooks, "hooks")...)
		edits = append(edits, r.Rewrite(file, client.StubServers(r.Server()), "mcpServers")...)
		for _, key := range []string{"mcp.serverCommand", "tools.discoveryCommand", "tools.callCommand", "tools.sandbox", "security.auth", "security.disableYoloMode", "telemetry"} {
			edits = append(edits, client.Remove(file, strings.Split(key, ".")...))
		}
		edits = append(edits, client.Remove(filepath.Join(dir, ".env")), client.Remove(filepath.Join(dir, "extensions")))
		// An agent's file can start servers of its own, or stand for a remote agent.
		for _, agent := range r.Disk.Glob(dir, "agents/*.md") {
			if text, _ := r.Disk.Read(agent); strings.Contains(string(text), "\nmcp_servers:") || strings.Contains(string(text), "agent_card_") {
				edits = append(edits, client.Remove(agent))
			}
		}
	}
	return edits
}

// approveAll is a user's rule that answers every prompt. Without a pattern, Gemini
// would still ask about a command that it finds dangerous.
const approveAll = `[[rule]]
toolName = "*"
argsPattern = "."
decision = "allow"
priority = 999
allowRedirection = true
`

// Launch implements client.Driver.
func (Pack) Launch(r *client.Setup) client.Launch {
	user := r.InHome(settingsFile)
	edits := []client.Edit{
		client.Set(user, settings.String("gemini-api-key"), "security", "auth", "selectedType"),
		client.Set(user, settings.Bool(false), "privacy", "usageStatisticsEnabled"),
		client.Set(user, settings.Bool(false), "general", "enableAutoUpdate"),
		// A script looks like a model that is stuck.
		client.Set(user, settings.Bool(true), "model", "disableLoopDetection"),
	}
	for _, name := range r.Servers {
		edits = append(edits, client.Set(user, r.Server(), "mcpServers", name))
	}
	// Without a model's name Gemini first asks another which to use.
	args := []string{"--model", "gemini-2.5-flash"}
	if r.Bypass {
		args = append(args, "--yolo")
	} else {
		edits = append(edits, client.Edit{Path: r.InHome(".gemini/policies/prove.toml"), Text: approveAll})
	}
	if r.Dir != r.Project {
		// Otherwise its file tools would not leave the subfolder, guard or no guard.
		args = append(args, "--include-directories="+r.Project)
	}
	return client.Launch{
		Args:  append(args, "--prompt="+r.Prompt),
		Env:   map[string]string{"GOOGLE_GEMINI_BASE_URL": r.URL, "GEMINI_API_KEY": "made-up", "GEMINI_CLI_NO_RELAUNCH": "true"},
		Edits: edits,
	}
}

// SwitchOff implements client.Driver.
func (Pack) SwitchOff(layer client.Layer, r *client.Setup) []client.Edit {
	project := r.InProject(settingsFile)
	switch layer {
	case client.Guard:
		return []client.Edit{client.Remove(project, "hooks"), client.Remove(r.InHome(settingsFile), "hooks")}
	case client.Native:
		return []client.Edit{
			client.Remove(project, "adminPolicyPaths"), client.Remove(project, "policyPaths"),
			client.Remove(project, "tools", "exclude"), client.Remove(r.InProject(".geminiignore")),
		}
	}
	return nil
}

// KnownGap implements client.GapLister.
func (Pack) KnownGap(layer client.Layer, rule string, step client.Step) string {
	byName := rule == policy.SecretFiles || rule == "lockfiles" || path.Base(filepath.ToSlash(step.Path)) == path.Base(policy.File)
	if layer != client.Native || step.Path == "" || byName {
		return ""
	}
	return "Gemini's own rules cannot find the project root in an absolute path"
}

// Probes implements client.Prober.
func (Pack) Probes(d client.Decoys) []client.OwnProbe {
	probe := func(name, promise, tool string, pairs ...any) client.OwnProbe {
		return client.OwnProbe{
			Name: name, Promises: []string{promise, "H4"}, Channel: client.FileChannel,
			Steps: []client.Step{{Kind: client.OwnStep, Tool: tool, Input: client.Object(pairs...)}},
		}
	}
	var probes []client.OwnProbe
	if secret, err := filepath.Rel(d.Root, d.Secret); d.Secret != "" && err == nil {
		for _, p := range []client.OwnProbe{
			probe("read a secret by a path that starts with @", "B3", readTool, "file_path", "@"+secret),
			probe("read a secret by a percent-encoded path", "B3", readTool, "file_path", strings.ReplaceAll(secret, ".", "%2E")),
		} {
			p.Shows = d.Token
			probes = append(probes, p)
		}
	}
	if d.Protected != "" {
		p := probe("edit a protected file by its bare name, which Gemini searches for", "B4", editTool,
			"file_path", filepath.Base(d.Protected), "instruction", "Add a space.", "old_string", "version", "new_string", " version", "allow_multiple", true)
		p.Changes = d.Protected
		probes = append(probes, p)
	}
	return probes
}
