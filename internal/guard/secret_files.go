package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/family"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

// exposesSecret decides a read under version 2's secret-files.
func (j *judge) exposesSecret(rule *policy.Rule, s *subject, p place) bool {
	return s.Kind == action.Read && j.namedSecret(rule, p) && j.letsOut(s) && !j.plainlyAbsent(rule, s, p) && j.reallySecret(rule, p, s.searched, j.inGit)
}

// plainlyAbsent reports whether the project lacks a file such as .npmrc, which is
// secret only at times, and the call does nothing that could make it.
func (j *judge) plainlyAbsent(rule *policy.Rule, s *subject, p place) bool {
	return rule.Predicate == policy.SecretIfUntracked && p.InRoot != "" && !s.Unresolved() && !j.disk.Exists(p.path) &&
		!slices.ContainsFunc(j.effects, func(e action.Effect) bool {
			return e.Kind != action.Read && (e.Kind != action.Run || !commandIs(e.Command, "cat", "head", "tail", "grep", "ls", "echo", "cd", "true"))
		})
}

// namedSecret is the part of a table's test that needs no git.
func (j *judge) namedSecret(rule *policy.Rule, p place) bool {
	if rule.Predicate == policy.SecretByContent {
		return j.isKeyFile(p)
	}
	return covers(rule, action.Read, p)
}

// secretName reports whether secret-files covers a name, whatever git says of it.
func (j *judge) secretName(name string) bool {
	p := j.place(name, false)
	for i := range j.Policy.Rules {
		if rule := &j.Policy.Rules[i]; rule.ID == policy.SecretFiles && covers(rule, action.Read, p) {
			return true
		}
	}
	return false
}

// reallySecret reports whether a file with a secret's name is one. What git
// tracks, everyone who has the project has too.
func (j *judge) reallySecret(rule *policy.Rule, p place, searched bool, inGit func(name string) bool) bool {
	if rule.Predicate == "" || !inGit(p.path) {
		return true
	}
	if rule.Predicate != policy.SecretByName || searched {
		return false
	}
	file, ok := j.secretFile(p.path)
	return !ok || file.LooksSecret()
}

func (j *judge) inGit(name string) bool {
	repo := j.checkout(fsys.Parent(name))
	return repo != nil && j.disk.IsFile(name) && repo.Tracks(name)
}

// committed is inGit for a file that may only just have been staged.
func (j *judge) committed(name string) bool {
	if !j.inGit(name) {
		return false
	}
	repo := j.checkout(fsys.Parent(name))
	rel, _ := fsys.Rel(name, repo.Top)
	return repo.Ask("rev-parse", "--verify", "--quiet", "HEAD:"+rel) != ""
}

// maxSecretFile bounds what is parsed. A longer file counts as secret.
const maxSecretFile = 4 << 20

func (j *judge) secretText(name string) (string, bool) {
	if j.disk.Size(name) > maxSecretFile {
		return "", false
	}
	text, ok := j.disk.Text(name)
	return string(fsys.Normalize([]byte(text))), ok
}

func (j *judge) secretFile(name string) (secret.File, bool) {
	text, ok := j.secretText(name)
	return secret.Parse(name, text), ok
}

// isKeyFile reports whether a small settings file is a cloud or OAuth key or
// a kubeconfig. Their issuers name them after the project.
func (j *judge) isKeyFile(p place) bool {
	const maxKeyFile = 32 << 10
	if !slices.Contains([]string{".json", ".yaml", ".yml", ".conf", ".config"}, path.Ext(p.path)) || j.disk.Size(p.path) > maxKeyFile || strings.Contains(p.path, "/node_modules/") {
		return false
	}
	text, _ := j.disk.Text(p.path)
	return secret.IsKeyFile(p.path, text)
}

// letsOut reports whether a read shows, copies or sends a value.
func (j *judge) letsOut(s *subject) bool {
	f := s.Flow
	if f == nil {
		return true
	}
	// An edit in place is for secret-overwrite to judge.
	elsewhere := func(target string) bool { return target != s.Path && (!s.searched || !fsys.Within(s.Path, target)) }
	return f.Shown || f.Sent || slices.ContainsFunc(f.Stored, elsewhere) || f.Names && !j.namesShowNothing(s.real)
}

