package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// prefixRule is one of Codex's command rules. There is no "allow" among them:
// that would run the command outside the sandbox.
type prefixRule struct {
	rule          string
	words         []string
	ask           bool
	justification string
}

func prefixRules(p *policy.Policy) []prefixRule {
	var rules []prefixRule
	for _, rule := range client.NativeRules(p) {
		for _, words := range rule.Prefixes() {
			rules = append(rules, prefixRule{rule.ID, words, rule.Effect == action.Ask, rule.Justification()})
		}
	}
	return rules
}

func (r prefixRule) decision() string {
	if r.ask {
		return "prompt"
	}
	return "forbidden"
}

// line returns the rule in Starlark.
func (r prefixRule) line() string {
	quoted := make([]string, len(r.words))
	for i, word := range r.words {
		quoted[i] = starlark(word)
	}
	return fmt.Sprintf("prefix_rule(pattern=[%s], decision=%q, justification=%s)\n",
		strings.Join(quoted, ", "), r.decision(), starlark(r.justification))
}

func renderRules(p *policy.Policy) (string, []client.Carry) {
	var text strings.Builder
	text.WriteString("# " + client.Generated + "\n# These rules see only plain commands. The guard in hooks.json judges the rest.\n")
	var carried []client.Carry
	for _, r := range prefixRules(p) {
		if len(carried) == 0 || carried[len(carried)-1].Rule != r.rule {
			carried = append(carried, client.Carry{Rule: r.rule, Layer: client.Native, Note: "plain commands only"})
			text.WriteString("\n")
		}
		text.WriteString(r.line())
	}
	return text.String(), carried
}

// starlark quotes text as a string literal.
func starlark(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// allowRuleLines returns the lines at which a rules file allows a command,
// which is what a prefix_rule does unless it says otherwise.
func allowRuleLines(text string) []int {
	var lines []int
	var call strings.Builder
	start := 0
	flush := func() {
		packed := strings.NewReplacer(" ", "", "\t", "", "'", `"`).Replace(call.String())
		if start > 0 && !strings.Contains(packed, `decision="forbidden"`) && !strings.Contains(packed, `decision="prompt"`) {
			lines = append(lines, start)
		}
		call.Reset()
	}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			continue
		}
		if strings.HasPrefix(line, "prefix_rule") {
			flush()
			start = i + 1
		}
		call.WriteString(line)
	}
	flush()
	return lines
}

// canAsk is narrow, because Codex runs a call whose hook answers "ask",
// so only a prompt rule can reach a human. Anything that leaves doubt whether
// one will, down to a redirection, means no.
func canAsk(e client.Event, p *policy.Policy, w *client.Workstation) bool {
	words := plainWords(e.Call.Script)
	if e.Unattended || e.Call.Agent != "" || w.OS == "windows" || words == nil || headless(client.Callers()) {
		return false
	}
	if lostBy(w) != "" || e.UserHook && !projectTrusted(userConfig(w), w) {
		return false
	}
	for dir := w.Dir; strings.HasPrefix(dir, w.Root); dir = filepath.Dir(dir) {
		reviewer := w.Config(dir, configFile).Text("approvals_reviewer")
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

func export(p *client.Project) (text string, notes []string) {
	var rules settings.List
	for _, r := range prefixRules(p.Policy) {
		var pattern settings.List
		for _, word := range r.words {
			pattern = append(pattern, client.Table("token", word))
		}
		rules = append(rules, client.Table("pattern", pattern, "decision", r.decision(), "justification", r.justification))
	}
	doc := client.Table("allowed_approval_policies", settings.Strings("on-request"), "allowed_approvals_reviewers", settings.Strings("user"),
		"allowed_sandbox_modes", settings.Strings("read-only", "workspace-write"), "features", client.Table("hooks", true, "unified_exec_tty", false),
		"hooks", client.ByEvent(hooks.Handlers(p, true), hooks.Define))
	if p.Policy.Observe {
		doc = client.Table("features", client.Table("hooks", true), "hooks", client.ByEvent(hooks.Handlers(p, true), hooks.Define))
	}
	if len(rules) > 0 {
		doc = append(doc, client.Table("rules", client.Table("prefix_rules", rules))...)
	}
	notes = []string{"It needs no trust. Its command rules hold in every project on the workstation; its hook applies each project's own policy.", client.InstallFirst}
	if p.Policy.Sandbox.Level == policy.Strict {
		hidden := slices.Compact(slices.Sorted(slices.Values(hiddenPaths(p).inHome)))
		doc = append(doc, client.Table("permissions", client.Table("filesystem", client.Table("deny_read", settings.Strings(hidden...))))...)
		notes = append(notes, "It hides login files in the home folder. A project's own secrets stay with its sandbox profile, which -s discards.")
	}
	if servers := requiredServers(p.Policy.Servers); servers != nil && !p.Policy.Observe {
		doc, notes = append(doc, servers...), append(notes, "Only the pinned MCP servers start, in every project on the workstation. Of several pins with one name it takes the first.")
	}
	return "# Generated by Heeler: `heeler export codex`.\n" + settings.TOML(doc), notes
}

// headless reports whether the nearest Codex among the hook's callers has nobody to
// ask, or has been told to skip the prompt rules. Newer versions no longer say so in
// the envelope, and a transcript tells only how its conversation began.
func headless(callers [][]string) bool {
	i := slices.IndexFunc(callers, func(args []string) bool {
		return strings.HasPrefix(filepath.Base(args[0]), "codex") || len(args) > 1 && filepath.Base(args[1]) == "codex"
	})
	return i >= 0 && slices.ContainsFunc(callers[i], func(arg string) bool {
		return slices.Contains([]string{"exec", "e", "review", "--ignore-rules", "codex-exec"}, filepath.Base(arg))
	})
}
