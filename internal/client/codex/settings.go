package codex

import (
	"slices"
	"strings"

	"heeler/internal/policy"
	"heeler/internal/settings"
)

// configEntries returns the keys of .codex/config.toml that hold at every sandbox
// level.
func configEntries(p *policy.Policy) []settings.Entry {
	entries := []settings.Entry{{
		Key: []string{"approval_policy"}, Value: settings.String("on-request"),
		Comment: "Heeler: Codex ignores this folder until the project and its hooks are trusted.\nRun `heeler trust` once in each checkout.",
		Why:     "Codex may not ask a human before a risky step",
	}, {
		Key: []string{"approvals_reviewer"}, Value: settings.String("user"),
		Why: "a model, not a human, answers Codex's questions",
	}, {
		Key: []string{"features", "hooks"}, Value: settings.Bool(true),
		Why: "the guard does not run",
	}, {
		Key: []string{"features", "unified_exec_tty"}, Value: settings.Bool(false),
		Comment: "Heeler: no hook sees what is typed into a running terminal.",
		Why:     "an agent can type commands into a running shell, unseen by the guard",
	}}
	if search, limited := webSearch(p); limited {
		entries = append(entries, search)
	}
	for i := range entries {
		entries[i].Path, entries[i].Kind = configFile, settings.Key
	}
	return entries
}

// webSearch limits the search tool, which runs at the vendor's, unseen by hooks.
func webSearch(p *policy.Policy) (settings.Entry, bool) {
	if p.Network == nil || slices.Contains(p.Network.Allow, "*") {
		return settings.Entry{}, false
	}
	entry := settings.Entry{Comment: "Heeler: no hook sees web searches.", Why: "web search reaches hosts outside [network] allow"}
	if len(p.Network.Allow) == 0 {
		entry.Key, entry.Value = []string{"web_search"}, settings.String("disabled")
		return entry, true
	}
	var domains []string
	for _, host := range p.Network.Allow {
		if domain := strings.TrimPrefix(host, "*."); !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}
	entry.Key, entry.Value = []string{"tools", "web_search", "allowed_domains"}, settings.Strings(domains...)
	return entry, true
}
