package program

const nodeManagerFlags = "-C,--prefix,--dir,--cwd=chdir -F,--filter= --registry= --tag= --access= --otp= --loglevel= --userconfig= " +
	"-s,--silent -r,--recursive -g,--global -h,--help "

const dockerRunFlags = "-v,--volume,--mount= -e,--env= -w,--workdir= -p,--publish= -u,--user= --name= --network= --entrypoint="

// toolRows are build tools, package managers, formatters and deployment tools.
var toolRows = []row{
	{"heeler", "text...", "-C= --format= --for= --path= --mcp= --revoke --list --client= --preset= --read= --write= --report=write --bin= --reason= --approved-by= --expires= --since= -h,--help", ""},
	{"heeler undo", "text...", "--to= --list:dry --diff:dry", "changes"},
	{"claude|codex|gemini|copilot|opencode|cursor-agent|kiro-cli|devin", "maybe...", "", ""},
	{"claude|codex|gemini|copilot|opencode|cursor-agent|kiro-cli|devin mcp|config|plugin|features|settings", "text...", "", ""},
	{"claude|codex|gemini|copilot|opencode|cursor-agent|kiro-cli|devin mcp|config|plugin|features|settings add|add-json|remove|set|install|enable|disable", "text...", "", "changes as:client"},

	{"npm", "maybe...", nodeManagerFlags + "-w,--workspace=", ""},
	{"pnpm|yarn|bun", "maybe...", nodeManagerFlags + "-w,--workspace-root -e,--eval=code", "as:node-manager"},
	{"npm|pnpm|yarn|bun install|i|ci|add|remove|rm|uninstall|un|update|up|upgrade|dedupe|prune|link|unlink|init|create|rebuild|pack|version|import", "text...", "", "changes"},
	{"npm|pnpm|yarn|bun audit|pkg|config", "text...", "--fix:changes", ""},
	{"npm|pnpm|yarn|bun audit|pkg|config fix|set|delete", "text...", "", "changes"},
	{"npm|pnpm|yarn|bun exec|x|dlx", "command", "--package= -c,--call=script", "as:package"},
	{"npm|pnpm|yarn|bun run|run-script|test|t|start", "maybe...", "--fix:changes --write:changes -u,--updateSnapshot:changes", ""},
	{"npm|pnpm|yarn|bun view|info|ls|list|why|explain|search|help|outdated|env|patch", "text...", "", ""},
	{"lerna|changeset|vsce|jsr|twine", "maybe...", "", ""},
	{"yarn workspace", "text command", "", "as:workspace"},
	{"pip|pipx|uv|poetry|pdm|pipenv|hatch", "maybe...", "-C,--directory=chdir --project= -q,--quiet -h,--help", ""},
	{"pip|pipx|uv|poetry|pdm|pipenv|hatch install|uninstall|add|remove|sync|lock|update|upgrade|venv|init|build|download", "text...", "-r,--requirement=read --check:dry", "changes"},
	{"pipx|uv|poetry|pdm|pipenv|hatch run", "command", "--with= -p,--python= --group= --extra= --package= --spec=", "as:package"},
	{"uv pip|tool", "text...", "", ""},
	{"uv pip|tool install|uninstall|sync|compile", "text...", "-o,--output-file=write", "changes"},
	{"uv tool run", "command", "--from= --with=", "as:package"},
	{"venv|virtualenv", "text...", "", "changes"},
	{"pytest|jest|vitest|mocha", "maybe...", "-k= -m= -t,--testNamePattern= -g,--grep= -u,--update,--updateSnapshot:changes", ""},
	{"go", "maybe...", "-C=chdir -run= -bench= -tags= -ldflags= -gcflags= -mod= -o=write -coverprofile=write -cpuprofile=write -memprofile=write", "words"},
	{"go get|install|generate|fmt|fix|clean", "text...", "-n:dry", "changes"},
	{"go mod|work", "text...", "", ""},
	{"go mod|work tidy|init|edit|vendor|use|sync", "text...", "-diff:dry -json:dry -print:dry", "changes"},
	{"go build", "text...", "", "as:go-build"},
	{"go run|tool", "command", "-exec= -modfile= -p=", "as:go-run"},
	{"cargo", "maybe...", "--manifest-path= -p,--package= -Z= --config= --color= -q,--quiet -h,--help", ""},
	{"cargo add|remove|rm|update|install|uninstall|fmt|fix|new|init|clean|vendor|generate-lockfile", "text...", "--check:dry", "changes"},
	{"cargo clippy", "text...", "--fix:changes", ""},
	{"cargo publish", "text...", "-n,--dry-run:dry", ""},
	{"bundle|gem|composer|brew|apt|apt-get|dnf|yum|apk|dotnet|mix|pod", "maybe...", "", ""},
	{"bundle|gem|composer|brew|apt|apt-get|dnf|yum|apk|dotnet|mix|pod install|uninstall|update|upgrade|add|remove|require|restore|format|new", "text...", "", "changes"},
	{"bundle exec", "command", "", ""},
	{"cc|gcc|g++|clang|clang++|rustc|pandoc|pip-compile", "maybe...", "-o,--output,--output-file=write", ""},
	{"make|gmake|just|task|rake", "text...", "-C,--directory=chdir -f,--file,--makefile=read -j,--jobs=? -n,--dry-run,--just-print:dry -s,--silent -k -B", "tasks"},
	{"mvn|mvnw|gradle|gradlew", "text...", "-f,--file= -P= -D= -pl= -x,--exclude-task= -p= -s= -m,--dry-run:dry", "tasks as:jvm"},

	{"gofmt|goimports|gofumpt|shfmt", "format...", "-w:inplace", "words"},
	{"prettier|eslint|stylelint|markdownlint|markdownlint-cli2|golangci-lint|biome|oxlint|standard|ktlint|codespell|typos", "format...",
		"-w,--write,--write-changes:inplace --fix,--apply:inplace --config= --ignore-path= --ignore-pattern=", ""},
	{"golangci-lint fmt", "format...", "-d,--diff:dry", "inplace"},
	{"black|isort|rustfmt|pyupgrade", "format...", "--check,--check-only:dry --diff:dry --version:dry", "inplace"},
	{"clang-format|autopep8|yapf|autoflake", "format...", "-i,--in-place:inplace", ""},
	{"rubocop", "format...", "-a,-A,--autocorrect,--autocorrect-all:inplace", ""},
	{"ruff", "format...", "--fix:inplace --diff:dry", ""},
	{"ruff format", "format...", "--check:dry", "inplace"},
	{"pre-commit|lefthook|husky", "text...", "", "changes"},

	{"docker|podman|nerdctl|docker-compose", "maybe...", "-c,--context= -H,--host= --config= -l,--log-level= -f,--file=maybe -p,--project-name= -D,--debug", "local"},
	{"docker|podman|nerdctl|docker-compose run|exec|create|logs|ps|inspect|images|pull|tag", "text...", dockerRunFlags, "ordered"},
	{"docker|podman|nerdctl build|buildx", "text...", "-t,--tag= -f,--file=maybe --build-arg= --secret= --platform= --target= --builder= -o,--output= --push", ""},
	{"docker|podman|nerdctl compose down", "text...", "-v,--volumes", ""},
	{"docker|podman|nerdctl compose", "text...", "-f,--file=maybe -p,--project-name= --profile= --project-directory=", ""},
	{"kubectl|oc", "maybe...", "-n,--namespace= --context= --kubeconfig= --cluster= --user= -s,--server= --as= -f,--filename=maybe -k,--kustomize= -l,--selector= " +
		"-o,--output= -c,--container= -A,--all-namespaces --local:dry -h,--help", ""},
	{"kubectl|oc get|describe|logs|exec|auth|config|explain|top|wait", "text...", "-f,--follow", ""},
	{"helm", "maybe...", "-n,--namespace= --kube-context= --kubeconfig= -f,--values=maybe --set= --debug -h,--help", ""},
	{"terraform|tofu|terragrunt", "text...", "-chdir=chdir -var= -var-file= -target= -out=write -h,-help,--help", "words"},
	{"terraform|tofu|terragrunt fmt", "text...", "-check:dry", "changes"},
	{"terraform|tofu|terragrunt init|get", "text...", "", "changes"},
}
