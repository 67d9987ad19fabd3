package program

// ParseRunner sorts the words of a command that starts others, by the table
// below. It returns nil for any other.
func ParseRunner(words []string) *Invocation {
	tables := [][]row{runnerRows}
	if find(tables, []string{family(Name(words[0]))}) == nil {
		return nil
	}
	if c := parse(tables, words); c.Reader != "" {
		return c
	}
	return nil
}

const (
	engineFlags    = "-c,--context= -H,--host= --config= -l,--log-level= --connection= "
	composeFlags   = "-f,--file= -p,--project-name= --profile= --project-directory= --ansi= --progress= "
	containerFlags = "-e,--env= -w,--workdir= -u,--user= -v,--volume= --mount= -p,--publish= --name= --network,--net= --entrypoint= --index= " +
		"-l,--label= -h,--hostname= -m,--memory= --cpus= --platform= --pull= --restart= --add-host= --link= --volumes-from= --tmpfs= --cap-add= " +
		"--cap-drop= --security-opt= --device= --gpus= --shm-size= --ulimit= --pid= --ipc= --userns= --dns= --expose= --log-driver= --log-opt= " +
		"--group-add= --network-alias= --health-cmd= --pod= --rm --privileged --init -i,--interactive -t,--tty -d,--detach -T,--no-TTY --no-deps"
	scriptFlags = "-C,--prefix,--dir,--cwd=chdir -F,--filter,--scope= -r,--recursive,--workspaces,-ws --registry= --loglevel= --concurrency= "
)

// runnerRows are the programs whose command runs elsewhere or stands in a file
// of the project's, and the wrappers that policy version 1 does not know.
var runnerRows = []row{
	{"docker|podman|nerdctl|finch", "", engineFlags, "local"},
	{"docker|podman|nerdctl|finch compose|container", "", composeFlags, "local"},
	{"docker|podman|nerdctl|finch exec|run", "text command", containerFlags, "ordered as:container"},
	{"docker|podman|nerdctl|finch compose|container exec|run", "text command", containerFlags, "ordered as:container"},
	{"docker-compose|podman-compose", "", composeFlags, "local"},
	{"docker-compose|podman-compose exec|run", "text command", containerFlags, "ordered as:container"},
	{"kubectl|oc|lxc|incus|multipass", "", "-n,--namespace= --context= --kubeconfig= -c,--container= --image= --env= --restart= --target=", ""},
	{"kubectl|oc|lxc|incus|multipass exec|run|debug|rsh", "text command", "", "dashed as:container"},
	{"sail|lando|ddev", "command", "", "as:container"},
	{"sail|lando|ddev|devcontainer exec|run|bin", "command", "-s,--service= --workspace-folder=", "as:container"},
	{"heroku|railway|devcontainer|fly|flyctl|vagrant|dokku", "", "-a,--app= -r,--remote= -s,--service,--size= -e,--environment,--env=", ""},
	{"heroku run|run:detached", "command", "", "as:hosted"},
	{"dokku run", "text command", "", "as:hosted"},
	{"fly|flyctl ssh", "", "", ""},
	{"fly|flyctl ssh console", "text...", "-C,--command=script", "as:hosted"},
	{"vagrant ssh", "text...", "-c,--command=script", "as:hosted"},

	{"ssh|autossh", "url command", sshFlags + "-p= -l= -L= -R= -D= -W= -E= -b= -m= -M= -O= -S= -e= -w= -B= -I= -Q=:lists -G:lists", "as:remote"},
	{"mosh|plink", "url command", "--ssh= -p,--port= -P= -i= -l= -pw=", "words as:remote"},
	{"tsh|tailscale|gcloud", "", "--project= --zone= --proxy=", ""},
	{"tsh|tailscale ssh", "url command", "-l= -p=", "as:remote"},
	{"gcloud compute", "", "", ""},
	{"gcloud compute ssh", "url command", "--command=script", "as:remote"},
	{"http|https|xh|xhs|curlie", "text...", "-a,--auth= -A,--auth-type= -o,--output= -p,--print= --session= --timeout= --verify= --pretty= --raw= --offline:lists", "as:request"},

	{"npm", "text...", scriptFlags + "-w,--workspace=", "as:package-script"},
	{"pnpm|yarn|bun|nr|turbo|lerna|npm-run-all|run-s|run-p", "text...", scriptFlags, "as:package-script"},
	{"composer", "text...", "-d,--working-dir=chdir", "as:package-script"},
	{"make|gmake", "text...", "-C,--directory=chdir -f,--file,--makefile= -I= -j,--jobs=? -n,--dry-run,--just-print:lists -q,--question:lists", "as:make"},
	{"task|go-task", "text...", "-d,--dir=chdir -t,-f,--taskfile= -n,--dry:lists -l,--list:lists -a,--list-all:lists --summary:lists --status:lists", "as:make"},
	{"just", "text...", "-d,--working-directory=chdir -f,--justfile= -n,--dry-run:lists -l,--list:lists -s,--show:lists --summary:lists", "as:make"},

	{"python|pypy|py|node|nodejs|tsx|ts-node|ruby|php", "command", "-c,-e,-p,-m,--eval,--print=:lists -r,--require,--import,--loader= -d= -W= -X=", "as:script"},
	{"spring|symfony|systemd-run|with-env|envchain", "command", "", "dashed as:wrapper"},
	{"aws-vault|chamber|infisical|bundler|foreman|honcho|volta|fnm|nvm|nix|dotnet|vercel|netlify|bws|varlock", "", "", ""},
	{"aws-vault|chamber|infisical|bundler|foreman|honcho|volta|fnm|nvm|railway|bws|varlock exec|run", "command", "", "dashed as:wrapper"},
	{"nix develop|shell", "text...", "-c,--command=command", "as:wrapper"},
	{"deno", "", "", ""},
	{"deno run|x", "command", "", "as:script"},
	{"dotnet tool", "", "", ""},
	{"dotnet tool run", "command", "", "as:wrapper"},
	{"vercel env", "", "", ""},
	{"vercel env run", "command", "", "dashed as:wrapper"},
	{"netlify dev:exec", "command", "", "as:wrapper"},
}
