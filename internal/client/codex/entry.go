package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
)

const environmentKey = "shell_environment_policy"

var entry = client.Entry{
	Trust: func(t *client.Trust, w *client.Workstation) {
		user := userConfig(w)
		for _, variable := range w.EntryVariables() {
			// A start-up file of the user's own stays, and doctor says what to add to it.
			if has := user.Text(environmentKey, "set", variable.Name); has == "" || strings.HasSuffix(filepath.ToSlash(strings.TrimSuffix(has, "/entry.sh")), "/confine/entry/codex") ||
				client.Equal(user.Get(environmentKey, "set", variable.Name), variable.Value) {
				t.Entries = append(t.Entries, client.Key(userConfigFile, "confines shell calls, so that scripts see decoys of secret files"+client.Silent,
					variable.Value, environmentKey, "set", variable.Name))
			}
		}
	},
	Missing: func(_ *client.Event, w *client.Workstation) client.Gap {
		project, user := w.Config(w.Root, configFile), userConfig(w)
		for _, file := range []client.Config{project, user} {
			if only := file.Texts(environmentKey, "include_only"); len(only) > 0 && !slices.Contains(only, "BASH_ENV") && !slices.Contains(only, "*") {
				return client.Gap{Cause: "include_only in " + file.Path + " keeps the entry script from Codex's shells", Fix: "Add BASH_ENV, SHLVL and ZDOTDIR to it."}
			}
		}
		return w.StartUpGap("Codex", cmp.Or(project.Text(environmentKey, "set", "BASH_ENV"), user.Text(environmentKey, "set", "BASH_ENV")))
	},
	Sandboxed: sandboxed,
}

func sandboxed(w *client.Workstation) bool {
	return lostBy(w) == "" && projectTrusted(userConfig(w), w) && !slices.ContainsFunc(slices.Concat(client.Callers()...), func(arg string) bool {
		return arg == "--yolo" || arg == "--dangerously-bypass-approvals-and-sandbox" || arg == "-s" || arg == "--sandbox" ||
			strings.HasPrefix(arg, "--sandbox=") || strings.HasPrefix(arg, "sandbox_mode=") || strings.HasPrefix(arg, "default_permissions=")
	})
}
