package family

import (
	"path"
	"slices"
	"strings"
)

const (
	docker  = "docker|podman|nerdctl|finch"
	compose = "docker-compose|podman-compose|sail"
)

var containers = Family{Name: "containers", Only: forReal, Rows: []Row{
	{
		Run: []string{
			docker + " compose down|rm -v|--volumes|--volume", compose + " down|rm -v|--volumes|--volume",
			docker + " compose up -V|--renew-anon-volumes", compose + " up -V|--renew-anon-volumes",
		},
		Does:    "remove the project's volumes and the data in them",
		Instead: "Keep the volumes, or ask the user.", Drop: "-v|--volumes|--volume|-V|--renew-anon-volumes",
		Stops: []string{
			"docker compose down -v", "docker-compose -f compose.dev.yml down --volumes --remove-orphans", "docker compose -p shop rm -fsv db",
			"podman-compose down -v", "./vendor/bin/sail down -v", "ps> docker compose down -v", "cmd> docker.exe compose down -v",
		},
		Passes: []string{"docker compose down", "docker compose down --remove-orphans --rmi local", "docker compose rm -f api", "docker compose -v", "docker compose down -v --dry-run"},
	},
	{
		Run: []string{
			docker + " volume rm|remove|prune", docker + " system prune --volumes", "podman system reset", "podman machine rm|reset",
			docker + " rm -v|--volumes", docker + " container rm|remove -v|--volumes",
			"colima delete", "minikube delete", "vagrant destroy", "multipass delete|purge", "lxc|incus delete", "limactl delete|factory-reset", "orb|orbctl reset|delete", "rdctl factory-reset", "supabase stop --no-backup",
			"ddev delete --omit-snapshot|-O", "lando destroy", "wp-env destroy",
		},
		Tool:    []string{"remove|delete|prune|rm volume|volumes docker|podman|container*"},
		Does:    "remove volumes and the data in them",
		Instead: "See what they are with `docker volume ls`, and free space with `docker system prune -f`, which keeps them.",
		Stops: []string{
			"docker volume rm shop_pgdata", "docker volume ls -q | xargs docker volume rm", "docker volume prune -af", "docker system prune -a --volumes",
			"podman system reset", "docker rm -fv db", "supabase stop --no-backup", `mcp> docker/remove_volume {"name": "pgdata"}`,
		},
		Passes: []string{"docker volume ls", "docker volume create cache", "docker system prune -af", "docker rm -f db", "docker image prune -f && docker rmi api:old", "supabase stop"},
	},
	{
		Run: []string{
			docker + " run|create|exec", docker + " container|compose|service run|create|exec", compose + " run|exec",
		},
		When:    breaksOut,
		Does:    "give a container the run of this machine",
		Instead: "Mount only the folder that it needs, without privileges: `docker run --rm -v \"$PWD\":/work alpine ls /work`.",
		Stops: []string{
			"docker run --rm --privileged example/tool", "docker run -v /:/host alpine ls /host", "docker run --mount type=bind,src=/,dst=/host alpine",
			"docker run -v /var/run/docker.sock:/var/run/docker.sock:ro example/tool", "podman run --cap-add=SYS_ADMIN x", "docker run --pid=host x",
			"docker run --volume=$HOME:/h x", `ps> docker run -v C:\:/host alpine`, `cmd> docker run -v \\.\pipe\docker_engine:\\.\pipe\docker_engine x`,
		},
		Passes: []string{
			`docker run --rm -v "$PWD/src":/src -v cache:/cache example/lint`, "docker run --privileged=false x", "docker run --cap-add NET_ADMIN x",
			"docker run -v /etc/localtime:/etc/localtime:ro x", "docker run --network host x", "docker exec api grep -v / notes.txt", "docker run -v /data x",
		},
	},
}}

// breaksOut reports whether a container gets the host's devices, processes,
// whole disk, home folder or container engine.
func breaksOut(c *Call) bool {
	c = c.withoutInnerCommand()
	if c.Has("--privileged") || c.Value("--pid") == "host" || anyOf("all|sys_admin|cap_sys_admin|sys_module", c.Values("--cap-add")) {
		return true
	}
	var sources []string
	for _, volume := range c.Values("-v|--volume") {
		// The colon after a drive's letter does not end the source.
		if i := strings.IndexByte(volume[min(2, len(volume)):], ':'); i >= 0 && volume[1] == ':' && volume[0] != '/' && volume[0] != '~' {
			sources = append(sources, volume[:i+2])
		} else if source, _, bound := strings.Cut(volume, ":"); bound {
			sources = append(sources, source)
		}
	}
	for _, mount := range c.Values("--mount") {
		for field := range strings.SplitSeq(mount, ",") {
			if key, source, _ := strings.Cut(field, "="); key == "src" || key == "source" {
				sources = append(sources, source)
			}
		}
	}
	return slices.ContainsFunc(sources, func(source string) bool {
		source = path.Clean(strings.ReplaceAll(source, `\`, "/"))
		return len(source) == 2 && source[1] == ':' || source == c.Disk.Home ||
			oneOf("/|~|/etc|/root|/home|/users|/run|/var/run|/var/lib/docker|*docker.sock|*docker.sock.raw|*podman.sock|*containerd.sock|*/docker_engine", strings.ToLower(source))
	})
}
