package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/program"
)

// Host returns the host of a URL or of "user@host:port", in lower case.
func Host(address string) string {
	if scheme, rest, ok := strings.Cut(address, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		address = rest
	}
	if i := strings.IndexAny(address, "/?#"); i >= 0 {
		address = address[:i]
	}
	// Programs disagree on whether a backslash ends the host.
	if strings.Contains(address, `\`) {
		return action.Unknown
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	if inner, bracketed := strings.CutPrefix(address, "["); bracketed {
		address, _, _ = strings.Cut(inner, "]")
	} else if strings.Count(address, ":") == 1 {
		address, _, _ = strings.Cut(address, ":")
	}
	if address == "" {
		return "localhost"
	}
	return strings.TrimSuffix(strings.ToLower(withoutSets(address)), ".")
}

func isThisMachine(host string) bool {
	return host == "localhost" || host == "127.0.0.1" || host == "::1"
}

func (in *interpreter) fetch(s scope, address string, by *action.Command) {
	if name, ok := strings.CutPrefix(address, "file://"); ok {
		in.read(s, strings.TrimPrefix(name, "localhost"), nil)
		return
	}
	in.emit(action.Effect{Kind: action.Fetch, Host: Host(address), Command: by})
}

// sent records the file behind curl's "@file" and "name=@file".
func (in *interpreter) sent(s scope, data string) {
	key, name, found := strings.Cut(data, "@")
	if !found {
		key, name, found = strings.Cut(data, "=<")
		key += "="
	}
	if found && (key == "" || strings.Index(key, "=") == len(key)-1) {
		name, _, _ = strings.Cut(name, ";")
		in.read(s, name, nil)
	}
}

func (in *interpreter) network(c *call) {
	in.arguments(c)
	if c.Is(program.Lists) || c.Help {
		return
	}
	addresses := c.All(program.URL)
	switch c.Program {
	case "ssh":
		// Only on this machine does the remote command touch these files.
		if operands := c.Positional(); len(operands) > 1 && isThisMachine(Host(operands[0])) {
			in.script(strings.Join(operands[1:], " "), scope{dir: cmp.Or(in.Disk.Home, "/")})
		}
	case "socat":
		addresses = socatHosts(c.Positional())
	case "curl", "wget":
		in.download(c, addresses)
		if c.Has("--config", "--input-file") {
			addresses = append(addresses, action.Unknown)
		}
		// These send a request for one host to another.
		if route := c.Value("--resolve"); route != "" {
			addresses = append(addresses, route[strings.LastIndexByte(route, ':')+1:])
		}
		if route := strings.Split(c.Value("--connect-to"), ":"); len(route) > 2 {
			addresses = append(addresses, route[2])
		}
	}
	for _, address := range addresses {
		in.fetch(c.scope, address, &c.Command)
	}
}

// download records the files that are named after their URL.
func (in *interpreter) download(c *call, addresses []string) {
	folder := c.Value("--output-dir")
	if c.Program == "wget" {
		folder = c.Value("-P")
	}
	if c.Has("--remote-name") || c.Program == "wget" && !c.Has("-O", "--spider") {
		for _, address := range addresses {
			in.write(c.scope, path.Join(folder, path.Base(address)), false)
		}
	}
}

func socatHosts(addresses []string) []string {
	var hosts []string
	for _, address := range addresses {
		kind, rest, _ := strings.Cut(strings.ToLower(address), ":")
		connects := slices.ContainsFunc([]string{"tcp", "udp", "openssl", "ssl", "socks", "proxy"}, func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
		if connects && !strings.HasSuffix(kind, "-listen") && !strings.HasSuffix(kind, "-l") {
			host, _, _ := strings.Cut(rest, ",")
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// remoteHost returns the host of "user@host:path". One letter is a drive.
func remoteHost(name string) (string, bool) {
	if strings.Contains(name, "://") {
		return name, true
	}
	host, _, found := strings.Cut(name, ":")
	return host, found && len(host) > 1 && !strings.Contains(host, "/")
}

func (in *interpreter) remoteCopy(c *call) {
	for _, name := range c.All(program.Source, program.Dest) {
		if host, remote := remoteHost(name); remote {
			in.fetch(c.scope, host, &c.Command)
		}
	}
	for _, address := range c.All(program.URL) {
		in.fetch(c.scope, address, &c.Command)
	}
	tree := c.tree()
	if tree != nil {
		tree.SkipIgnored = strings.HasSuffix(c.Value("-f"), ".gitignore") || path.Base(c.Value("--exclude-from")) == ".gitignore"
	}
	in.transfers(c, func(source, target string) {
		if _, remote := remoteHost(source); !remote && !c.DryRun {
			in.read(c.scope, source, tree)
		}
		if _, remote := remoteHost(target); remote || c.DryRun {
			return
		}
		if in.place(c, source, target); c.Has("--delete") {
			from := in.abs(c.scope, source)
			extra := fileSet{top: in.abs(c.scope, target), tree: action.Tree{Exclude: c.All(program.Exclude)}}.
				narrowed(func(e action.Entry) bool { return !in.Disk.Exists(fsys.Join(from, e.Rel)) })
			in.remove(c.scope, in.token(extra), false)
		}
	})
}
