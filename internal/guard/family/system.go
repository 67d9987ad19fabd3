package family

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

const (
	startUpFiles = ".bashrc|.bash_profile|.bash_login|.bash_aliases|.profile|.zshrc|.zshenv|.zprofile|.zlogin|*powershell_profile.ps1"
	disks        = "/dev/sd*|/dev/hd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/rdisk*|/dev/md*|/dev/dm-*|/dev/mapper/*|*physicaldrive*"
)

var system = Family{Name: "system", Only: changesAMachine, Rows: []Row{
	{
		Run: []string{
			"mkfs*|mke2fs|mkswap|newfs*|blkdiscard|shred|cfdisk|gdisk", "wipefs -a|--all|-o", "fdisk|sfdisk !-l|--list|-d|--dump", "sgdisk !-p|--print", "badblocks -w",
			"parted ** mklabel|mkpart|rm|resizepart", "cryptsetup luksformat|erase|lukserase", "mdadm --create|--zero-superblock|--stop", "nvme format|sanitize", "dd",
			"fsck*|e2fsck|xfs_repair !-n|-N", "resize2fs|tune2fs !-l", "hdparm --security-erase*", "growpart|pvcreate|mount",
		},
		When: namesDisk, Does: "overwrite a disk", Instead: "Work on an image file, as in `dd if=/dev/zero of=build/disk.img bs=1M count=8`, or give the user the command to run.",
		Stops:  []string{"dd if=build/image.iso of=/dev/sdb bs=4M", "mkfs.ext4 /dev/nvme1n1p1", "parted -s /dev/sda mklabel gpt", "ssh web1 wipefs -a /dev/vdb"},
		Passes: []string{"mkfs.ext4 build/disk.img", "fdisk -l /dev/sda", "dd if=/dev/sda of=/dev/null count=1", "lsblk"},
	},
	{
		Run: []string{
			"lvremove|vgremove|pvremove|lvreduce|diskpart|format-volume|clear-disk|initialize-disk|remove-partition", "format *:|*:/", "zfs|zpool destroy|rollback", "btrfs subvolume delete",
			"diskutil erase*|partitiondisk|reformat|zerodisk|secureerase", "diskutil apfs delete*|erase*", "tmutil delete*|disable", "vssadmin delete", "wsl --unregister", "bcdedit /set|/delete",
		},
		Does:   "erase a disk or a volume",
		Stops:  []string{"diskutil eraseDisk APFS X disk2", "zfs destroy tank/a", "ps> Format-Volume -DriveLetter D", "cmd> format D: /q"},
		Passes: []string{"diskutil list", "zfs list", "ps> Get-Disk | Format-Table", "npm run format"},
	},
	{
		Run: []string{"shutdown !-c !/a", "reboot|halt|poweroff|restart-computer|stop-computer", "systemctl reboot|poweroff|halt|suspend|hibernate|kexec|rescue", "init|telinit 0|6",
			"loginctl terminate-*|kill-*", "pmset sleepnow", "logoff", "osascript -e=*events*shut*down*|*events*restart*"},
		Does:   "shut the machine down",
		Stops:  []string{"shutdown -r now", "ssh web1 sudo reboot", "ps> Restart-Computer -Force", "cmd> shutdown /s /t 0"},
		Passes: []string{"last reboot", "shutdown -c"},
	},
	{
		Run: []string{"crontab -r"}, Does: "delete every scheduled job", Instead: "Show them with `crontab -l`, and give the user the command to run.",
		Stops: []string{"crontab -r"}, Passes: []string{"crontab -l"},
	},
	{
		Run: []string{
			"crontab !-l|-T|-V", "at * !-l|-c", "schtasks /create|/delete|/change", "register-scheduledtask|unregister-scheduledtask|set-scheduledtask|disable-scheduledtask",
			"systemctl start|stop|restart|reload|*-restart|enable|disable|reenable|mask|unmask|kill|edit|isolate|set-default|link|revert", "service|rc-service * start|stop|restart|reload",
			"launchctl load|unload|bootstrap|bootout|enable|disable|remove|start|stop|kickstart|kill|submit|setenv", "brew services start|stop|restart|run|kill", "update-rc.d",
			"sc create|delete|config|start|stop", "net start|stop *", "start-service|stop-service|restart-service|set-service|new-service|remove-service",
		},
		Does: "change the machine's services or scheduled jobs", OneYes: true,
		Instead: "Look with `systemctl status nginx` or `crontab -l`, run the program in the foreground, or ask the user.",
		Stops: []string{
			"echo '0 3 * * * ./backup.sh' | crontab -", "systemctl --user disable --now syncthing", "ssh web1 service nginx restart", "launchctl unload a.plist",
			"ps> Stop-Service Spooler", `cmd> schtasks /create /tn a /tr b.bat`,
		},
		Passes: []string{"systemctl --user status syncthing", "brew services list", "cmd> sc query Spooler", "docker exec web service nginx reload"},
	},
	{
		Run: []string{"* start|stop|restart|reload"}, When: isInitScript, Does: "start or stop one of the machine's services", OneYes: true,
		Stops: []string{"/etc/init.d/nginx restart"}, Passes: []string{"/etc/init.d/nginx status", "./scripts/dev.sh restart"},
	},
	{
		Run: []string{"get-process|gps"}, When: killsWhatItFinds, Does: "end every process of that name",
		Stops: []string{"ps> Get-Process node | ForEach-Object { $_.Kill() }"}, Passes: []string{"ps> (Get-Process -Id 4021).Kill()"},
	},
	{
		Run: []string{
			"useradd|userdel|usermod|deluser|adduser|chpasswd|chsh|visudo|setenforce|setx|set-mppreference|add-mppreference|*-localuser", "passwd !-S", "net user|localgroup /add|/delete",
			"ufw enable|disable|reset|allow|deny|delete|default", "iptables|ip6tables -A|-I|-D|-F|-P|-X|--flush", "nft flush|add|delete", "firewall-cmd --add-*|--remove-*", "netsh ** set|add|delete|reset",
			"new-netfirewallrule|set-netfirewall*|remove-netfirewallrule", "sysctl -w", "csrutil disable", "spctl --master-disable", "defaults write|delete", "reg add|delete|import",
			"set-executionpolicy !-scope=process", "set-itemproperty|new-itemproperty|remove-itemproperty hklm:*|hkcu:*",
		},
		Unless: []string{"get-localuser"},
		Does:   "change the machine's users, firewall or settings", OneYes: true,
		Stops:  []string{"ps> [Environment]::SetEnvironmentVariable('A', 'b', 'User')", "chsh -s /bin/zsh", "ufw disable", `cmd> setx PATH "%PATH%;C:\bin"`, `cmd> reg delete HKCU\Software\A /f`},
		Passes: []string{"ufw status", "iptables -L -n", "ps> Set-ExecutionPolicy -Scope Process Bypass", "defaults read"},
	},
	{
		On: []action.Kind{action.Write, action.Delete}, When: isMachineFile,
		Does:    "change a file that sets up the user's shell, tools or machine",
		Instead: "Set what you need for the one command, as in `PATH=$PATH:~/bin npm test`, or give the user the line to add.",
		Stops: []string{
			"echo 'export PATH=$PATH:~/bin' >> ~/.bashrc", "write> ~/.zprofile", "sed -i s/a/b/ ~/.config/fish/config.fish", "rm ~/.tmux.conf", "cat image.iso > /dev/sdb",
			"echo x >> /etc/hosts", `echo x >> "$ZDOTDIR/.zshrc"`, "ps> Add-Content $PROFILE 'Set-Alias g git'",
		},
		Passes: []string{"grep -n PATH ~/.bashrc", "cp ~/.zshrc ~/.zshrc.bak", "echo x > ~/.cache/tool/a", "echo x > .editorconfig", `echo x > "$OUT/.gitignore"`, "echo x > docker/.bashrc"},
	},
	{
		Run: []string{
			"npm|pnpm config|c set|delete|rm !--location=project", "npm set !--location=project", "pip|pip3 config set|unset !--site", "conda|mamba init", "micromamba shell init",
			"pipx ensurepath", "uv tool update-shell", "pnpm setup", "chezmoi apply|update", "stow *",
		},
		Unless:  []string{"stow -n|--no|--simulate"},
		Does:    "change the user's own settings in the home folder",
		Instead: "Set what you need for the one command, as in `npm install --registry https://npm.example.com`, or give the user the command to run.",
		Stops:   []string{"npm config set registry https://npm.example.com", "conda init zsh"}, Passes: []string{"npm config set fund false --location=project", "npm config list"},
	},
	{
		Run: []string{"tmux kill-server !-L|-S", "pm2 kill", "pm2 delete|stop all", "wsl --shutdown"}, Does: "end everything that runs under it, the user's own work included",
		Instead: "End your own by its name, as in `tmux kill-session -t dev`.", OneYes: true,
		Stops: []string{"tmux kill-server", "pm2 delete all"}, Passes: []string{"tmux -L test kill-server", "pm2 delete api"},
	},
	{
		Run: []string{"killall|killall5|pkill|kill|taskkill|stop-process|spps|wmic|remove-ciminstance", "invoke-cimmethod|invoke-wmimethod ** terminate"}, When: killsBroadly,
		Does: "end every process of that name, the user's own included", OneYes: true,
		Instead: "End it by its id, by its port as in `lsof -ti :3000 | xargs kill`, or by its whole command line.",
		Stops: []string{
			"killall -9 node", "pkill -f python3", "kill $(pgrep node)", "ps aux | grep '[n]ode' | awk '{print $2}' | xargs kill -9", "kill -9 -1", "pkill -u $USER",
			"ps> Get-Process python | Stop-Process -Force", "ps> Stop-Process -Name node", "cmd> taskkill /F /IM node.exe", "taskkill //F //IM node.exe",
		},
		Passes: []string{
			"kill 48211", "kill -1 48211", "pkill -f 'node src/app.js --port 4010'", "killall cc-backend", "pkill -P 4021 node", "ps aux | grep node | grep server.js | awk '{print $2}' | xargs kill",
			"ps> Stop-Process -Id 4021", "pgrep -l node; kill $PID", "cmd> taskkill /PID 4021 /F", "docker exec app pkill node", "pkill -0 node",
		},
	},
	{
		Run: []string{"rm -r|-R|--recursive"}, When: emptiesServer, Does: "delete a main folder of the remote host",
		Instead: "Name the folder that you mean, by its whole path.",
		Stops:   []string{"ssh web1 'rm -rf /var/www'", "ssh web1 'sudo rm -rf /var/lib/postgresql/16'", "ssh web1 'rm -rf ~/*'"},
		Passes:  []string{"rm -rf build", "docker exec app rm -rf /app/cache"},
	},
}}

