package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
)

// RunsUnseen reports whether an effect may change files that the call's other
// effects do not name. Only what is known to do nothing of the kind is spared.
func RunsUnseen(e action.Effect) bool {
	switch {
	case e.Kind == action.MCP:
		verb := append(match.NameWords(e.Tool), "")[0]
		return !match.Listed("get list read search find query fetch view show describe", verb)
	case e.Kind == action.Run && e.Command != nil:
		return !onlyReads(e.Command)
	}
	return e.Kind == action.Run
}

// readers write only what the guard sees in their arguments, and the wrappers
// among them start only commands that it sees.
const readers = "cat tac zcat head tail less more bat nl wc sort uniq cut paste tr rev column comm join cmp diff strings od hexdump xxd base64 " +
	"md5sum shasum sha1sum sha256sum grep egrep fgrep ag jq yq echo printf ls eza tree find fd stat file du df pwd readlink realpath dirname basename " +
	"which whereis type date seq sleep ps pgrep uname whoami id hostname printenv true false test [ cd env command time timeout nice xargs " +
	"dir findstr where test-path resolve-path select-string select-object sort-object measure-object format-table format-list out-string write-output write-host"

func onlyReads(c *action.Command) bool {
	words := append(operands(c), "", "")
	holds := func(parts ...string) bool {
		return slices.ContainsFunc(c.Words, func(word string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
		})
	}
	switch dir := path.Dir(c.Path); {
	case c.Changes || !match.Listed(". /bin /usr/bin /usr/local/bin /opt/homebrew/bin", dir) || strings.HasPrefix(c.Path, "./"):
		return false
	case c.Program == "git":
		return match.Listed("status diff log show blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog merge-base for-each-ref check-ignore", words[0]) ||
			match.Listed("branch tag remote", words[0]) && words[1] == "" || match.Listed("stash worktree", words[0]) && match.Listed("list show", words[1])
	case c.Program == "heeler":
		return match.Listed("check doctor explain log why status version", words[0]) || words[0] == "undo" && onlyLists(c)
	case c.Program == "rg":
		return !hasFlag(c, "--pre")
	case c.Program == "sed":
		return !hasFlag(c, "-f")
	case c.Program == "awk":
		return !hasFlag(c, "-f") && !holds("system", ">", "|")
	case match.Listed("sh bash zsh", c.Program):
		return hasFlag(c, "-c") && !holds(action.Unknown)
	}
	return match.Listed(readers, c.Program) || strings.HasPrefix(c.Program, "get-")
}
