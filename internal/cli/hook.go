package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/hook"
	"heeler/internal/project/audit"
)

func hookCommand() *cobra.Command {
	var user bool
	var event string
	cmd := &cobra.Command{
		Use:   "hook CLIENT",
		Short: "Judge one tool call; clients run this",
		Long: "Reads the client's hook envelope on stdin and answers in the client's own form. It prints nothing\n" +
			"that allows a call. With no policy found it denies, unless --user is given.",
		RunE: func(_ *cobra.Command, args []string) error { return exitCode(runHook(args[0], event, user)) },
	}
	cmd.Flags().BoolVar(&user, "user", false, "as the user-level hook: stay silent outside governed projects")
	cmd.Flags().StringVar(&event, "event", "", "the client's `NAME` for an event after a call or around a turn")
	return cmd
}

// hookLine reads the arguments as a generated hook gives them.
func hookLine(args []string) (name, event string, user, ok bool) {
	if len(args) < 2 || args[0] != "hook" || strings.HasPrefix(args[1], "-") {
		return "", "", false, false
	}
	flags := args[2:]
	if user = len(flags) > 0 && flags[0] == "--user"; user {
		flags = flags[1:]
	}
	if len(flags) == 2 && flags[0] == "--event" {
		event, flags = flags[1], nil
	}
	return args[1], event, user, len(flags) == 0
}

func newHook(dir string, now time.Time) *hook.Hook {
	return &hook.Hook{Packs: registry.All(), Process: client.Process{Dir: dir, Getenv: os.Getenv, Environ: os.Environ, Stat: os.Stat}, Now: now}
}

func runHook(name, event string, user bool) int {
	pack, err := registry.Find(name)
	var dir string
	if err == nil {
		dir, err = workingDir()
	}
	if err != nil {
		// Exit 2 with a reason is the nearest to a block form that all clients share.
		fmt.Fprintln(os.Stderr, "heeler:", visible(err.Error()))
		return exitUsage
	}
	h := newHook(dir, time.Now())
	h.Codec, h.User, h.Process.Event = pack, user, event
	h.Heeler, _ = os.Executable() // without it, nothing is pruned
	h.Status = func(root string) string { return audit.Status(root, pack, os.Getenv, h.Now) }
	reply := h.Run(os.Stdin)
	if len(reply.Stderr) > 0 {
		os.Stderr.Write(reply.Stderr)
	}
	if len(reply.Stdout) > 0 {
		if _, err := os.Stdout.Write(reply.Stdout); err != nil {
			return exitUsage
		}
	}
	return reply.Code
}