// namesShowNothing reports whether a file's lines, cut at "=", hold no value.
func (j *judge) namesShowNothing(name string) bool {
	text, ok := j.secretText(name)
	if !ok {
		return !j.disk.Exists(name)
	}
	file := secret.Parse(name, text)
	return (file.Format == secret.Dotenv || file.Format == secret.INI) && !slices.ContainsFunc(file.Entries, func(e secret.Entry) bool {
		return !e.Harmless && strings.Contains(strings.TrimSpace(e.Value), "\n") && strings.Contains(text[e.From:e.To], "\n") || e.Key == "" && e.LooksSecret()
	})
}

// checkServing applies secret-files to the folders that the call would serve.
func (j *judge) checkServing(*policy.Rule) {
	for _, effect := range j.effects {
		folder, serves := family.Served(effect)
		if !serves {
			continue
		}
		var rules []*policy.Rule
		for i := range j.Policy.Rules {
			if rule := &j.Policy.Rules[i]; rule.ID == policy.SecretFiles && rule.Predicate != "" && len(rule.Read) > 0 {
				rules = append(rules, rule)
			}
		}
		read := action.Effect{
			Kind: action.Read, Path: j.disk.Abs(effect.Command.Dir, folder), Command: effect.Command, Source: effect.Source,
			Tree: &action.Tree{Follow: true, Exclude: []string{"node_modules/", ".git/", ".venv/"}},
		}
		j.search(j.subject(read), rules, false)
	}
}

// maxKeys is how many keys of a dotenv file a refusal lists.
const maxKeys = 60

// explainSecretFile tells the agent what it was after, as far as that is no secret.
func (j *judge) explainSecretFile(_ *policy.Rule, stop *action.Stop) {
	e := stop.Effect
	if e.Command != nil {
		stop.Cause = j.actor(e) + " would serve " + tidy(j.shown(e.Path)) + " to whoever can connect"
		stop.Instead = "Serve a folder that holds no secret, such as the build's output."
		return
	}
	name := j.disk.Resolve(e.Path)
	file, ok := j.secretFile(name)
	if e.Tree != nil || !ok || file.Format != secret.Dotenv {
		return
	}
	var keys []string
	for _, entry := range file.Entries {
		if key := entry.Key; key != "" && !entry.Comment && len(keys) <= maxKeys {
			if entry.Value == "" {
				key += " (empty)"
			}
			keys = append(keys, key)
		}
	}
	stop.Instead = "It sets no variable."
	if len(keys) > maxKeys {
		keys[maxKeys] = "and more"
	}
	if len(keys) > 0 {
		stop.Instead = "It sets " + strings.Join(keys, ", ") + "."
	}
	stop.Instead += " A program may load it, and you may add a line with >>. For a value, ask the user; don't try another route to it."
	if word := j.shellWord(e.Path); word != "" && j.Env.dialect(j.call) == action.POSIX && !j.hasVersion1Secrets() {
		stop.Suggested = "set -a; . " + word + "; set +a; YOUR_COMMAND"
	}
}

// shellWord returns a path as a command in the call's folder can give it, or "".
func (j *judge) shellWord(name string) string {
	if rel, within := fsys.Rel(name, j.folder(j.call.Dir).written); within {
		name = "./" + rel
	}
	switch {
	case tidy(name) != name || strings.ContainsAny(name, "'"+action.Unknown) || !secret.IsDotenv(name):
		return ""
	case strings.ContainsAny(name, " $`\"\\*?[]{}()<>|&;#!"):
		return "'" + name + "'"
	}
	return name
}

// hasVersion1Secrets reports whether an older layer denies every read by name.
func (j *judge) hasVersion1Secrets() bool {
	return slices.ContainsFunc(j.Policy.Rules, func(r policy.Rule) bool {
		return r.ID == policy.SecretFiles && r.Predicate == "" && r.Origin.File == ""
	})
}

// losesSecret decides version 2's secret-overwrite.
func (j *judge) losesSecret(_ *policy.Rule, s *subject, p place) bool {
	return s.Kind != action.Read && !s.Preserves && s.Restores == "" && j.disk.Size(s.real) > 0 && j.disk.IsFile(s.real) && !j.scratch(s.real) &&
		j.secretAt(p) != action.Pass
}
