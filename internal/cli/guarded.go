package cli

import (
	"fmt"
	"os"

	"heeler/internal/client"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
)

// guarded returns the policies in force where the user is, whoever wrote them, and
// the workstation for the nearest project.
func guarded() (*inforce.Set, *client.Workstation, error) {
	dir, err := workingDir()
	if err != nil {
		return nil, nil, err
	}
	in := inforce.At(dir, os.Getenv)
	if len(in.Roots) > 0 {
		return in, client.NewWorkstation(in.Roots[0], dir, os.Getenv), nil
	}
	_, err = here()
	return nil, nil, err
}

// notHere improves the advice where a folder has no policy file, and yet init is not what it needs.
func notHere(dir string, err error) error {
	in := inforce.At(dir, os.Getenv)
	switch {
	case inforce.LeftOut(dir) != "":
		return fmt.Errorf("%s; run `heeler trust` to be guarded by it all the same, or `git sparse-checkout add %s` with your clients' folders", inforce.Sparse, policy.Dir)
	case in.Governed() && in.Sources()[0].Kept != "":
		return fmt.Errorf("there is no %s in %s: %s, and the last good one guards it; bring it back with git, or run `heeler trust --undo`", policy.File, in.Roots[0], in.Sources()[0].Kept)
	}
	return err
}
