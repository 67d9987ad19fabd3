package policy

import "slices"

// Change is one way in which version 2 judges differently from version 1.
type Change struct {
	Rule string `json:"rule"`
	// Looser is false for a change that stops more.
	Looser bool   `json:"looser"`
	Text   string `json:"text"`
	// Example is a command whose verdict changes.
	Example string `json:"example"`
	// unless names a preset under which nothing changes.
	unless string
}

var changes = []Change{
	{"git-push", true, "a branch other than the default one is pushed without a question; other pushes ask instead of being denied", "git push origin HEAD:feature", regulated},
	{"network-tools", true, "downloads and GET requests pass; uploads and remote shells ask instead of being denied", "curl https://example.com", regulated},
	{"git-destructive", true, "passes where git shows that no work would be lost", "git reset --hard", ""},
	{SecretFiles, true, "reads that show no value pass, and so do tracked files with no secret in them", "wc -l .env", ""},
	{OwnFiles, true, "your own instructions, skills and agents ask under project-rules; restoring a file from git passes", "echo text >> AGENTS.md", ""},
	{"lockfiles", true, "restoring a lockfile, or deleting it to regenerate it, passes", "git restore go.sum", ""},
	{"wide-delete", true, "well-known caches in the home folder may be deleted", "rm -rf ~/.cache/pip", ""},
	{"publish", true, "merges ask instead of being denied; kubectl, helm and terraform ask under cloud", "terraform apply", ""},
	{"ci-config", true, "a yes holds for that file until the conversation ends; likewise for an instruction file, a host or a branch", "", regulated},

	{"database", false, "dropping, truncating or resetting a database asks", "npx prisma migrate reset", ""},
	{"cloud", false, "deleting or changing cloud resources, and production deploys, ask", "aws rds delete-db-instance --db-instance-identifier app", ""},
	{"containers", false, "removing volumes, and privileged containers, ask", "docker compose down -v", ""},
	{"system", false, "disks, services, crontab, start-up files and broad kills ask", "crontab -r", ""},
	{"secret-print", false, "commands that print a credential ask", "gcloud auth print-access-token", ""},
	{SecretFiles, false, "more untracked files count as secret, such as .envrc, *.tfstate and cloud key files", "cat terraform.tfstate", ""},
	{"secret-content", false, "also covers staging a secret file, and copying one of its values into an ordinary file", "", ""},
	{"publish", false, "also covers making a repository public, gists, secrets and workflow runs", "gh gist create README.md", ""},
	{"git-destructive", false, "also covers stashes, worktrees, history rewrites and the reflog", "git filter-branch --tree-filter true", ""},
}

// Holds reports whether one of the policy's files brings a version's built-in rules.
func (p *Policy) Holds(version int) bool {
	return slices.ContainsFunc(p.docs, func(doc *document) bool { return doc.Version == version })
}

// Changes returns how the built-in rules of p judge differently from those of
// old, because of their versions.
func (p *Policy) Changes(old *Policy) []Change {
	var found []Change
	for _, c := range changes {
		// A change is something that one version stops and the other does not.
		stopper := 2
		if c.Looser {
			stopper = 1
		}
		if p.Holds(stopper) != old.Holds(stopper) && (c.unless == "" || !slices.Contains(p.Presets, c.unless)) {
			c.Looser = old.Holds(stopper)
			found = append(found, c)
		}
	}
	return found
}
