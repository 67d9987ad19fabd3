package policy

import (
	"slices"

	"heeler/internal/action"
)

// Preset is a ready-made layer of rules. One without rules is instructions alone.
type Preset struct {
	Name, Summary string
	// Detect holds path patterns; a file that matches one suggests the preset.
	Detect []string
	// Suggested holds the usual commands of such a project.
	Suggested Project

	rules []Rule
	// closed asks for the strict sandbox, and for lists of hosts and MCP tools that the project fills.
	closed bool
}

// Presets returns all presets, sorted by name.
func Presets() []Preset { return slices.Clone(presets) }

// PresetNames returns the names of all presets, sorted.
func PresetNames() []string {
	names := make([]string, len(presets))
	for i := range presets {
		names[i] = presets[i].Name
	}
	return names
}

func preset(name string) *Preset {
	return &presets[slices.IndexFunc(presets, func(p Preset) bool { return p.Name == name })]
}

var presets = []Preset{
	{Name: "developer", Summary: "The developer role: habits for changing code and handing it over"},
	{
		Name: "go", Summary: "Go: linter and release configuration, and conventions for Go files",
		Detect:    []string{"go.mod"},
		Suggested: Project{Test: "go test ./...", Build: "go build ./...", Lint: "go vet ./..."},
		rules: []Rule{
			{ID: "ci-config", Targets: Targets{Write: []string{
				".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json", "staticcheck.conf", "revive.toml",
				".testcoverage.yml", ".goreleaser.yml", ".goreleaser.yaml", "codecov.yml", ".codecov.yml",
			}}},
		},
	},
	{
		Name: "infrastructure", Summary: "Infrastructure as code: state and cluster credentials, scanner gates, and deploying commands",
		Detect: []string{
			"*.tf", "terragrunt.hcl", "Chart.yaml", "kustomization.yaml", "Pulumi.yaml", "cdk.json", "ansible.cfg",
		},
		rules: []Rule{
			// State holds every secret of what it describes. Most .tfvars files are plain, committed settings.
			{ID: SecretFiles, Targets: Targets{Read: []string{
				"*.tfstate", "*.tfstate.backup", "*.tfstate.*.backup", "secret.tfvars", "secrets.tfvars", "secrets.auto.tfvars",
				"*.secret.tfvars", ".terraformrc", "*.kubeconfig", "/kubeconfig", ".vault_pass", ".vault_pass.txt", ".vault-password",
				"~/.terraformrc", "~/.pulumi/credentials.json",
			}}},
			{ID: "ci-config", Targets: Targets{Write: []string{
				".tflint.hcl", ".checkov.yml", ".checkov.yaml", ".trivyignore", ".tfsec/", ".hadolint.yaml", ".kube-linter.yaml",
				".ansible-lint", "atlantis.yaml",
			}}},
			{ID: "lockfiles", Targets: Targets{Write: []string{"Chart.lock", "helmfile.lock"}}},
			{ID: "publish", Only: 1, Targets: Targets{Run: []string{
				"pulumi up", "pulumi destroy", "cdk deploy", "cdk destroy", "helmfile apply", "helmfile sync", "helmfile destroy",
				"argocd app sync", "argocd app delete", "aws cloudformation deploy", "aws cloudformation delete-stack",
			}}},
		},
	},
	{
		Name: "java", Summary: "Java and Kotlin: analysis gates, repository credentials, and conventions for their files",
		Detect: []string{"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"},
		// No commands are suggested: Maven's and Gradle's differ, and a wrong one is worse than none.
		rules: []Rule{
			{ID: "ci-config", Targets: Targets{Write: []string{
				"checkstyle.xml", "checkstyle-suppressions.xml", "**/config/checkstyle/", "spotbugs-exclude.xml", "pmd-ruleset.xml",
				"detekt.yml", "detekt-baseline.xml", "dependency-check-suppressions.xml", "sonar-project.properties", "codecov.yml",
				".codecov.yml",
			}}},
			{ID: "lockfiles", Targets: Targets{Write: []string{"buildscript-gradle.lockfile", "settings-gradle.lockfile", "**/gradle/verification-metadata.xml"}}},
			{ID: SecretFiles, Targets: Targets{Read: []string{
				"keystore.properties", "~/.m2/settings.xml", "~/.m2/settings-security.xml", "~/.gradle/gradle.properties",
			}}},
		},
	},
	{
		Name: "node", Summary: "Node.js: linter and coverage gates, and conventions for JavaScript and TypeScript",
		Detect:    []string{"package.json"},
		Suggested: Project{Test: "npm test"},
		rules: []Rule{
			// package.json, tsconfig.json and test runners' settings change in everyday work, so they are not gates.
			{ID: "ci-config", Targets: Targets{Write: []string{
				".eslintrc", ".eslintrc.*", ".eslintignore", "eslint.config.*", "biome.json", "biome.jsonc", ".oxlintrc.json", ".nycrc",
				".nycrc.*", ".c8rc", ".c8rc.json", "codecov.yml", ".codecov.yml", "/.husky/",
			}}},
		},
	},
	{Name: PullRequests, Summary: "Agents may push their own branches, but not the default one and not by force"},
	{
		Name: "python", Summary: "Python: linter, type and coverage gates, upload credentials, and conventions for Python files",
		Detect:    []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"},
		Suggested: Project{Test: "python -m pytest"},
		rules: []Rule{
			// pyproject.toml, setup.cfg and tox.ini also list dependencies, so they are not gates.
			{ID: "ci-config", Targets: Targets{Write: []string{
				"ruff.toml", ".ruff.toml", ".flake8", ".pylintrc", "pylintrc", "mypy.ini", ".mypy.ini", "pyrightconfig.json", ".bandit",
				".coveragerc", ".pre-commit-config.yaml", "codecov.yml", ".codecov.yml",
			}}},
			{ID: "lockfiles", Targets: Targets{Write: []string{"pylock.toml", "pixi.lock", "conda-lock.yml"}}},
			{ID: SecretFiles, Targets: Targets{Read: []string{".pypirc", "**/.streamlit/secrets.toml"}}},
		},
	},
	{
		Name: regulated, Summary: "Regulated work: every write asks, history and CI are closed, and only listed hosts and MCP tools are reached",
		closed: true,
		rules: []Rule{
			{ID: "ci-config", Effect: action.Deny},
			{ID: "web-fetch", Effect: action.Deny},
			// Version 1's blanket denials.
			{ID: "git-push", Only: 2, Effect: action.Deny},
			{ID: "git-push", Only: 2, Predicate: "git-push", Native: true, Summary: "pushing to a git remote", Targets: Targets{Run: []string{"git push"}},
				Reason: "A human decides what leaves this checkout.", Instead: "Commit your work and tell the user that it is ready to push."},
			{ID: "network-tools", Only: 2, Effect: action.Deny, Predicate: "network-tools", Summary: "curl, wget, ssh and nc to hosts that are not allowed", Targets: Targets{Run: networkTools},
				Instead: "Use the package manager, or ask the user to add the host to [network] allow in .heeler/policy.toml."},
			{ID: "mcp", Effect: action.Deny},
			{
				ID: "every-write", Effect: action.Ask, Summary: "every change to a file in the project",
				Targets: Targets{Write: []string{"**"}},
				Reason:  "A human approves each change in this project.",
				Instead: "Show the user the change that you propose.",
			},
			{
				ID: "git-history", Effect: action.Deny, Summary: "merging, rebasing and tagging",
				Targets: Targets{Run: []string{"git merge", "git rebase", "git pull"}},
				Except:  []string{"git merge --abort", "git rebase --abort", "git rebase --show-current-patch", "git pull --ff-only"},
				Reason:  "The history is a record that a human answers for.",
				Instead: "Commit on the current branch, and give the user the command to run.",
			},
			// Without a name, or with one of these flags, git tag only lists.
			{
				ID:      "git-history",
				Targets: Targets{Run: []string{"git tag *"}},
				Except: []string{
					"git tag -l", "git tag --list", "git tag -n", "git tag -v", "git tag --verify", "git tag --points-at", "git tag --contains",
					"git tag --no-contains", "git tag --merged", "git tag --no-merged",
				},
			},
			{
				ID: "git-remotes", Effect: action.Deny, Summary: "adding, changing or removing git remotes",
				Targets: Targets{Run: []string{
					"git remote add", "git remote remove", "git remote rm", "git remote rename", "git remote set-url", "git remote set-head",
					"git remote set-branches",
				}},
				Reason:  "Remotes decide where code comes from and where it goes.",
				Instead: "Give the user the command to run.",
			},
			{
				ID: "environment-dump", Effect: action.Deny, Predicate: "environment-dump", Summary: "printing the whole environment",
				Reason:  "Environment variables often hold credentials.",
				Instead: "Print the one variable that you need, if it is no secret.",
			},
		},
	},
	{Name: "requirements", Summary: "The requirements role: testable requirements with their sources, and no changes to code"},
	{
		Name: "rust", Summary: "Rust: lint, audit and coverage gates, and conventions for Rust files",
		Detect:    []string{"Cargo.toml"},
		Suggested: Project{Test: "cargo test", Build: "cargo build", Lint: "cargo clippy --all-targets"},
		rules: []Rule{
			{ID: "ci-config", Targets: Targets{Write: []string{
				"clippy.toml", ".clippy.toml", "deny.toml", "**/.cargo/audit.toml", "tarpaulin.toml", ".tarpaulin.toml", "codecov.yml",
				".codecov.yml",
			}}},
			{ID: SecretFiles, Targets: Targets{Read: []string{"**/.cargo/credentials", "**/.cargo/credentials.toml"}}},
		},
	},
}
