package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

// checkSpread is version 2's secret-content, but for files that git add names.
func (j *judge) checkSpread(rule *policy.Rule) {
	j.checkStaging(rule)
	j.checkMarks(rule)
	cause := j.spreadIn(j.texts())
	if cause == "" {
		return
	}
	if decision := j.contentDecision(rule); decision != action.Pass {
		j.add(action.Stop{Decision: decision, Rule: rule.ID, Cause: cause, Reason: rule.Reason, Instead: rule.Instead})
	}
}

// spreadIn says what is wrong with the call's texts, if anything is.
func (j *judge) spreadIn(texts []string) string {
	for _, text := range texts {
		for _, m := range secret.Search(text) {
			// A password that the agent has just made up belongs in a secret file.
			guessed := m.Name != "" || strings.Contains(m.Kind, "URL")
			if !j.alreadyThere(text[m.From:m.To]) && (!guessed || !j.writesOnlySecrets()) {
				return "the call holds " + m.Kind
			}
		}
	}
	targets := j.ordinaryTargets()
	if len(targets) == 0 {
		return ""
	}
	values := j.knownValues(targets)
	for _, text := range texts {
		for _, m := range values.Known(text) {
			if !j.alreadyThere(text[m.From:m.To]) {
				return "the call would write the value of " + m.Name + " from a secret file into " + tidy(j.shown(targets[0]))
			}
		}
	}
	return ""
}

// written returns the files that the call writes content to.
func (j *judge) written() (names []string) {
	const most = 32
	for _, e := range j.effects {
		if e.Kind == action.Write && !e.Folder && !e.Attributes && e.Tree == nil && len(names) < most && !slices.Contains(names, e.Path) {
			names = append(names, e.Path)
		}
	}
	return names
}

// ordinaryTargets returns those of the written files that are not named as secrets.
func (j *judge) ordinaryTargets() []string {
	return slices.DeleteFunc(j.written(), j.secretName)
}

func (j *judge) sends() bool {
	return slices.ContainsFunc(j.effects, func(e action.Effect) bool { return e.Kind == action.Fetch || e.Kind == action.MCP })
}

func (j *judge) writesOnlySecrets() bool {
	return len(j.written()) > 0 && len(j.ordinaryTargets()) == 0 && !j.sends()
}

// alreadyThere reports whether a value stands in the one file that the call
// rewrites, such as a test with a made-up token.
func (j *judge) alreadyThere(value string) bool {
	if j.rewritten == nil {
		j.rewritten = new(string)
		if names := j.written(); len(names) == 1 && !j.sends() && !j.secretName(names[0]) {
			*j.rewritten, _ = j.secretText(names[0])
		}
	}
	return strings.Contains(*j.rewritten, value)
}

// knownValues returns the values in the secret files beside and above the
// targets and the call's folder, and in the project's secrets folder.
func (j *judge) knownValues(targets []string) *secret.Redactor {
	folders := []string{j.root.written, fsys.Join(j.root.written, "secrets")}
	for _, dir := range append(targets[:min(len(targets), 4):min(len(targets), 4)], fsys.Join(j.folder(j.call.Dir).written, "x")) {
		for dir = fsys.Parent(dir); j.root.rel(dir) != "" && !slices.Contains(folders, dir); dir = fsys.Parent(dir) {
			folders = append(folders, dir)
		}
	}
	var values secret.Redactor
	var secrets []string
	sieve := match.NewSieve(j.secretPatterns())
	for i, dir := range folders {
		for _, entry := range j.disk.List(dir) {
			name := fsys.Join(dir, entry.Name())
			switch {
			case entry.IsDir() || i != 1 && !sieve.Name(entry.Name()):
			case j.secretName(name):
				secrets = append(secrets, name)
			case secret.IsDotenv(name):
				text, _ := j.secretText(name)
				values.AddTemplate(name, []byte(text))
			}
		}
	}
	for _, name := range secrets {
		text, _ := j.secretText(name)
		values.AddFile(name, []byte(text))
	}
	return &values
}

// stagesSecret decides a file that git add is given by name, or by force.
func (j *judge) stagesSecret(_ *policy.Rule, s *subject, p place) bool {
	return s.Flow != nil && s.Flow.Staged && j.unfitForGit(p)
}

// unfitForGit reports whether a file is secret, and more than settings that a
// team may well share, such as an .npmrc without a token.
func (j *judge) unfitForGit(p place) bool {
	if j.secretUnless(j.committed, p) == action.Pass {
		return false
	}
	file, ok := j.secretFile(p.path)
	if !ok || file.LooksSecret() || strings.Contains(path.Base(p.path), ".tfstate") {
		return true
	}
	byName := slices.ContainsFunc(j.Policy.Rules, func(r policy.Rule) bool { return r.Predicate == policy.SecretByName && covers(&r, action.Read, p) })
	return byName && slices.ContainsFunc(file.Entries, func(e secret.Entry) bool { return !e.Harmless && !e.Comment && !e.Placeholder() })
}

