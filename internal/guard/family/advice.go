package family

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
)

// Subject returns what a yes to the row's stop covers, or "" for this call alone.
// What runs on a remote host belongs to that host, unless it reaches a further one.
func (r *Row) Subject(c *Call) string {
	if !r.OneYes || c.Command == nil {
		return ""
	}
	host := cmp.Or(c.Host, c.Command.Host, c.origin, strings.ToLower(c.Value("-computername")))
	if host == action.Unknown {
		// An inherited variable names the same host all through a conversation.
		for _, name := range variables(c.Source) {
			if words := match.NameWords(name); anyOf("host|server|ip|remote|target|vps|url|base", words) && !anyOf("key|user|port|dir|path", words) {
				return action.HostSubject + "$" + name
			}
		}
	}
	if host == "" || strings.Contains(host, action.Unknown) {
		return ""
	}
	return action.HostSubject + host
}

// Suggested returns the command in a form that passes, or "".
func (r *Row) Suggested(c *Call) string {
	if r.Add+r.Drop == "" || c.Kind != action.Run || c.Indirect {
		return ""
	}
	words := slices.DeleteFunc(slices.Clone(c.Command.Words), func(word string) bool { return word != "" && oneOf(r.Drop, word) })
	needsQuotes := func(word string) bool {
		return word == "" || strings.ContainsAny(word, " \t\n'\"`$&|;<>()*?{}\\#"+action.Unknown)
	}
	if r.Add == "" && len(words) == len(c.Command.Words) || slices.ContainsFunc(words, needsQuotes) || slices.Contains(words, "--") || slices.Contains(words, "-") {
		return ""
	}
	return strings.TrimSpace(c.Command.Path + " " + strings.Join(words, " ") + " " + r.Add)
}
