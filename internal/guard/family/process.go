package family

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
)

// broadNames are programs of which the user runs others besides the agent's.
const broadNames = "node|nodejs|bun|deno|npm|npx|pnpm|yarn|python|pythonw|py|java|javaw|ruby|php|perl|dotnet|go|cargo|beam|beam.smp|erl|electron|" +
	"sh|bash|zsh|fish|pwsh|powershell|cmd|conhost|ssh|sshd|tmux|screen|terminal|iterm|windowsterminal|explorer|finder|dock|windowserver|systemd|xorg|svchost|" +
	"chrome|google chrome|chromium|firefox|safari|msedge|code|cursor|claude|codex|gemini|docker|dockerd|postgres|mysqld|mongod|redis-server|nginx"

func killsBroadly(c *Call) bool {
	words := c.Command.Words
	switch {
	case c.Has("-0|-l") && !c.Is("taskkill|stop-process|spps") || c.Is("pkill -P|--parent|-F|--pidfile|-n|--newest|-g|-s") || c.Is("wmic") && !anyOf("delete|terminate", words):
		return false
	case c.Is("killall5") || c.Is("kill") && len(words) > 1 && words[len(words)-1] == "-1":
		return true
	case c.Is("pkill|killall -u|-U|--user") && len(c.Operands()) == 1:
		return true
	case slices.ContainsFunc(c.Operands(), isBroad):
		return true
	}
	searches := c.feeders()
	if len(searches) == 0 && slices.Contains(words, action.Unknown) {
		searches = c.processSearches()
	}
	// The narrowest filter of a search decides what it finds.
	var filters []string
	for _, search := range searches {
		switch {
		case search.Is("lsof -c !-i"):
			filters = append(filters, search.Values("-c")...)
		case search.Is("get-ciminstance|get-wmiobject"):
			filters = append(filters, search.Values("-filter")...)
		case search.Is("lsof|fuser|netstat|ss|get-nettcpconnection"):
			return false
		case search.Is("ps"):
			filters = append(filters, slices.DeleteFunc(search.Operands(), func(word string) bool { return !isBroad(word) })...)
		case search.Is("pgrep !-P|-n", "pidof|get-process|gps", "grep|egrep|rg !-v"):
			values := search.Values("-erroraction|-ea|-u|-d")
			filters = append(filters, slices.DeleteFunc(search.Operands(), func(word string) bool { return slices.Contains(values, word) })...)
		}
	}
	return len(filters) > 0 && !slices.ContainsFunc(filters, func(filter string) bool { return !isBroad(filter) }) &&
		!oneOf("*commandline*|*.path*|*.id -eq*|*starttime*", strings.ToLower(c.Source))
}

// processSearches returns the call's first searches for process ids, one of
// which a variable or a loop may hand to kill.
func (w *World) processSearches() []*Call {
	if w.searches == nil {
		w.searches = []*Call{}
		for _, effect := range w.Effects {
			if c := (&Call{Effect: effect, World: w}); len(w.searches) < maxOperands && c.Is("pgrep !-l|-a", "pidof|lsof") {
				w.searches = append(w.searches, c)
			}
		}
	}
	return w.searches
}

// isBroad reports whether a name, or a pattern for names, takes in a whole kind of process.
func isBroad(pattern string) bool {
	if _, name, filtered := strings.Cut(strings.ReplaceAll(pattern, " eq ", "="), "="); filtered && oneOf("name*|imagename*", strings.ToLower(pattern)) {
		pattern = name
	}
	pattern = strings.NewReplacer("(^|/)", "", "[", "", "]", "", "(", "", ")", "", "^", "", "$", "", "'", "", ".exe", "", ",", "|").Replace(strings.ToLower(pattern))
	for name := range strings.SplitSeq(pattern, "|") {
		bare := strings.Trim(path.Base(name), ".* ")
		if bare == "" && name != "" || bare != "" && oneOf(broadNames, strings.TrimRight(bare, "0123456789.")) {
			return true
		}
	}
	return false
}

// killsWhatItFinds is for PowerShell, where Kill is a method of what Get-Process returns.
func killsWhatItFinds(c *Call) bool {
	source := strings.ToLower(c.Source)
	return strings.Contains(source, ".kill(") && !strings.Contains(source, "where") && slices.ContainsFunc(c.Operands(), isBroad)
}
