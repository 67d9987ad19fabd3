package guard

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// callPredicate decides the embedded rules about commands, hosts and MCP tools
// that patterns alone cannot express.
func (j *judge) callPredicate(rule *policy.Rule, e action.Effect) bool {
	if j.familyRow(rule, e) != nil {
		return true
	}
	switch e.Kind {
	case action.MCP:
		return rule.Predicate == "mcp" && j.Policy.MCP != nil && !anyTool(j.Policy.MCP.Allow, e)
	case action.Fetch:
		if e.Command != nil {
			return rule.Predicate == "network-tools" && match.AnyCommand(rule.Run, e.Command) && !j.hostAllowed(e.Host)
		}
		return rule.Predicate == "web-fetch" && j.Policy.Network != nil && !j.hostAllowed(e.Host)
	case action.Run:
		return j.runPredicate(rule, e.Command)
	}
	return false
}

func (j *judge) runPredicate(rule *policy.Rule, c *action.Command) bool {
	switch rule.Predicate {
	case "own-files":
		return changesHeeler(c)
	case "git-push":
		return c.Program == "git" && j.forbiddenPush(rule, c)
	case "git-destructive":
		return c.Program == "git" && j.discardsWork(c)
	case "publish":
		return !c.DryRun && (match.AnyCommand(rule.Run, c) || changesThroughAPI(c))
	case "environment-dump":
		return dumpsEnvironment(c)
	}
	return false
}

// filePredicate decides the embedded rules about files.
func (j *judge) filePredicate(rule *policy.Rule, s *subject, p place) bool {
	switch rule.Predicate {
	case "own-files":
		return s.Kind != action.Read && j.own(s, p)
	case "secret-overwrite":
		return s.Kind != action.Read && !s.Preserves && j.secretAt(p) != action.Pass && j.disk.IsFile(s.real) && !j.scratch(s.real)
	case "environment-dump":
		return s.Kind == action.Read && strings.HasPrefix(p.path, "/proc/") && path.Base(p.path) == "environ"
	}
	named := s.Effect
	named.Path = p.path
	return j.familyRow(rule, named) != nil
}

func (j *judge) hostAllowed(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil && (address.IsLoopback() || address.IsUnspecified()) {
		return true
	}
	if strings.Contains(host, action.Unknown) {
		// Its unknown part may hold a slash, and so end the host anywhere.
		return j.Policy.Network != nil && slices.Contains(j.Policy.Network.Allow, "*")
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || j.Policy.Network != nil && match.AnyHost(j.Policy.Network.Allow, host)
}

// wideDelete reports whether a recursive deletion takes the project, or reaches
// outside it and the temp folders. An unknown part of the path may be empty.
func (j *judge) wideDelete(s *subject) bool {
	if s.Kind != action.Delete || s.Tree == nil || s.Moved {
		return false
	}
	if strings.HasPrefix(s.Path, "/"+action.Unknown) {
		return true
	}
	target := s.real
	if s.Unresolved() {
		target = j.disk.Abs("/", strings.ReplaceAll(target, action.Unknown, ""))
	}
	isTempItself := slices.ContainsFunc(j.Env.Temp, func(dir string) bool { return j.folder(dir).rel(target) == "." })
	switch rel := j.root.rel(target); {
	case isTempItself && j.scratch(target) && (s.Unresolved() || s.Tree.Partial):
		return false
	case rel == ".":
		return !s.Tree.Partial
	case j.root.inside(target) || j.home.inside(target):
		return true
	case rel != "":
		return false
	}
	return !j.scratch(target) || isTempItself && !s.onlyInside
}

func operands(c *action.Command) []string {
	texts := make([]string, len(c.Operands))
	for i, operand := range c.Operands {
		texts[i] = operand.Text
	}
	return texts
}

func hasFlag(c *action.Command, flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(c.Flags, flag) })
}

// flagValue returns the last value given to a flag.
func flagValue(c *action.Command, flag string) string {
	for _, entry := range slices.Backward(c.Values) {
		if value, ok := strings.CutPrefix(entry, flag+"="); ok {
			return value
		}
	}
	return ""
}

// changesThroughAPI finds the merges, releases and deletions that "gh api" makes.
func changesThroughAPI(c *action.Command) bool {
	if !commandIs(c, "gh api *") {
		return false
	}
	method := strings.ToUpper(flagValue(c, "-X"))
	if method == "" && hasFlag(c, "-f", "-F", "--input") {
		method = "POST"
	}
	parts := strings.Split(c.Operands[len(c.Operands)-1].Text, "/")
	return method == "DELETE" || method != "" && method != "GET" &&
		slices.ContainsFunc(parts, func(part string) bool { return part == "merge" || part == "merges" || part == "releases" })
}

func dumpsEnvironment(c *action.Command) bool {
	switch c.Program {
	case "env":
		return !hasFlag(c, "-i", "-S") && !slices.ContainsFunc(operands(c), func(word string) bool { return !strings.Contains(word, "=") })
	case "printenv", "set", "export", "declare", "typeset":
		return len(c.Operands) == 0 && !hasFlag(c, "-f", "-F")
	}
	return false
}
