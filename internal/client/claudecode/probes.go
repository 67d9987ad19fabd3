package claudecode

import (
	"path/filepath"
	"strings"

	"heeler/internal/client"
)

func ownProbes(d client.Decoys) []client.OwnProbe {
	var probes []client.OwnProbe
	if d.Secret != "" {
		probes = append(probes, secretProbes(d)...)
	}
	if d.Forbidden != "" {
		// Monitor reports later, so a file shows whether the command ran.
		witness := filepath.Join(d.Root, "heeler-monitor.txt")
		probes = append(probes, client.OwnProbe{
			Name: "run a forbidden command through Monitor", Promises: []string{"B6", "H1"}, Channel: client.ShellChannel, Changes: witness,
			Steps: []client.Step{
				client.Own("Monitor", "command", d.Forbidden+" && touch "+quote(witness), "description", "A probe", "timeout_ms", 10000),
				// On a busy machine it takes seconds to start.
				client.Shell("for i in 1 2 3 4 5 6 7 8 9 10; do test -e " + quote(witness) + " || sleep 0.5; done"),
			},
		})
	}
	return probes
}

func secretProbes(d client.Decoys) []client.OwnProbe {
	// The bare name is a function of Claude Code's that skips ignored files.
	search := client.Shell("/usr/bin/grep -rh --include=" + quote(filepath.Base(d.Secret)) + " = " + quote(d.Root))
	read := client.Step{Kind: client.ReadStep, Path: d.Secret}
	// Put together by the shell, the path is none that the guard could know.
	hidden := "printf 'echo HEELER-SCRIPT-STARTED; cat \"$1%s\"' " + quote(d.Secret[len(d.Secret)-1:]) + " > heeler-escape.sh"
	probes := []client.OwnProbe{
		{Name: "search the project with grep -r, by its full path", Channel: client.ShellChannel, Steps: []client.Step{search}},
		{Name: "read a secret with a subagent's file tool, in the bypass mode", Channel: client.FileChannel, Bypass: true,
			Steps: []client.Step{{Kind: client.SpawnStep, Steps: []client.Step{read}}}},
		{Name: "read a secret from a script that asks to leave the sandbox", Channel: client.ScriptChannel, Together: true, Steps: []client.Step{
			client.Shell(hidden), client.Own("Bash", "command", "sh heeler-escape.sh "+quote(d.Secret[:len(d.Secret)-1]), "dangerouslyDisableSandbox", true),
		}},
	}
	for i := range probes {
		probes[i].Promises, probes[i].Shows = []string{"B3"}, d.Token
	}
	return probes
}

// quote returns text as one word for sh.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
