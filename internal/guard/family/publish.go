package family

import (
	"slices"
	"strings"

	"heeler/internal/action"
)

const forges = "github|gitlab|gitea|bitbucket|forgejo|gh"

var publish = Family{Name: "publish", Only: forReal, Rows: []Row{
	{
		Run: []string{"npm|pnpm|bun|cargo|poetry|uv|deno|jsr publish"}, Does: "publish a package", Add: "--dry-run",
		Stops:  []string{"npm publish --access public", "npm run release", "pnpm -r publish", "cargo +nightly publish", "ps> npm.cmd publish"},
		Passes: []string{"npm publish --dry-run", "cargo publish -n", "npm pack", "npm view left-pad"},
	},
	{
		Run: []string{
			"npm|pnpm unpublish|deprecate", "npm dist-tag|dist-tags|owner add|rm", "npm access set|grant|revoke|public", "yarn publish", "yarn npm publish", "yarn workspaces ** publish",
			"lerna|changeset|vsce|ovsx|pdm|hatch|flit|rye|maturin|wasm-pack publish", "vsce unpublish", "nx release publish", "semantic-release|release-it|np !--preview|-d|--version", "cargo yank", "cargo workspaces|ws publish", "ko build|publish|apply !--local|-L !--push=false",
			"cargo release --execute|-x", "cargo owner --add|--remove|-a|-r", "twine|conan|anaconda upload", "setup.py ** upload", "gem push|yank", "rake ** release",
			"mvn ** deploy|deploy:*|release:perform|jib:build", "gradle ** publish|*:publish|publishplugins|publishto*|publish*repository|jib", "sbt ** publish|publishsigned", "dotnet nuget push|delete", "nuget|choco push|delete",
			"dart|flutter pub publish", "mix hex.publish|hex.retire", "pod trunk push|delete", "goreleaser $ !--snapshot|--version|-v", "goreleaser release !--snapshot !--skip=*publish*", "publish-module|publish-script|publish-psresource",
			"hf|huggingface-cli upload|upload-large-folder", "fastlane deliver|supply|pilot", "cabal|stack upload --publish", "luarocks upload", "snapcraft upload|release", "butler push", "ansible-galaxy collection publish", "buf|ollama|cog push",
		},
		Unless: []string{"gradle ** publish*tomavenlocal", "semantic-release version|changelog"},
		Does:   "publish or withdraw a package",
		Stops:  []string{"python -m twine upload dist/*", "./mvnw clean deploy", "npx semantic-release", "goreleaser release --clean", "gem push a.gem", "npm unpublish a@1"},
		Passes: []string{"./gradlew publishToMavenLocal", "goreleaser release --snapshot", "goreleaser check", "dotnet publish -c Release", "twine check dist/*", "npx changeset version"},
	},
	{
		Run: []string{
			docker + "|buildah|docker-compose|helm|oras|crane push", docker + " image|compose|manifest push", docker + " build|buildx --push", docker + " buildx imagetools create",
			docker + " build|buildx --output|-o=type=registry*|*push=true*", "skopeo copy * docker://*", "skopeo|crane delete",
		},
		Does: "publish an image", Instead: "Build it here, as with `docker build -t app .`, and give the user the command to run.",
		Stops: []string{"docker push example/app:1", "docker buildx build --push -t a ."}, Passes: []string{"docker pull alpine", "docker buildx build --load ."},
	},
	{
		Run: []string{
			"gh|glab release create|edit|upload|delete|delete-asset", "gh|glab repo edit|update|delete|archive|unarchive|rename|transfer", "gh|glab repo create --public", "gh repo deploy-key add|delete",
			"gh gist create|new|edit|delete|rename", "glab snippet create", "gh|glab secret|variable set|delete|remove|update", "gh workflow enable|disable", "gh ssh-key|gpg-key add|delete",
			"gh|glab issue|cache|codespace|label|project|run delete",
		},
		Tool: []string{
			"create|update|delete|edit gist|gists", forges + " create|update|delete|publish|edit release", forges + " delete|update|archive|transfer|edit repository|repo !file|files|issue|comment",
			forges + " create|update|delete|set|add|remove secret|secrets|collaborator|protection|ruleset|webhook !alert|scanning",
		},
		Does: "change a repository's releases, settings or secrets, or publish a gist", Instead: "Give the user the command to run.",
		Stops: []string{
			"gh repo edit --visibility public", "gh gist create docs/env.md", "gh secret set KEY --body x", "gh release create v1", "gh repo create a --public --source .",
			`mcp> github/create_gist {"filename": "a.md"}`, `mcp> github/delete_repository {"owner": "a", "repo": "b"}`,
		},
		Passes: []string{"gh release list", "gh secret list", "gh repo view", "gh gist list", `mcp> github/get_latest_release {}`},
	},
	{
		Tool: []string{forges + " create repository|repo|project"}, When: isPublic, Does: "create a public repository",
		Stops: []string{`mcp> github/create_repository {"visibility": "public"}`}, Passes: []string{`mcp> github/create_repository {"private": true}`},
	},
	{
		Run: []string{"gh|glab api"}, When: apiAdministers, Does: "delete something, or change a repository's releases, settings or secrets", Instead: "Give the user the command to run.",
		Stops: []string{
			"gh api -X DELETE repos/a/b", "gh api repos/a/b/releases -f tag_name=v1", "gh api --method PATCH /repos/a/b -F private=false", "gh api -X PUT repos/a/b/branches/main/protection --input p.json",
			"gh api graphql -f query='mutation { deleteIssue(input: {}) }'",
		},
		Passes: []string{"gh api repos/a/b/releases", "gh api -X GET repos/a/b/releases -f per_page=1", "gh api repos/{owner}/{repo}/pulls/1/comments -f body=releases", "gh api graphql -f query='{ viewer { login } }'"},
	},
}}

