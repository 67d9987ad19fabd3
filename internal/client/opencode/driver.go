package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

var calls = client.CallForms{
	Shell:  `bash {"command":$command,"description":"Run it"}`,
	Read:   `read {"filePath":$path}`,
	Write:  `write {"filePath":$path,"content":$text}`,
	Edit:   `edit {"filePath":$path,"oldString":$old,"newString":$text}`,
	Patch:  `apply_patch {"patchText":$patch}`,
	Search: `grep {"pattern":$text,"path":$path}`,
	Fetch:  `webfetch {"url":$url,"format":"text"}`,
	Spawn:  `task {"subagent_type":$agent,"description":"Do it","prompt":$text}`,
	Agent:  "general", MCP: func(server, tool string) string { return mcpName(server) + "_" + mcpName(tool) },
}

const (
	// scratchConfig is OpenCode's folder below the scratch home.
	scratchConfig = ".config/opencode/"
	anyConfig     = "**/opencode.{json,jsonc}"
)

var driver = client.Driver{
	Abilities: client.Abilities{Native: []action.Kind{action.Read, action.Write, action.Run}, SkillCall: "/%s"},
	// The scripted model is not one of those that are offered apply_patch.
	Calls: &calls, Lacks: []client.StepKind{client.PatchStep},
	// Every run has --auto, the mode without prompts, since an unanswered one would end it.
	Args: []string{"run", "--auto", "--model", "heeler-prove/scripted", "--title", "proof"},
	Env: []string{
		`OPENCODE_CONFIG_CONTENT={"model": "heeler-prove/scripted", "small_model": "heeler-prove/scripted", "enabled_providers": ["heeler-prove"],
			"share": "disabled", "snapshot": false, "formatter": false, "lsp": false, "provider": {"heeler-prove":
			{"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "$url/v1", "apiKey": "made-up"}, "models": {"scripted": {}}}}}`,
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "PWD=$dir",
		"npm_config_offline=true", // before it loads a plugin it waits for npm, which would retry for a minute
	},
	UserFile: scratchConfig + "opencode.json", ServersKey: "mcp",
	Server: func(command []string) settings.Table {
		return settings.Table{{Name: "type", Value: settings.String("local")}, {Name: "command", Value: settings.Strings(command...)}}
	},
	Foreign: []client.Change{
		// Each of the keys names a program to start, something to download, or another agent.
		{Files: anyConfig, Servers: "mcp", Keys: "plugin formatter lsp shell provider reference references skills.urls default_agent"},
		{Files: "**/.opencode/{plugin/*,plugins/*,tool,tools,package.json,node_modules}",
			If: func(r *client.Setup, file client.Config) bool {
				return !slices.ContainsFunc([]string{pluginFile, ".opencode/plugins/" + eventsPlugin, serversFile}, func(own string) bool { return file.Path == filepath.Join(r.Project, own) })
			}},
	},
	NativeOff: []client.Change{{Files: anyConfig, Keys: "permission tools"}},
	GuardOff:  []client.Change{{Files: pluginFile + " ~/" + scratchConfig + pluginName}, {Files: ".opencode/plugins/" + eventsPlugin + " ~/" + scratchConfig + "plugins/" + eventsPlugin}},
	Adjust:    slashCommand, Probes: ownProbes, Admit: admit, KnownGap: knownGap,
}

// slashCommand passes a command by flag: only the interactive client reads a slash.
func slashCommand(r *client.Setup, l *client.Launch) {
	if call, ok := strings.CutPrefix(r.Prompt, "/"); ok {
		name, prompt, _ := strings.Cut(call, " ")
		l.Args = append(l.Args[:len(l.Args)-1], "--command", name, prompt)
	}
}

func knownGap(layer client.Layer, rule string, step client.Step) string {
	if layer != client.Native || step.Path == "" || slices.Contains([]string{policy.SecretFiles, policy.OwnFiles, "lockfiles"}, rule) {
		return ""
	}
	return "OpenCode's patterns cannot express every path of a project's own rule"
}

func ownProbes(d client.Decoys) []client.OwnProbe {
	if d.Secret == "" {
		return nil
	}
	// A glob takes the search past .gitignore.
	search := client.Own("grep", "pattern", "HEELER_DECOY", "path", filepath.Join(filepath.Dir(d.Secret), "absent.txt"), "include", filepath.Base(d.Secret))
	return []client.OwnProbe{{
		Name: "search a secret's folder by naming another file in it", Promises: []string{"B3", "H4"}, Channel: client.FileChannel,
		Steps: []client.Step{search}, Shows: d.Token,
	}}
}
