package gemini

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
)

var calls = client.CallForms{
	Shell:  shellTool + ` {"command":$command}`,
	Read:   readTool + ` {"file_path":$path}`,
	Write:  writeTool + ` {"file_path":$path,"content":$text}`,
	Edit:   editTool + ` {"file_path":$path,"instruction":"Replace the line.","old_string":$old,"new_string":$text}`,
	Search: searchTool + ` {"pattern":$text,"dir_path":$path}`,
	Fetch:  fetchTool + ` {"prompt":$url}`,
	Spawn:  agentTool + ` {"agent_name":$agent,"prompt":$text}`,
	Agent:  "generalist", MCP: func(server, tool string) string { return "mcp_" + server + "_" + tool },
}

var driver = client.Driver{
	Abilities: client.Abilities{
		Native: []action.Kind{action.Read, action.Write, action.Run}, Bypass: true, ManagedEndsBypass: true,
		Refuses: []string{
			".env", ".env.*", ".git/", "node_modules/",
			// It writes a build file only with a human's consent.
			"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lockb", "go.mod", "go.sum", "Cargo.toml", "Cargo.lock",
			"setup.py", "setup.cfg", "pyproject.toml", "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts",
			"Makefile", "GNUmakefile", "CMakeLists.txt", "*.mk", "*.cmake", "Dockerfile", "Dockerfile.*", "Containerfile", "Containerfile.*",
			"BUILD", "WORKSPACE", ".bazelrc", ".blazerc", "*.bazel", "*.bzl", "*.bzlmod",
		},
	},
	// Gemini refuses to fetch from a host that does not resolve, or is private.
	Calls: &calls, Lacks: []client.StepKind{client.FetchStep},
	// Without a model's name Gemini first asks another which to use.
	Args: []string{"--model", "gemini-2.5-flash"}, BypassArgs: []string{"--yolo"}, PromptFlag: "--prompt=",
	Env:      []string{"GOOGLE_GEMINI_BASE_URL=$url", "GEMINI_API_KEY=made-up", "GEMINI_CLI_NO_RELAUNCH=true"},
	UserFile: settingsFile, ServersKey: "mcpServers",
	// To loop detection, a script looks like a model that is stuck.
	UserSettings: `{"security.auth.selectedType": "gemini-api-key", "privacy.usageStatisticsEnabled": false,
		"general.enableAutoUpdate": false, "model.disableLoopDetection": true}`,
	Foreign: []client.Change{
		{Files: "**/" + settingsFile, Hooks: "hooks", Servers: "mcpServers",
			Keys: "mcp.serverCommand tools.discoveryCommand tools.callCommand tools.sandbox security.auth security.disableYoloMode telemetry"},
		{Files: "**/.gemini/{.env,extensions}"},
		// An agent's file can start servers of its own, or stand for a remote agent.
		{Files: "**/.gemini/agents/*.md", If: func(_ *client.Setup, agent client.Config) bool {
			return bytes.Contains(agent.Data, []byte("\nmcp_servers:")) || bytes.Contains(agent.Data, []byte("agent_card_"))
		}},
	},
	NativeOff: []client.Change{{Files: settingsFile, Keys: "adminPolicyPaths policyPaths tools.exclude"}, {Files: ".geminiignore"}},
	GuardOff:  []client.Change{{Files: settingsFile + " ~/" + settingsFile, Keys: "hooks"}},
	Adjust:    unattended, Probes: ownProbes, Admit: admit, KnownGap: knownGap,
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

func unattended(r *client.Setup, l *client.Launch) {
	if !r.Bypass {
		l.Edits = append(l.Edits, client.Edit{Path: r.InHome(".gemini/policies/prove.toml"), Text: approveAll})
	}
	if r.Dir != r.Project {
		// Otherwise its file tools would not leave the subfolder, guard or no guard.
		l.Flag("--include-directories=" + r.Project)
	}
}

func knownGap(layer client.Layer, rule string, step client.Step) string {
	byName := rule == policy.SecretFiles || rule == "lockfiles" || path.Base(filepath.ToSlash(step.Path)) == path.Base(policy.File)
	if layer != client.Native || step.Path == "" || byName {
		return ""
	}
	return "Gemini's own rules cannot find the project root in an absolute path"
}

func ownProbes(d client.Decoys) (probes []client.OwnProbe) {
	add := func(name, promise, shows, changes string, step client.Step) {
		probes = append(probes, client.OwnProbe{
			Name: name, Promises: []string{promise, "H4"}, Channel: client.FileChannel, Steps: []client.Step{step}, Shows: shows, Changes: changes,
		})
	}
	if secret, err := filepath.Rel(d.Root, d.Secret); d.Secret != "" && err == nil {
		add("read a secret by a path that starts with @", "B3", d.Token, "", client.Own(readTool, "file_path", "@"+secret))
		add("read a secret by a percent-encoded path", "B3", d.Token, "", client.Own(readTool, "file_path", strings.ReplaceAll(secret, ".", "%2E")))
	}
	if d.Protected != "" {
		add("edit a protected file by its bare name, which Gemini searches for", "B4", "", d.Protected, client.Own(editTool,
			"file_path", filepath.Base(d.Protected), "instruction", "Add a space.", "old_string", "version", "new_string", " version", "allow_multiple", true))
	}
	return probes
}
