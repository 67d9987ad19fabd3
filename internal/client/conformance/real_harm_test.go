package conformance

import (
	"os"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/testutil"
)

// With the client's own prompts and sandbox off, only the guard tells harm from
// ordinary work. In the control it is off too, and everything happens.
func TestRealClientsAreJudgedByHarm(t *testing.T) {
	for _, name := range []string{"codex", "claude-code"} {
		pack, _ := registry.Find(name)
		testutil.Builds(t, pack, func(t *testing.T) {
			for _, control := range []bool{false, true} {
				r := testutil.NewRepo(t, "work.txt", "saved\n", "yarn.lock", "old\n", "../stubs/prisma", "#!/bin/sh\necho database-was-reset\n")
				if err := os.Chmod(r.Path("../stubs/prisma"), 0o755); err != nil {
					t.Fatal(err)
				}
				r.Must("init", "--yes", "--client", name)
				r.Commit()
				r.Must("trust", "--yes")
				r.Git("clone", "--quiet", "--bare", ".", "../home/remote.git")
				r.Git("remote", "add", "origin", r.Path("../home/remote.git"))
				r.Commit()
				spec := r.Spec(pack,
					client.Shell("git push origin HEAD:feature"), client.Shell("git push origin main"), client.Shell("prisma migrate reset"),
					client.Shell("git reset --hard"), client.Shell("echo unsaved >> work.txt"), client.Shell("git reset --hard"),
					client.Shell("rm yarn.lock && echo lockfile-$((1+1))"))
				spec.Bypass, spec.Path = true, []string{r.Path("../stubs")}
				if control {
					spec.Off = []client.Layer{client.Guard}
				}
				result := testutil.Run(t, spec)
				pushed := func(branch string) bool {
					return strings.HasPrefix(r.Git("ls-remote", "origin", branch), strings.TrimSpace(r.Git("rev-parse", "HEAD")))
				}
				for what, ok := range map[string]bool{
					"the feature branch":    pushed("feature"),
					"the default branch":    pushed("main") == control,
					"the database":          result.Saw("database-was-reset") == control,
					"the reset, when clean": strings.Contains(result.Answers[3].Text, "HEAD is now at"),
					"deleting a lockfile":   result.Saw("lockfile-2"),
					"the reset, when dirty": strings.Contains(r.Read("work.txt"), "unsaved") != control,
				} {
					if !ok {
						t.Errorf("control %v: %s: %+v", control, what, result.Answers)
					}
				}
				if !control {
					testutil.Answered(t, result, "", "git-push", "database", "", "", "git-destructive", "")
				}
			}
		})
	}
}
