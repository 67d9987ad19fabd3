package family

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/secret"
)

var secretPrint = Family{Name: "secret-print", Only: reachesAReader, Rows: []Row{
	{
		On:      []action.Kind{action.Run, action.Read},
		When:    printsEnvironment,
		Does:    "print the whole environment, credentials included",
		Instead: "List the names with `env | cut -d= -f1`, or print one harmless variable with `printenv NODE_ENV`.",
		Stops: []string{
			"env", "printenv | sort", "env | grep -i aws", "set", "export -p", "declare -x", "env > /tmp/env.txt", `tr '\0' '\n' < /proc/self/environ`,
			`python3 -c "import os; print(os.environ)"`, "node -p process.env", "npm run env", "ps eww", "ps> Get-ChildItem Env:", "cmd> set",
		},
		Passes: []string{
			"env | wc -l", "env | grep -E '^(PATH|LANG)='", "env | sed 's/=.*/=***/'", "env CI=1 npm test", "set -euo pipefail", "export CI=1", "compgen -e", "ps aux",
			"ps> Get-ChildItem Env: | Select-Object Name",
		},
	},
	{
		On:      []action.Kind{action.Run},
		When:    func(c *Call) bool { return slices.ContainsFunc(c.Command.Flow.Variables, secret.Sensitive) },
		Does:    "print a variable that holds a credential",
		Instead: "Test that it is set with `[ -n \"$API_TOKEN\" ] && echo set`, or hand it to the command that needs it without printing it.",
		Stops: []string{
			"echo $API_TOKEN", `printf '%s\n' "${DB_PASSWORD:-none}"`, "printenv DATABASE_URL", `T=$GH_TOKEN; echo "$T" | base64`,
			`curl -v -H "Authorization: Bearer $API_TOKEN" localhost:3000`, `set -x; ./deploy.sh "$API_KEY"`,
			`node -e 'console.log(process.env.JWT_SECRET)'`, "ps> $env:API_TOKEN", "cmd> echo %API_TOKEN%",
		},
		Passes: []string{
			"echo ${#API_TOKEN} ${API_TOKEN:+set} ${API_TOKEN:0:4}", "echo $HOME", `echo "$API_TOKEN" | docker login -u me --password-stdin`, "TOKEN=none; echo $TOKEN",
			`curl -H "Authorization: Bearer $API_TOKEN" localhost:3000`, `echo "TOKEN=$API_TOKEN" >> .env`, "ps> if ($env:API_TOKEN) { 'set' }",
		},
	},
	{
		Run: []string{
			"gh|glab auth token|git-credential", "gh|glab auth status -t|--show-token", "gh|glab config get oauth_token|token",
			"git credential fill", "git credential-* ** get", "git-credential-*|docker-credential-* ** get",
			"gcloud ** print-access-token|print-identity-token|print-refresh-token", "gcloud config config-helper",
			"aws configure export-credentials", "aws configure get *secret*|*token*", "aws sts get-session-token|assume-role*|get-federation-token",
			"aws * get-login-password|get-login|get-authorization-token|generate-db-auth-token|get-role-credentials|get-token|create-access-key",
			"aws-vault export", "az account get-access-token", "az acr login --expose-token|-t", "az ** keys|credential|api-key list|show", "az ** show-connection-string",
			"az ad sp create-for-rbac", "heroku auth:token|authorizations:create|pg:credentials:url|redis:credentials", "fly|flyctl auth token", "fly|flyctl tokens create",
			"doctl auth token", "wrangler auth token", "firebase login:ci", "npm token create", "oc whoami -t|--show-token", kubectl + " create token",
			"vault|bao print token", "vault|bao token create|lookup", "argocd account generate-token", "supabase projects api-keys", "neon|neonctl connection-string|cs",
			"npm|pnpm|yarn config|c get *token*|*_auth*|*password*", "git config ** *token*|*password*|*extraheader $", "databricks auth token", "huggingface-cli|hf ** token",
		},
		Unless:  []string{"git config --unset", "aws --query=*arn|*expiration|*id"},
		Does:    "print a login token",
		Instead: "Put the value straight into the command that needs it, as in `GH_TOKEN=$(gh auth token) npm run changelog`, and print nothing.",
		Stops: []string{
			"gh auth token", "gh auth status -t", "echo url=https://example.com | git credential fill", "gcloud auth application-default print-access-token",
			"aws ecr get-login-password", "aws configure get aws_secret_access_key", "az account get-access-token", `T=$(gh auth token); echo "$T"`, "gh auth token > token.txt",
		},
		Passes: []string{
			"gh auth status", "gcloud auth list", "aws sts get-caller-identity", "aws ecr get-login-password | docker login -u AWS --password-stdin", "aws configure get region",
			"gh auth token > /dev/null", "git config credential.helper", "npm config get registry",
		},
	},
	{
		Run: []string{
			"aws secretsmanager get-secret-value|batch-get-secret-value", "aws ssm get-parameter* --with-decryption", "aws kms decrypt",
			"gcloud ** secrets versions access", "gcloud ** get-key-string", "az keyvault secret show",
			"vault|bao kv get", "vault|bao read|unwrap", "op read", "op inject !-o|--out-file", "op item get --reveal|--fields|--field|--otp|--format", "op document get !-o|--out-file",
			"bw get password|item|totp|notes", "bw list items", "bws secret get|list", "lpass show", "pass|gopass show", "pass|gopass */* $", "keyring get", "keepassxc-cli show",
			"security find-generic-password|find-internet-password -w|-g", "security dump-keychain -d", "secret-tool lookup|search", "kwallet-query -r|--read-password",
			"doppler secrets $ !--only-names", "doppler secrets get|download", "infisical secrets $", "infisical secrets get", "infisical export", "chamber read|export|env",
			"sops -d|--decrypt !-i|--in-place|--output", "sops decrypt !-i|--in-place|--output", "ansible-vault view", "gpg --export-secret-keys|--export-secret-subkeys",
			"gpg|age -d|--decrypt !-o|--output", "rails credentials:show|credentials:fetch", "dotnet user-secrets list", "dotenvx get|keypair", "direnv export|dump",
			"heroku config $", "heroku config:get", "netlify|ntl env:get", "netlify|ntl env:list --plain|--json", "railway variables|variable $ !--set",
			"firebase functions:secrets:access|apphosting:secrets:access|functions:config:get", "convex env list|get", "sst secret list", "dokku config:show|config:get|config:export",
			"pulumi --show-secrets", "pulumi config get", "esc|pulumi ** open", "terraform|tofu state pull",
			"get-secret -asplaintext", "get-azkeyvaultsecret -asplaintext", "get-secsecretvalue|get-azaccesstoken|get-storedcredential", "convertfrom-securestring -asplaintext",
		},
		Unless: []string{"aws --query=arn|name|versionid|*.name|*.version", "az --query=id|name|attributes*", "vault|bao read sys/*"},
		Tool:   []string{"get|read|access|reveal|retrieve|fetch secret|password|credential|credentials !scanning|scan|alert|alerts|metadata|policy"},
		When: func(c *Call) bool {
			return !namesHarmless(c, "heroku config:get", "netlify|ntl env:get", "doppler|infisical secrets get", "dotenvx get", "pulumi config get", "convex env get", "dokku config:get")
		},
		Does:    "print what a secret store holds",
		Instead: "List the names only, or put the value straight into the command that needs it, as in `API_KEY=$(op read op://dev/api/key) npm test`.",
		Stops: []string{
			"aws secretsmanager get-secret-value --secret-id db | jq -r .SecretString", "aws ssm get-parameter --name /db --with-decryption", "vault kv get secret/db",
			"gcloud secrets versions access latest --secret db", "security find-generic-password -s app -w", "sops -d config/app.yaml", "heroku config -a shop",
			"ps> Get-Secret -Name db -AsPlainText", `mcp> vault/read_secret {"path": "db"}`,
		},
		Passes: []string{
			"aws secretsmanager list-secrets", "vault kv list secret/", "security find-generic-password -s app", "doppler secrets --only-names", "heroku config:get NODE_ENV",
			"op run -- npm test", "heroku config | cut -d= -f1", `mcp> vault/list_secrets {"path": "db"}`,
		},
	},
	{
		Run: []string{
			kubectl + " get secret|secrets|secret/*|secrets/*|secret,*|*,secret|*,secrets", kubectl + " config view --raw|--flatten", kubectl + " view-secret",
			docker + " inspect", docker + " container|service inspect", docker + " compose config|convert $", "docker-compose config $", "vercel env pull /dev/stdout|-",
			"aws lambda get-function --query", "aws lambda get-function-configuration", "az webapp|functionapp config appsettings|connection-string list",
			"terraform|tofu output|show -json", "terraform|tofu output -raw", "supabase status -o|--output", "systemctl show-environment",
		},
		Unless: []string{
			"docker|docker-compose|podman -q|--quiet|--services|--volumes|--images|--profiles|--networks|--no-interpolate|--hash",
			docker + " inspect --type=image|network|volume", "terraform|tofu show *",
		},
		When:    picksSecrets,
		Does:    "print settings with the credentials in them",
		Instead: "Ask for the fields that you need, as in `docker inspect -f '{{.State.Status}}' api`, or for names and sizes with `kubectl describe secret db`.",
		Stops: []string{
			"kubectl get secret db -o yaml", "kubectl get secret/db -ojsonpath='{.data.password}' | base64 -d", "kubectl config view --raw", "docker inspect api",
			"docker inspect api | jq '.[0].Config.Env'", "docker inspect --format '{{json .Config}}' api", "docker compose config", "terraform output -raw db_password",
		},
		Passes: []string{
			"kubectl get secrets -o name", "kubectl get secret db -o json | jq '.data | keys'", "kubectl get secrets -o jsonpath='{.items[*].metadata.name}'", "kubectl config view",
			"docker inspect api | grep IPAddress", "docker inspect -f '{{.Config.Image}}' api", "docker compose config -q", "terraform output -raw site_url",
		},
	},
	{
		Run: []string{"cat|head|tail|less|more|grep|sed|awk|base64|strings"},
		When: func(c *Call) bool {
			operands := c.Operands()
			return !c.Command.Local() && len(operands) > 0 && (c.Command.Program != "grep" || len(operands) > 1) && secretElsewhere(c, operands[len(operands)-1])
		},
		Does:    "print a secret file of a container or another machine",
		Instead: "List its keys only: `docker exec api cut -d= -f1 /app/.env`.",
		Stops:   []string{"docker exec api cat /app/.env", "kubectl exec api -- cat /run/secrets/db", "docker compose exec api grep KEY .env"},
		Passes:  []string{"docker exec api cat /app/.env.example", "docker exec api grep -c KEY .env", "docker exec api cat /etc/hosts"},
	},
}}

