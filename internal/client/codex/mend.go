package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// mend keeps Codex starting, and the user's hooks trusted.
func mend(w *client.Workstation, dir string, planned client.Planned) (m client.Mending) {
	user := w.Config(dir, userConfigFile)
	after := client.ReadConfig(planned, user.Path)
	if needsSelection(after) && user.Get("default_permissions") != nil {
		m.Leave = []settings.Entry{client.Key(userConfigFile, "", nil, "default_permissions")}
		m.Notes = append(m.Notes, "default_permissions stays, because Codex does not start with your [permissions] table and without that key.")
	}
	for _, path := range []string{filepath.Join(dir, userHooksFile), filepath.Join(w.Root, hooksFile)} {
		if !planned.Changes(path) {
			continue
		}
		before, now := client.ReadConfig(w.Disk, path), client.ReadConfig(planned, path)
		for _, event := range before.Table("hooks") {
			for _, r := range moveUp(user, before, now, event.Name) {
				m.Renames = append(m.Renames, r)
				m.Notes = append(m.Notes, fmt.Sprintf("Your trust in the hook %s moves with it, to %s.", r.Key[2], r.To))
			}
		}
	}
	return m
}

// needsSelection reports whether Codex would refuse to start, in every project that
// selects no sandbox itself.
func needsSelection(user client.Config) bool {
	return len(user.Table("permissions")) > 0 && user.Get("default_permissions") == nil && user.Get("sandbox_mode") == nil
}

// moveUp follows the hooks that come after Heeler's when that goes. Codex knows a
// hook by its place in the list, and skips one whose trust names another.
func moveUp(user, before, after client.Config, event string) (renames []settings.Rename) {
	list := before.List("hooks", event)
	ours := slices.IndexFunc(list, func(group settings.Value) bool { return client.Mentions(group, hooks.Shim.Command()) })
	if ours < 0 || !client.Equal(after.List("hooks", event), slices.Delete(slices.Clone(list), ours, ours+1)) {
		return nil
	}
	// A run that was killed between the two files has made these moves already.
	if there := user.Text("hooks", "state", stateKey(before.Path, event, ours, 0), "trusted_hash"); there != "" && !vouches(there, event, list[ours]) {
		return nil
	}
	for group := ours + 1; group < len(list); group++ {
		inner, _ := client.Field(list[group], "hooks").(settings.List)
		for i := range inner {
			if key := []string{"hooks", "state", stateKey(before.Path, event, group, i)}; user.Get(key...) != nil {
				renames = append(renames, settings.Rename{Path: userConfigFile, Key: key, To: stateKey(before.Path, event, group-1, i)})
			}
		}
	}
	return renames
}

// vouches reports whether a hash is that of Heeler's hook, on any system.
func vouches(hash, event string, group settings.Value) bool {
	inner, _ := client.Field(group, "hooks").(settings.List)
	return len(inner) > 0 && slices.ContainsFunc([]string{"command", "commandWindows"}, func(command string) bool {
		return hash == trustHash(stateName(event), client.TextOf(group, "matcher"), client.TextOf(inner[0], command), client.HookTimeout)
	})
}
