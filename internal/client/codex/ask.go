package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/policy"
)

// CanAsk implements client.Codec. Codex runs a call whose hook answers "ask",
// so only a prompt rule can reach a human. Anything that leaves doubt whether
// one will, down to a redirection, means no.
func (Pack) CanAsk(e client.Event, _ action.Verdict, p *policy.Policy, w *client.Workstation) bool {
	words := plainWords(e.Call.Script)
	if e.Unattended || e.Call.Agent != "" || w.OS == "windows" || words == nil {
		return false
	}
	if !loadsProject(w) || e.UserHook && !projectTrusted(userConfig(w), w) {
		return false
	}
	for dir := w.Dir; strings.HasPrefix(dir, w.Root); dir = filepath.Dir(dir) {
		reviewer := client.ReadConfig(w.Disk, filepath.Join(dir, configFile)).Text("approvals_reviewer")
		if reviewer != "user" && (reviewer != "" || dir == w.Root) {
			return false
		}
		if dir == w.Root {
			break
		}
	}
	onDisk, _ := w.Disk.Read(filepath.Join(w.Root, rulesFile))
	return slices.ContainsFunc(prefixRules(p), func(r prefixRule) bool {
		return r.ask && len(words) >= len(r.words) && slices.Equal(words[:len(r.words)], r.words) &&
			strings.Contains(string(fsys.Normalize(onDisk)), "\n"+r.line())
	})
}

// plainWords splits one simple command that Codex is sure to read as Heeler
// does, and returns nil for any other text.
func plainWords(script string) []string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,=@+"
	var words []string
	for rest := strings.Trim(script, " \n"); rest != ""; rest = strings.TrimLeft(rest, " ") {
		var word string
		if quote := rest[:1]; quote == `"` || quote == "'" {
			var closed bool
			word, rest, closed = strings.Cut(rest[1:], quote)
			if !closed || word == "" || strings.ContainsAny(word, "$`\\!\n") || rest != "" && rest[0] != ' ' {
				return nil
			}
		} else if word, rest, _ = strings.Cut(rest, " "); strings.Trim(word, bare) != "" || word[0] == '=' {
			return nil
		}
		words = append(words, word)
	}
	return words
}