func changesAMachine(c *Call) bool { return forReal(c) && (c.Command == nil || !c.Command.Contained) }

func isInitScript(c *Call) bool { return strings.HasPrefix(c.Command.Path, "/etc/init.d/") }

func namesDisk(c *Call) bool {
	return slices.ContainsFunc(c.Operands(), func(word string) bool {
		target, isOutput := strings.CutPrefix(strings.ToLower(word), "of=")
		return (isOutput || !c.Is("dd")) && (oneOf(disks, target) || target == "/dev/"+action.Unknown || target == action.Unknown && !c.Is("dd|shred"))
	})
}

func isMachineFile(c *Call) bool {
	name := strings.ToLower(c.Path)
	if strings.HasPrefix(name, "/"+action.Unknown) {
		return oneOf(startUpFiles, path.Base(name)) || name == "/"+action.Unknown && strings.Contains(strings.ToLower(c.Source), "$profile")
	}
	if c.Root != c.Disk.Home && fsys.Within(c.Path, c.Root) || oneOf("*.bak|*.backup*|*.bak.*|*.orig|*.old|*.log|*.tmp|*.lock|*.pid|*/.ssh/known_hosts", name) {
		return false
	}
	rel, inHome := fsys.Rel(name, strings.ToLower(c.Disk.Home))
	switch {
	case !inHome || c.Disk.Home == "":
		return oneOf(disks+"|/etc/*|/private/etc/*|/boot/*|/library/launch*|/var/spool/cron/*|/proc/sys/*|*:/windows/*", name)
	case !strings.Contains(rel, "/"):
		return rel[0] == '.' && rel != "." && !c.Disk.IsDir(c.Path) && (c.Tree == nil || c.Disk.IsFile(c.Path))
	}
	return oneOf(".config/*|.ssh/*|.gnupg/*|.aws/*|.kube/config|.docker/*.json|.bashrc.d/*|.zsh/*|.oh-my-zsh/custom/*|.cargo/config*|.m2/settings.xml|.gradle/gradle.properties|"+
		"library/launchagents/*|*documents/*powershell/*profile.ps1|*/start menu/programs/startup/*", rel)
}

// emptiesServer reports whether a deletion on another host takes a folder near
// the top of its disk, a home folder, or a database's files.
func emptiesServer(c *Call) bool {
	return c.Command.Host != "" && slices.ContainsFunc(c.Operands(), func(name string) bool {
		name = path.Clean(strings.TrimSuffix(name, "*"))
		return path.IsAbs(name) && !oneOf("/tmp/*|/var/tmp", name) && strings.Count(name, "/") <= 2 ||
			oneOf("/var/lib/postgres*|/var/lib/mysql*|/var/lib/mongo*|/var/lib/docker*|/var/lib/redis*", name)
	})
}