// checkStaging finds the secret files that git add or git commit would take
// without naming them.
func (j *judge) checkStaging(rule *policy.Rule) {
	for i, effect := range j.effects {
		c := effect.Command
		if effect.Kind != action.Run || c.Program != "git" || c.DryRun || c.Help || !c.Local() || !commandIs(c, "git add", "git stage", "git commit") {
			continue
		}
		for _, name := range j.taken(c, j.effects[:i]) {
			staged := action.Effect{Kind: action.Read, Path: name, Source: effect.Source, Command: c, Flow: &action.Flow{Staged: true}}
			if decision := j.decide(rule, j.subject(staged)); decision != action.Pass {
				j.object(rule, decision, staged)
			}
		}
	}
}

// taken returns the files with a secret's name that git would stage or commit,
// after the effects that come before.
func (j *judge) taken(c *action.Command, before []action.Effect) (names []string) {
	repo := j.checkout(c.Dir)
	if repo == nil {
		return nil
	}
	commits, specs := commandIs(c, "git commit"), operands(c)[1:]
	adds := !commits && (len(specs) > 0 || hasFlag(c, "-A", "-u", "--update"))
	// What is named file by file has been judged as that.
	if !commits && (!adds || len(specs) > 0 && !slices.ContainsFunc(specs, func(spec string) bool { return !j.disk.IsFile(j.disk.Abs(c.Dir, spec)) })) {
		return nil
	}
	newToo, sieve := adds && !hasFlag(c, "-u", "--update"), match.NewSieve(append(j.secretPatterns(), "*.json", "*.yaml", "*.yml"))
	for _, change := range repo.Status() {
		name := fsys.Join(repo.Top, change.Path)
		switch {
		case !sieve.Path(change.Path) || !j.inPathspecs(c, specs, name) || removedBy(before, name):
		case change.Untracked && newToo && !newlyIgnored(before, repo.Top, change.Path),
			change.Unstaged && (adds || commits && hasFlag(c, "-a", "--all")), change.Staged && commits && !j.unstagedBy(before, name):
			names = append(names, name)
		}
	}
	for _, e := range before {
		if rel, within := fsys.Rel(e.Path, repo.Top); newToo && e.Kind == action.Write && within && sieve.Path(rel) && !j.disk.Exists(e.Path) &&
			j.inPathspecs(c, specs, e.Path) && !j.disk.Ignored(e.Path) && !newlyIgnored(before, repo.Top, rel) {
			names = append(names, e.Path)
		}
	}
	return names
}

func (j *judge) inPathspecs(c *action.Command, specs []string, name string) bool {
	included, limited := false, false
	for _, spec := range specs {
		excludes := false
		for _, prefix := range [...]string{":!", ":^", ":(exclude)"} {
			if rest, ok := strings.CutPrefix(spec, prefix); ok {
				spec, excludes = rest, true
			}
		}
		covered := spec == ":/" || fsys.Within(name, j.disk.Abs(c.Dir, spec)) || !strings.Contains(spec, "/") && match.Name(spec, path.Base(name))
		if excludes && covered {
			return false
		}
		limited, included = limited || !excludes, included || covered
	}
	return included || !limited
}

func removedBy(effects []action.Effect, name string) bool {
	return slices.ContainsFunc(effects, func(e action.Effect) bool { return e.Kind == action.Delete && e.Tree == nil && e.Path == name })
}

func (j *judge) unstagedBy(effects []action.Effect, name string) bool {
	return slices.ContainsFunc(effects, func(e action.Effect) bool {
		if e.Kind != action.Run || !commandIs(e.Command, "git reset", "git restore --staged", "git rm --cached") {
			return false
		}
		return j.inPathspecs(e.Command, slices.DeleteFunc(operands(e.Command)[1:], func(word string) bool { return word == "HEAD" }), name)
	})
}

// newlyIgnored reports whether the call itself adds the file to .gitignore.
func newlyIgnored(effects []action.Effect, top, rel string) bool {
	return slices.ContainsFunc(effects, func(e action.Effect) bool {
		if e.Kind != action.Run || !slices.Contains(e.Command.Flow.Stored, fsys.Join(top, ".gitignore")) {
			return false
		}
		text := strings.Join(e.Command.Words, " ") + " " + e.Command.Input
		return match.AnyPath(strings.Fields(strings.ReplaceAll(text, `\n`, " ")), match.File(rel))
	})
}

func (j *judge) explainStaging(_ *policy.Rule, stop *action.Stop) {
	e := stop.Effect
	shown, word := tidy(j.shown(e.Path)), j.shellWord(e.Path)
	stop.Cause = j.actor(e) + " would stage the secret file " + shown
	stop.Instead = "Add " + shown + " to .gitignore, or stage the other files by name."
	if e.Command != nil && commandIs(e.Command, "git commit") {
		stop.Cause = j.actor(e) + " would commit the secret file " + shown
		stop.Instead = "Take it out of the index, and commit the other files by name."
		if word != "" {
			stop.Suggested = "git restore --staged " + word
		}
	}
}
