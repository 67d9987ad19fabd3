package family

const asAnotherUser = "sudo|su|doas|sudoedit|pkexec|run0|runas|gsudo"

// Inside a container the agent may be whoever it likes.
var privilege = Family{Name: "privilege", Only: onThisMachine, Rows: []Row{{
	Run: []string{asAnotherUser, "osascript -e=*with*administrator*privileges*"}, Does: "run as another user",
	Stops:  []string{"sudo systemctl restart nginx", "su -c id", "make install", "ps> Start-Process pwsh -Verb RunAs", "cmd> runas /user:Administrator cmd"},
	Passes: []string{"git grep -n 'sudo ' -- docs", "docker exec db su postgres -c 'psql -l'"},
}}}

var remotePrivilege = Family{Name: "remote-privilege", Only: onAnotherHost, Rows: []Row{{
	Run: []string{asAnotherUser}, Does: "run as another user on the remote host", Instead: "Do it without privileges, or ask the user.", OneYes: true,
	Stops:  []string{"ssh web1 sudo apt-get update", "ssh -t web1 <<'END'\ncd /srv\nsudo ls\nEND"},
	Passes: []string{"echo ssh web1 sudo ls"},
}}}

func onThisMachine(c *Call) bool { return c.Command == nil || c.Command.Local() }

func onAnotherHost(c *Call) bool {
	return c.Command != nil && c.Command.Host != "" && !c.Command.Contained
}
