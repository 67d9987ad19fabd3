package claudecode

import "heeler/internal/client"

var entry = client.Entry{
	// Its own sandbox can hide the shell's process, without which no call can be run again.
	When:    `{ [ -z "${SANDBOX_RUNTIME-}" ] || [ -e /proc/$$/exe ]; }`,
	EnvFile: "CLAUDE_ENV_FILE",
	Missing: func(_ *client.Event, w *client.Workstation) client.Gap {
		if !sandboxOn(w) {
			return client.Gap{}
		}
		return client.Gap{Cause: "Claude Code's own sandbox is on, and allows no namespace inside it", Fix: `Set level = "strict" under [sandbox], which has that sandbox hide the secret files.`}
	},
	Sandboxed: func(w *client.Workstation) bool { return w.Dir == w.Root && sandboxOn(w) },
}

// sandboxOn follows Claude Code: the first of these files that has the key decides.
func sandboxOn(w *client.Workstation) bool {
	for _, file := range append(managedSettings(w), w.Config(w.Dir, localFile), w.Config(w.Dir, settingsFile), home.Config(w, userFile)) {
		if file.Get("sandbox", "enabled") != nil {
			return file.Is(true, "sandbox", "enabled")
		}
	}
	return false
}
