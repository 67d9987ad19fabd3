package policy

import (
	"slices"

	"heeler/internal/action"
)

// The predicates of secret-files in version 2. Each lets a read pass that shows
// no value.
const (
	// SecretByName covers a file unless git tracks it and no value in it looks secret.
	SecretByName = "secret-by-name"
	// SecretIfUntracked covers a file that git does not track.
	SecretIfUntracked = "secret-if-untracked"
	// SecretByContent covers an untracked cloud key or kubeconfig of any name.
	SecretByContent = "secret-by-content"
)

// secretRules are version 2's rules on secrets.
func secretRules() []Rule {
	rules := asBefore(SecretFiles)
	for i := range rules {
		rules[i].Predicate = SecretByName
	}
	names, folder, ssh, logins := &rules[0], &rules[1], &rules[2], &rules[3]
	names.Summary = "showing, copying or sending .env files, private keys, cloud keys, secrets/ and login files"
	names.Except = slices.Concat(names.Except, templates)
	folder.Except = slices.Concat(folder.Except, templates)
	ssh.Except = []string{"*.pub", "~/.ssh/config", "~/.ssh/config.d/", "~/.ssh/known_hosts", "~/.ssh/known_hosts.old", "~/.ssh/known_hosts2"}
	logins.Native = true
	return append(rules, moreSecretRules...)
}

// templates are the names that projects give to a secret file without its values.
var templates = []string{
	".env.defaults", ".env.default", ".env.schema", "*.tpl", "*.tmpl", "*.j2", "*.example.*", "*.sample.*", "*.template.*",
	"example.env", "sample.env", "template.env", "*-example.*", "*-sample.*", "*-template.*", "*.d.ts",
}

var moreSecretRules = []Rule{
	// A client's own list cannot ask git, so it gets the names that hardly a project tracks.
	{ID: SecretFiles, Predicate: SecretByName, Native: true, Targets: Targets{Read: []string{
		".env", ".env.local", ".env.*.local", ".netrc", ".git-credentials", ".pgpass",
		"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519",
	}}, Except: []string{"**/.env/bin/", "**/.env/lib/", "**/.env/Scripts/"}},
	{
		ID: SecretFiles, Predicate: SecretIfUntracked,
		Targets: Targets{Read: []string{
			".envrc", ".envrc.*", "*.env", ".dev.vars", ".dev.vars.*", ".npmrc", ".pypirc", "*.tfstate", "*.tfstate.backup", "*.tfstate.*.backup",
			"*.tfvars", "*.tfvars.json", "kubeconfig", "*.kubeconfig", "kubeconfig.y*ml", "*-kubeconfig", "*-kubeconfig.y*ml", "**/.kube/config",
			"*service*account*.json", "client_secret*.json", "*-adminsdk-*.json", "*credentials.json", "*-key.json", "token.json",
		}},
		Except: []string{
			"*.example", "*.sample", "*.template", "*.dist", "*.example.*", "*.sample.*", "*.template.*", "example.*", "sample.*", "template.*", "defaults.env",
			"**/node_modules/", "**/site-packages/", "**/vendor/",
		},
	},
	{ID: SecretFiles, Predicate: SecretByContent},
	{
		ID: "secret-print", Effect: action.Ask, Predicate: "family:secret-print", Summary: "commands that print a credential or the whole environment",
		Reason:  "What a command prints, the agent reads, and that leaves this machine.",
		Instead: "Put the value straight into the command that needs it, as in TOKEN=$(...) command, and print nothing.",
	},
	{
		ID: "secret-overwrite", Effect: action.Ask, Predicate: "secret-lost", Summary: "replacing or deleting an existing secret file",
		Reason:  "Git cannot bring a secret file back.",
		Instead: "Create the file only if it is absent (cp -n), add a line with >>, or ask the user to change it.",
	},
	{
		ID: "secret-content", Effect: action.Deny, Predicate: "secret-spread", Summary: "credentials in any tool input, and staging or committing a secret file",
		Reason:  "A credential in a file, command, commit or message is hard to take back.",
		Instead: "Refer to an environment variable or write a placeholder, and tell the user if a real credential was exposed.",
	},
}
