package restore

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"heeler/internal/match"
)

// origin is what tells a call's processes from others.
type origin struct {
	// Clock is the system's clock for processes when the call began, and LastPID the
	// last id that it had given out, if it says.
	Clock   int64 `json:"clock,omitempty"`
	LastPID int   `json:"last_pid,omitempty"`
	// Ancestors are the hook and the processes above it: the client, and whoever adopts orphans.
	Ancestors []int `json:"ancestors,omitempty"`
}

// process is one that is running.
type process struct {
	pid, parent int
	started     int64
	// terminal is zero without one.
	terminal int
}

// maxAncestors ends a walk up the processes, which may change under it.
const maxAncestors = 64

func here() origin {
	o := now()
	for p, ok := find(os.Getpid()); ok && len(o.Ancestors) < maxAncestors; p, ok = find(p.parent) {
		o.Ancestors = append(o.Ancestors, p.pid)
	}
	return o
}

// started reports whether a process comes from the client, or is an orphan, by way
// of processes that are all younger than the call.
func (o origin) started(p process) bool {
	ok, terminal := p.started >= o.Clock && !slices.Contains(o.Ancestors, p.pid), p.terminal
	for range maxAncestors {
		if !ok || slices.Contains(o.Ancestors, p.parent) {
			break
		}
		p, ok = find(p.parent)
		ok, terminal = ok && p.started >= o.Clock, cmp.Or(terminal, p.terminal)
	}
	if !ok || terminal == 0 {
		return ok
	}
	// The user's new tab comes from above the client, in a terminal of its own. The
	// client is the first that has outlived the hook.
	for _, pid := range o.Ancestors {
		if client, alive := find(pid); alive {
			return p.parent == pid || terminal == client.terminal
		}
	}
	return false
}

// running reports whether a script, or a job that it left behind, is seen to run.
// Where processes cannot be listed, a job that its text starts is taken to.
func (s *session) running(c *Call) bool {
	if !c.Script || len(c.Origin.Ancestors) == 0 {
		return c.Detaches
	}
	return slices.ContainsFunc(since(c.Origin), func(p process) bool {
		return worksIn(p, s.Root) && c.Origin.started(p) && !slices.Contains(here().Ancestors, p.pid)
	})
}

// startedThis reports whether this process was started by a script of the call's.
func (s *session) startedThis(c *Call) bool {
	parent, ok := find(os.Getppid())
	return ok && c.Script && c.Origin.started(parent)
}

// detaches reports whether a command line seems to start a background job.
func detaches(script string) bool {
	script = strings.NewReplacer("&&", " ", ">&", " ", "&>", " ", "|&", " ", "<&", " ").Replace(strings.ToLower(script))
	words := strings.Fields(script)
	// To PowerShell, "&" before a command only calls it.
	for i, word := range words {
		if match.Listed("nohup setsid start start-process start-job start-threadjob", word) && (i == 0 || word != "start") ||
			i > 0 && !strings.HasSuffix(words[i-1], ";") && strings.HasSuffix(strings.TrimRight(word, ");"), "&") {
			return true
		}
	}
	return false
}
