package policy

import "heeler/internal/action"

// familyRules are version 2's rules on what lies outside the project. What each
// covers is a file in package guard/family. Their patterns are only the part of
// that which a client's own permissions can carry.
func familyRules() []Rule {
	return []Rule{
		{
			ID: "database", Effect: action.Ask, Predicate: "family:database", Summary: "dropping, emptying or resetting a database",
			Reason:  "No checkpoint brings a database's data back.",
			Instead: "Use a query with WHERE or a forward migration, or ask the user.",
		},
		{
			ID: "cloud", Effect: action.Ask, Predicate: "family:cloud", Summary: "changing cloud resources, and deploying to production",
			Reason:  "Other people depend on what runs there.",
			Instead: "List, describe or plan it, and give the user the command to run.",
		},
		{
			ID: "containers", Effect: action.Ask, Predicate: "family:containers", Summary: "removing volumes, and containers that reach the whole machine",
			Reason:  "A volume's data cannot be brought back, and a privileged container has no limits.",
			Instead: "Keep the volumes, mount only what is needed, or ask the user.",
		},
		{
			ID: "system", Effect: action.Ask, Predicate: "family:system", Summary: "disks, services, the user's dotfiles, and killing by a broad name",
			Reason:  "It changes the machine beyond this project.",
			Instead: "Give the user the command to run.",
		},
		{
			ID: "privilege", Effect: action.Deny, Core: true, Predicate: "family:privilege", Summary: "running as another user (sudo, su, doas)",
			Native: true, Targets: Targets{Run: []string{"sudo", "su", "doas", "sudoedit", "pkexec", "run0", "runas", "gsudo"}},
			Reason:  "An agent works with the user's rights and no more.",
			Instead: "Do it without privileges, or give the user the command to run.",
		},
		{ID: "privilege", Effect: action.Ask, Predicate: "family:remote-privilege"},
		{
			ID: "network-tools", Effect: action.Ask, Predicate: "family:network", Summary: "sending data, remote shells, and running what was just downloaded",
			Reason:  "What reaches another host cannot be taken back, and what comes from one is unchecked.",
			Instead: "Use a plain download or a server on this machine, or ask the user.",
		},
		{
			ID: "publish", Effect: action.Deny, Predicate: "family:publish", Summary: "publishing packages, images and releases, and changing a repository's settings",
			Native: true, Targets: Targets{Run: []string{
				"docker push", "docker image push", "podman push", "twine upload", "gem push", "dotnet nuget push", "nuget push", "helm push",
				"gh release create", "gh release edit", "gh release upload", "gh release delete", "gh repo delete", "gh issue delete",
			}},
			Reason:  "It changes what other people depend on, and cannot be taken back.",
			Instead: "Prepare the change, use a dry run, and give the user the command to run.",
		},
		{ID: "publish", Effect: action.Ask, Predicate: "family:review", Summary: "merging pull requests, running workflows, and posting in another repository"},
	}
}
