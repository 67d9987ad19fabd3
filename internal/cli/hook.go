package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/hook"
	"heeler/internal/project/audit"
)

func hookCommand() *cobra.Command {
	var user bool
	cmd := &cobra.Command{
		Use:   "hook CLIENT",
		Short: "Judge one tool call; clients run this",
		Long: "Reads the client's hook envelope on stdin and answers in the client's own form. It prints nothing\n" +
			"that allows a call. With no policy found it denies, unless --user is given.",
		RunE: func(_ *cobra.Command, args []string) error { return exitCode(runHook(args[0], user)) },
	}
	cmd.Flags().BoolVar(&user, "user", false, "as the user-level hook: stay silent outside governed projects")
	return cmd
}

func newHook(dir string, now time.Time) *hook.Hook {
	return &hook.Hook{Packs: registry.All(), Process: client.Process{Dir: dir, Getenv: os.Getenv, Stat: os.Stat}, Now: now}
}

func runHook(name string, user bool) int {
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
	h.Codec, h.User = pack, user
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
