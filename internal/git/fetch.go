package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const fetchTimeout = 3 * time.Minute

// Fetch takes one revision of a repository into the empty folder dir, and returns
// it with the commit. It is the only function here that reaches a server, and logs
// in as the user's own git would. Nothing is checked out, so no filter runs.
func Fetch(ctx context.Context, dir, url, ref string, mayPrompt bool) (*Repo, string, error) {
	repo := Open(dir)
	if _, err := repo.ask("init", "--quiet", "--template="); err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	local := Command(dir, "-c", "maintenance.auto=false", "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, ref)
	cmd := exec.CommandContext(ctx, "git", local.Args[1:]...) //nolint:gosec // both follow "--"
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return redirects(variable) && !connects(variable) })
	if cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=https:ssh:file"); !mayPrompt {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	}
	if _, err := Output(cmd); ctx.Err() != nil {
		return nil, "", fmt.Errorf("git had not finished after %v", fetchTimeout)
	} else if err != nil {
		return nil, "", err
	}
	commit, err := repo.Commit("FETCH_HEAD")
	return repo, commit, err
}

// connects reports whether a variable says how git reaches a server.
func connects(variable string) bool {
	return slices.ContainsFunc([]string{"GIT_SSH", "GIT_SSL_", "GIT_ASKPASS=", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH="},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