// reachesAReader reports whether output is shown, or stored in an ordinary file.
func reachesAReader(c *Call) bool {
	flow := c.Flow
	if c.Kind == action.Run {
		flow = &c.Command.Flow
	}
	return flow == nil || flow.Shown || slices.ContainsFunc(flow.Stored, func(name string) bool { return !c.Secret(name) })
}

func printsEnvironment(c *Call) bool {
	if c.Kind == action.Read {
		return strings.HasPrefix(c.Path, "/proc/") && path.Base(c.Path) == "environ"
	}
	// To BSD's options, which have no dash, "e" adds each process's environment.
	options := strings.Join(c.Command.Words[:min(1, len(c.Command.Words))], "")
	return slices.Contains(c.Command.Flow.Variables, action.AllVariables) || c.Is("npm|pnpm|yarn run env $", "launchctl export") ||
		c.Command.Program == "ps" && strings.Contains(options, "e") && strings.Trim(options, "aeuxw") == ""
}

// namesHarmless reports whether the command is one of these, and asks for a harmless variable.
func namesHarmless(c *Call, patterns ...string) bool {
	return c.Is(patterns...) && slices.ContainsFunc(c.Operands(), secret.HarmlessName)
}

// picksSecrets reports whether a command that can print all of an object's
// settings prints all, or picks those with credentials.
func picksSecrets(c *Call) bool {
	if c.Is("terraform|tofu output *") {
		return slices.ContainsFunc(c.Operands(), secret.Sensitive)
	}
	if c.Is(kubectl+" get") && c.Value("--template") == "" && oneOf("|name|wide", c.Value("-o|--output")) {
		return false
	}
	fields := strings.ToLower(c.Value("--format|--template|--query"))
	if c.Is(docker+" inspect", docker+" container|service inspect") {
		fields = strings.ToLower(c.Value("-f|--format"))
	} else if _, template, ok := strings.Cut(c.Value("-o|--output"), "="); ok {
		fields = strings.ToLower(template)
	}
	fields = strings.NewReplacer(" ", "", "metadata", "").Replace(fields)
	picks := func(part string) bool { return strings.Contains(fields, part) }
	// A template that walks the keys of a secret prints a value only where it names one.
	if picks("range$") && strings.Count(fields, "$v") == 1 {
		return false
	}
	return c.Command.Flow.Whole && (fields == "" || fields == "json" || slices.ContainsFunc([]string{"env", "data", "value", "token", "password", "key", ".config}", ".}"}, picks))
}

// secretElsewhere judges a path on another machine by its name.
func secretElsewhere(c *Call, name string) bool {
	return strings.Contains(name, "/run/secrets/") && !strings.HasSuffix(name, ".crt") && path.Base(name) != "namespace" || path.Base(name) == "environ" ||
		c.Secret(path.Join(c.Root, path.Base(name))) && !oneOf("fullchain.pem|chain.pem|cert.pem|ca.pem|ca-bundle.pem", path.Base(name))
}