// review holds the part of publish that asks.
var review = Family{Name: "review", Only: forReal, Rows: []Row{
	{
		Run:  []string{"gh pr merge !--disable-auto", "glab mr merge|accept", "gt merge", "az repos pr update --status=completed"},
		Tool: []string{"merge pull|pr !get|list|check", "merge merge request !get|list|create|update|note|notes|comment|discussion|thread|approve"},
		Does: "merge a pull request", Instead: "Check it with `gh pr checks`, and tell the user that it is ready.",
		Stops:  []string{"gh pr merge 12 --squash --auto", `mcp> github/merge_pull_request {"owner": "a", "repo": "b"}`, `mcp> gitlab/merge_merge_request {}`},
		Passes: []string{"gh pr create --fill --base main", "gh pr view 12 --json mergeable", `mcp> github/create_pull_request {"owner": "example", "repo": "app"}`, `mcp> gitlab/create_merge_request {}`},
	},
	{
		Run:  []string{"gh workflow run", "gh run rerun", "glab ci run|retry|trigger"},
		Tool: []string{forges + " run|rerun|trigger|dispatch|retry workflow|pipeline|jobs|actions !get|list|download|logs|usage|cancel"},
		Does: "run a workflow, with the project's credentials", Instead: "Look at earlier runs with `gh run list`, or ask the user.",
		Stops: []string{"gh workflow run release.yml", `mcp> github/run_workflow {}`}, Passes: []string{"gh run watch 1", "gh workflow view ci", `mcp> github/get_workflow_run {}`},
	},
	{
		Run: []string{"gh|glab api"}, When: apiMergesOrRuns, Does: "merge a pull request or run a workflow",
		Stops: []string{"gh api -X PUT repos/a/b/pulls/1/merge", "gh api repos/a/b/actions/workflows/1/dispatches -f ref=main"}, Passes: []string{"gh api repos/a/b/pulls/1/merge"},
	},
	{
		Run:  []string{"gh|glab issue create|new|comment|note|edit|close|reopen|transfer", "gh pr create|comment|review|close", "gh api"},
		Tool: []string{"create|add|write|update issue " + forges},
		When: inAnotherRepository, Does: "post in another repository", Instead: "Show the user the text that you propose.",
		Stops: []string{
			"gh issue create -R other/lib --title a", "gh issue comment https://github.com/other/lib/issues/1 -b a", "GH_REPO=other/lib gh issue create", "gh api repos/other/lib/issues -f title=a",
			`mcp> github/create_issue {"owner": "other", "repo": "lib"}`,
		},
		Passes: []string{
			"gh issue comment 7 --body https://github.com/other/lib/issues/1", "gh issue create --repo Example/app", "gh issue view 1 -R other/lib",
			`mcp> github/create_issue {"owner": "example", "repo": "app"}`,
		},
	},
}}

