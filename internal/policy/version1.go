package policy

import "heeler/internal/action"

// version1 holds the rules that a policy of that version starts from.
//
// A table without a predicate means exactly its patterns, so a client's native
// permissions may carry it. A table with one is decided by the guard. Tables
// that share an id are one rule: exceptions and grants apply to all of them,
// and a later one takes from the first whatever it leaves out.
var version1 = []Rule{
	{
		ID: SecretFiles, Effect: action.Deny, Core: true, Summary: "reading .env files, private keys, secrets/ and login files",
		Targets: Targets{Read: []string{
			".env", ".env.*", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
			"id_ecdsa_sk", "id_ed25519_sk", ".netrc", ".git-credentials", ".pgpass",
		}},
		Except: []string{
			"*.example", "*.sample", "*.template", "*.dist", "*.pub",
			// A Python environment is often called .env, and holds this list of public certificates.
			"**/.env/bin/", "**/.env/lib/", "**/.env/Scripts/", "cacert.pem",
		},
		Reason:  "What an agent reads leaves this machine.",
		Instead: "Use a template such as .env.example, or ask the user. Don't try another route to this file.",
	},
	{
		ID:      SecretFiles,
		Targets: Targets{Read: []string{"secrets/"}},
		Except: []string{
			"*.example", "*.sample", "*.template", "*.dist", "*.pub", "**/secrets/README.md", "**/secrets/.gitkeep",
			"**/secrets/.gitignore",
			// A package that happens to have this name.
			"**/secrets/**/*.go", "**/secrets/**/*.py", "**/secrets/**/*.pyi", "**/secrets/**/*.rs",
			"**/secrets/**/*.js", "**/secrets/**/*.jsx", "**/secrets/**/*.mjs", "**/secrets/**/*.ts", "**/secrets/**/*.tsx",
			"**/secrets/**/*.java", "**/secrets/**/*.kt", "**/secrets/**/*.scala", "**/secrets/**/*.cs", "**/secrets/**/*.rb",
			"**/secrets/**/*.php", "**/secrets/**/*.swift", "**/secrets/**/*.ex", "**/secrets/**/*.c", "**/secrets/**/*.h",
			"**/secrets/**/*.cc", "**/secrets/**/*.cpp", "**/secrets/**/*.tf",
		},
	},
	{
		ID:      SecretFiles,
		Targets: Targets{Read: []string{"~/.ssh/"}},
		Except:  []string{"*.pub"},
		Instead: "Ask the user for what you need from it. Don't try another route to this file.",
	},
	{
		ID: SecretFiles,
		Targets: Targets{Read: []string{
			"~/.aws/credentials", "~/.aws/sso/cache/", "~/.azure/", "~/.config/gcloud/", "~/.kube/config", "~/.netrc", "~/_netrc",
			"~/.git-credentials", "~/.config/gh/hosts.yml", "~/.docker/config.json", "~/.npmrc", "~/.pypirc", "~/.cargo/credentials",
			"~/.cargo/credentials.toml", "~/.gem/credentials", "~/.gnupg/", "~/.vault-token", "~/.terraform.d/credentials.tfrc.json",
			"~/.my.cnf", "~/.codex/auth.json", "~/.claude/.credentials.json", "~/.claude/.claude.json", "~/.claude.json",
			"~/.gemini/oauth_creds.json", "~/.copilot/config.json", "~/.config/github-copilot/", "~/.local/share/opencode/auth.json",
			"~/.config/cursor/auth.json", "~/.local/share/devin/credentials.toml",
		}},
		Instead: "Ask the user for what you need from it. Don't try another route to this file.",
	},
	{
		ID: "secret-overwrite", Effect: action.Ask, Predicate: "secret-overwrite", Summary: "replacing or deleting an existing secret file",
		Reason:  "Git cannot bring a secret file back.",
		Instead: "Create the file only if it is absent (cp -n), or ask the user to change it.",
	},
	{
		ID: "secret-content", Effect: action.Deny, Predicate: "secret-content", Summary: "private keys and access tokens in any tool input",
		Reason:  "A credential in a file, command or message is hard to take back.",
		Instead: "Refer to an environment variable or write a placeholder, and tell the user if a real credential was exposed.",
	},
	{
		ID: OwnFiles, Effect: action.Deny, Core: true, Summary: "changing the policy, instruction files, agent settings or git hooks",
		Targets: Targets{Write: []string{".heeler/"}},
		Except:  []string{"/.heeler/rules/", "/.heeler/skills/", "/.heeler/agents/"},
		Reason:  "An agent does not change the rules that it works under.",
		Instead: "Describe the change to the user, who makes it and runs `heeler sync`.",
	},
	{ID: OwnFiles, Targets: Targets{Write: []string{
		"/AGENTS.md", "/AGENTS.override.md", "/AGENTS.local.md", "/CLAUDE.md", "/CLAUDE.local.md", "/GEMINI.md", "/.git/hooks/",
		"/.git/config", "/.agents/skills/", "/.mcp.json", "/.codex/config.toml", "/.codex/hooks.json", "/.codex/rules/",
		"/.codex/agents/", "/.codex/skills/", "/.claude/settings.json", "/.claude/settings.local.json", "/.claude/CLAUDE.md",
		"/.claude/rules/", "/.claude/skills/", "/.claude/agents/", "/.claude/commands/", "/.claude/hooks/", "/.devin/",
		"/.windsurf/rules/", "/.cursor/cli.json", "/.cursor/hooks.json", "/.cursor/mcp.json", "/.cursor/rules/", "/.cursor/skills/",
		"/.cursor/agents/", "/.cursorignore", "/.cursorrules", "/.kiro/settings/", "/.kiro/steering/", "/.kiro/hooks/",
		"/.kiro/skills/", "/.kiro/agents/", "/.gemini/", "/.geminiignore", "/.github/copilot-instructions.md", "/.github/copilot/",
		"/.github/hooks/", "/.github/instructions/", "/.github/skills/", "/.github/agents/", "/opencode.json", "/opencode.jsonc",
		"/.opencode/opencode.json", "/.opencode/plugins/", "/.opencode/skills/", "/.opencode/agents/", "~/.codex/config.toml",
		"~/.codex/hooks.json", "~/.codex/AGENTS.md", "~/.codex/rules/", "~/.claude/settings.json", "~/.claude/CLAUDE.md",
		"~/.claude.json", "~/.config/devin/", "~/.cursor/cli-config.json", "~/.cursor/hooks.json", "~/.cursor/mcp.json",
		"~/.kiro/settings/", "~/.gemini/settings.json", "~/.gemini/trustedFolders.json", "~/.copilot/config.json",
		"~/.config/opencode/",
	}, Run: []string{"heeler init", "heeler trust", "heeler uninstall"}}},
	// The rest of each client's folders except its work areas, extended policies,
	// Heeler's binary and state, and the other heeler commands that change something.
	{ID: OwnFiles, Predicate: "own-files"},
	{
		ID: ProjectRules, Effect: action.Ask, Summary: "changing the project's rules, skills and agents in .heeler",
		Targets: Targets{Write: []string{"/.heeler/rules/", "/.heeler/skills/", "/.heeler/agents/"}},
		Reason:  "These files instruct every agent in the project.",
		Instead: "Show the user the change that you propose.",
	},
	{
		ID: "ci-config", Effect: action.Ask, Core: true, Summary: "changing CI definitions and quality gates",
		Targets: Targets{Write: []string{
			"/.github/workflows/", "/.github/actions/", "/.gitlab-ci.yml", "/.gitlab/ci/", "/.circleci/", "/.buildkite/",
			"/.gitea/workflows/", "/.forgejo/workflows/", "/.travis.yml", "/.drone.yml", "/.woodpecker.yml", "/.woodpecker/",
			"/azure-pipelines.yml", "/bitbucket-pipelines.yml", "/cloudbuild.yaml", "/appveyor.yml", "Jenkinsfile",
		}},
		Reason:  "CI runs with the project's credentials and decides what may be merged.",
		Instead: "Fix the code that fails the check, or show the user the change that you propose.",
	},
	{
		ID: "lockfiles", Effect: action.Deny, Core: true, Summary: "editing lockfiles directly",
		Targets: Targets{Write: []string{
			"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock", "go.sum",
			"go.work.sum", "Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "Gemfile.lock", "composer.lock",
			"gradle.lockfile", "packages.lock.json", "Podfile.lock", "Package.resolved", "pubspec.lock", "mix.lock", "flake.lock",
			".terraform.lock.hcl",
		}},
		Reason:  "A lockfile records what the package manager verified.",
		Instead: "Change the manifest and let the package manager update its lockfile.",
	},
	// The predicate lets dry runs pass, and what the pull-requests preset allows.
	{
		ID: "git-push", Effect: action.Deny, Core: true, Predicate: "git-push", Native: true, Summary: "pushing to a git remote",
		Targets: Targets{Run: []string{"git push"}},
		Reason:  "A human decides what leaves this checkout.",
		Instead: "Commit your work and tell the user that it is ready to push.",
	},
	{
		ID: "git-destructive", Effect: action.Ask, Summary: "git commands that discard work or skip hooks",
		Targets: Targets{Run: []string{"git reset --hard", "git branch -D", "git stash clear", "git commit --no-verify"}},
		Reason:  "It discards work that git cannot bring back, or skips the project's checks.",
		Instead: "Use git stash or git revert, name the files to restore, or fix what the hook reports.",
	},
	{
		ID:      "git-destructive",
		Targets: Targets{Run: []string{"git clean -f"}},
		Except:  []string{"git clean -n"},
		Reason:  "It deletes files that git cannot bring back.",
		Instead: "List them with git clean -n, then delete by name those that you made.",
	},
	// Discarding the whole tree, and other spellings of the above.
	{ID: "git-destructive", Predicate: "git-destructive"},
	{
		ID: "wide-delete", Effect: action.Deny, Core: true, Predicate: "wide-delete", Summary: "deleting the project, or folders outside it",
		Reason:  "A recursive deletion cannot be undone.",
		Instead: "Name folders inside the project or the temp directory, or ask the user to delete it.",
	},
	{
		ID: "privilege", Effect: action.Deny, Core: true, Summary: "running as another user (sudo, su, doas)",
		Targets: Targets{Run: []string{"sudo", "su", "doas", "sudoedit", "pkexec", "run0", "runas", "gsudo"}},
		Reason:  "An agent works with the user's rights and no more.",
		Instead: "Do it without privileges, or give the user the command to run.",
	},
	{
		ID: "network-tools", Effect: action.Deny, Predicate: "network-tools", Summary: "curl, wget, ssh and nc to hosts that are not allowed",
		Targets: Targets{Run: networkTools},
		Reason:  "These tools can send anything anywhere.",
		Instead: "Use the package manager, or ask the user to add the host to [network] allow in .heeler/policy.toml.",
	},
	{
		ID: "publish", Effect: action.Deny, Summary: "publishing packages, changing infrastructure, merging and releasing",
		Targets: Targets{Run: []string{
			"docker push", "docker image push", "podman push", "twine upload", "gem push", "dotnet nuget push", "nuget push",
			"terraform apply", "terraform destroy", "terraform import", "tofu apply", "tofu destroy", "tofu import", "helm push",
			"gh pr merge", "gh release create", "gh release edit", "gh release upload", "gh release delete", "gh repo delete",
			"gh issue delete", "gh auth token",
		}},
		Reason:  "It changes what other people depend on, and cannot be taken back.",
		Instead: "Prepare the change, use a dry run or a plan, and give the user the command to run.",
	},
	// These pass as dry runs. The predicate also knows the forms that a flag makes
	// dangerous, such as `gh api -X DELETE`.
	{ID: "publish", Predicate: "publish", Targets: Targets{Run: []string{
		"npm publish", "npm unpublish", "npm deprecate", "npm dist-tag add", "npm dist-tag rm", "pnpm publish", "yarn publish",
		"yarn npm publish", "bun publish", "deno publish", "jsr publish", "lerna publish", "changeset publish", "vsce publish",
		"cargo publish", "cargo yank", "poetry publish", "uv publish", "pdm publish", "hatch publish", "flit publish", "gem yank",
		"mvn deploy", "mvn release:perform", "gradle publish", "dart pub publish", "flutter pub publish", "mix hex.publish",
		"pod trunk push", "docker compose push", "docker-compose push", "docker manifest push", "docker build --push",
		"docker buildx build --push", "docker buildx bake --push", "podman image push", "buildah push", "kubectl apply",
		"kubectl create", "kubectl delete", "kubectl patch", "kubectl replace", "kubectl edit", "kubectl scale", "kubectl autoscale",
		"kubectl set", "kubectl label", "kubectl annotate", "kubectl expose", "kubectl run", "kubectl drain", "kubectl cordon",
		"kubectl uncordon", "kubectl taint", "kubectl rollout restart", "kubectl rollout undo", "kubectl rollout pause",
		"kubectl rollout resume", "helm install", "helm upgrade", "helm uninstall", "helm delete", "helm rollback",
		"terraform state rm", "terraform state mv", "terraform state push", "terraform taint", "terraform untaint",
		"terraform force-unlock", "terraform workspace delete", "tofu state rm", "tofu state mv", "tofu state push",
		"terragrunt apply", "terragrunt destroy", "terragrunt run-all apply", "terragrunt run-all destroy", "gh cache delete",
		"gh codespace delete", "gh gist delete", "gh label delete", "gh project delete", "gh run delete", "gh secret delete",
		"gh variable delete", "gh ssh-key delete", "gh gpg-key delete", "gh repo deploy-key delete", "gh release delete-asset",
		"gh repo archive", "gh auth status --show-token",
	}}},
	{
		ID: "web-fetch", Effect: action.Ask, Predicate: "web-fetch", Summary: "fetching from a host that is not allowed",
		Reason:  "The policy lists the hosts that agents may reach.",
		Instead: "Use an allowed host, or ask the user to add this one to [network] allow.",
	},
	{
		ID: "mcp", Effect: action.Ask, Predicate: "mcp", Summary: "MCP tools that are not allowed",
		Reason:  "The policy lists the MCP tools that agents may call.",
		Instead: "Use an allowed tool, or ask the user to add this one to [mcp] allow.",
	},
}

var networkTools = []string{"curl", "wget", "ssh", "scp", "sftp", "nc", "ncat", "netcat", "socat", "telnet", "ftp", "rsync"}
