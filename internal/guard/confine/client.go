package confine

import (
	"os"
	"runtime"
	"time"

	"heeler/internal/client"
	"heeler/internal/fsys"
)

// Lost says what a call that is not confined can do.
const Lost = "a script can read secret files and push"

// Script returns the place of a client's entry script.
func (s Store) Script(pack client.Pack) string { return s.path("entry", pack.Name(), "entry.sh") }

// Preamble returns what a hook puts before a command to confine it.
func (s Store) Preamble(pack client.Pack) string { return ". " + Quote(s.Script(pack)) + "\n" }

// InstallFor writes a client's entry scripts, unless they are current.
func (s Store) InstallFor(pack client.Pack, getenv func(string) string) error {
	return s.Install(Entry{Script: s.Script(pack), When: pack.Entry.When, Getenv: getenv})
}

// Begin notes that a conversation is told of the entry script, and tells it so if
// its client gives the hook a file for the purpose.
func (s Store) Begin(pack client.Pack, conversation string, getenv func(string) string, now time.Time) error {
	err := s.InstallFor(pack, getenv)
	if err == nil && pack.Entry.EnvFile != "" {
		script := Quote(s.Script(pack))
		err = appendLine(getenv(pack.Entry.EnvFile), []byte("\n[ ! -r "+script+" ] || . "+script))
	}
	if err != nil {
		return err
	}
	s.dropOld("begun", now)
	return fsys.WriteFile(s.path("begun", digest(conversation)), nil, 0o600)
}

// Gap says why a client's shell calls are not confined on a workstation: that of
// the event, or without one those that it would make if it were started now.
func (s Store) Gap(pack client.Pack, e *client.Event, w *client.Workstation, now time.Time) client.Gap {
	if pack.Entry == nil {
		return client.Gap{Cause: pack.Short + " has no known way to start its shells through Heeler", Fix: "Keep secret files out of the checkout, or use another client."}
	}
	if err := s.Possible(now); err != nil {
		return client.Gap{Cause: err.Error(), Fix: remedy()}
	}
	if e != nil && (pack.Entry.EnvFile != "" || pack.Entry.EachTurn) && os.Chtimes(s.path("begun", digest(e.Conversation)), now, now) != nil {
		return client.Gap{Cause: "this conversation was not told of the entry script", Fix: "Restart " + pack.Short + "."}
	}
	local := *w
	local.EntryScript = s.Script(pack)
	return pack.Entry.Missing(e, &local)
}

func remedy() string {
	restricted, _ := fsys.Read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", 16)
	switch {
	case runtime.GOOS == "windows":
		return "Run the client in WSL 2."
	case runtime.GOOS != "linux":
		return "Run the client in a Linux container or virtual machine."
	case string(restricted) == "1\n":
		return "Install Heeler's AppArmor profile: `heeler export apparmor | sudo tee /etc/apparmor.d/heeler && sudo apparmor_parser -r /etc/apparmor.d/heeler`."
	}
	return "Allow user namespaces: in a container, with a seccomp profile that permits unshare and mount; elsewhere, with `sysctl user.max_user_namespaces=15000`."
}