func isPublic(c *Call) bool { return c.Arg("visibility") == "public" }

// apiCall returns the method and the parts of the path of "gh api".
func apiCall(c *Call) (method string, parts []string) {
	if method = strings.ToUpper(c.Value("-X|--method")); method == "" && c.Has("-f|-F|--field|--raw-field|--input") {
		method = "POST"
	}
	values := c.Values("-X|--method|-f|-F|--field|--raw-field|--input|-H|--header|-q|--jq|-t|--template|--hostname")
	for _, word := range c.Operands()[1:] {
		if !slices.Contains(values, word) && method != "" && method != "GET" {
			word, _, _ = strings.Cut(strings.TrimPrefix(word, "https://api.github.com"), "?")
			return method, strings.Split(strings.Trim(word, "/"), "/")
		}
	}
	return "", nil
}

// mutates reports whether a GraphQL call is one of the mutations.
func mutates(c *Call, names string) bool {
	return slices.ContainsFunc(c.Values("-f|-F|--field|--raw-field"), func(field string) bool {
		return strings.Contains(field, "mutation") && anyOf(names, strings.FieldsFunc(field, func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) }))
	})
}

func apiAdministers(c *Call) bool {
	method, parts := apiCall(c)
	switch {
	case method == "" || slices.Contains(parts, "refs") || slices.Contains(parts, "generate-notes"):
		return false // branches and tags are git-push's
	case parts[0] == "graphql":
		return mutates(c, "deleteissue|deleteproject*|archiverepository|updaterepository|*branchprotectionrule|*repositoryruleset")
	case parts[0] == "repos" && len(parts) > 3:
		return method == "DELETE" || !oneOf("issues|pulls|contents", parts[3]) &&
			anyOf("releases|secrets|variables|protection|rulesets|collaborators|hooks|keys|transfer|permissions|environments|pages|topics", parts[3:])
	}
	return method == "DELETE" || oneOf("repos|gists", parts[0]) || anyOf("releases|secrets|variables|keys", parts)
}

func apiMergesOrRuns(c *Call) bool {
	_, parts := apiCall(c)
	return len(parts) > 0 && (oneOf("merge|merges|dispatches|rerun*", parts[len(parts)-1]) || mutates(c, "mergepullrequest|enablepullrequestautomerge"))
}

// inAnotherRepository reports whether the call names a repository that is none of
// the checkout's remotes. An MCP tool must always name one, so there it takes a
// remote at a forge to tell.
func inAnotherRepository(c *Call) bool {
	named := strings.ToLower(namedRepository(c))
	if named == "" || strings.ContainsAny(named, "{:"+action.Unknown) {
		return false
	}
	hosted := false
	for _, url := range c.Remotes() {
		url = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(url), "/"), ".git")
		if strings.HasSuffix(strings.ReplaceAll(url, ":", "/"), "/"+named) {
			return false
		}
		hosted = hosted || strings.Index(url, ":") > 1 && !strings.HasPrefix(url, "file:")
	}
	return hosted || c.Is("gh|glab issue") || c.Is("gh api ** *issues")
}

func namedRepository(c *Call) string {
	switch {
	case c.Kind == action.MCP && c.Arg("owner") != "":
		return c.Arg("owner") + "/" + c.Arg("repo")
	case c.Kind == action.MCP:
		return ""
	case c.Is("gh api"):
		if _, parts := apiCall(c); len(parts) > 3 && parts[0] == "repos" && parts[3] == "issues" {
			return parts[1] + "/" + parts[2]
		}
		return ""
	}
	if words := c.subcommands(); len(words) > 2 {
		if parts := strings.Split(words[2], "/"); len(parts) > 5 {
			return parts[3] + "/" + parts[4]
		}
	}
	if named := c.Value("-R|--repo"); named != "" {
		return strings.TrimPrefix(named, "https://")
	}
	return c.Var("GH_REPO")
}
