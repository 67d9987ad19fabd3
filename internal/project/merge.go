package project

import (
	"sync"

	"heeler/internal/git"
)

// mergedLocks returns a function that asks git, once, for the lock file of each side
// of a merge, rebase or cherry-pick. The index has them too, until the file is added.
func mergedLocks(root string) func() [][]byte {
	return sync.OnceValue(func() (locks [][]byte) {
		for _, side := range []string{"HEAD", ":3", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"} {
			if data, err := git.Output(git.Command(root, "cat-file", "blob", side+":./"+LockFile)); err == nil {
				locks = append(locks, data)
			}
		}
		return locks
	})
}
