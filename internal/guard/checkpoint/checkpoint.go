// Package checkpoint records a working tree around an agent's turns, and puts it
// back.
//
// The store is a bare git repository in the user's state folder. Git reads and
// repacks it, and says what is ignored, but `git add` never fills it: that would
// convert line endings, run filters, skip nested repositories, and forget modes
// and empty folders. One walk of the tree writes what has changed as a pack.
//
// A checkpoint exists once its record does, and the record is written last, so a
// process may die at any point. Any number of processes may share a store.
package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Limits bounds one store. Sizes are in bytes.
type Limits struct {
	Keep        time.Duration
	Total, File int64
}

// LimitsOf returns the bounds that a policy sets.
func LimitsOf(u policy.Undo) Limits {
	return Limits{time.Duration(u.KeepDays) * 24 * time.Hour, int64(u.MaxTotalMB) << 20, int64(u.MaxFileMB) << 20}
}

// Megabytes words a size.
func Megabytes(size int64) string { return fmt.Sprintf("%.1f MB", float64(size)/(1<<20)) }

// Store holds the checkpoints of one working tree.
type Store struct {
	// Root is the top of the working tree.
	Root string
	// Dir is the store's folder, which need not exist yet.
	Dir string
	Limits
	stateHome string
}

// Home returns the folder that holds all of a user's stores.
func Home(stateHome string) string { return filepath.Join(stateHome, "checkpoints") }

// Open returns the store of the working tree at root. It creates nothing.
func Open(stateHome, root string, limits Limits) *Store {
	root = fsys.Resolve(root)
	return &Store{Root: root, Dir: filepath.Join(Home(stateHome), Name(root)), Limits: limits, stateHome: stateHome}
}

// Name returns the name of the folder that is kept for a root, whose links are resolved.
func Name(root string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		root = strings.ToLower(root)
	}
	return fileName(root)
}

// ErrOff is the answer where no policy calls for checkpoints.
var ErrOff = errors.New("the policy has switched checkpoints off")

// For returns the store of the first policy's project, with the bounds of the
// first policy that calls for checkpoints.
func For(getenv func(string) string, policies ...*policy.Policy) (*Store, error) {
	if bounds := policy.JoinUndo(policies...); bounds.Enabled {
		return Of(getenv, policies[0].Root, bounds)
	}
	return nil, ErrOff
}

// Of returns the store of a project, whatever its policy says.
func Of(getenv func(string) string, project string, bounds policy.Undo) (*Store, error) {
	home, err := state.Home(getenv)
	if err != nil {
		return nil, err
	}
	return Open(home, Top(project, fsys.Home(getenv)), LimitsOf(bounds)), nil
}

// Top returns the working tree that a project's checkpoints cover: its whole
// checkout, which is what git's commands act on, unless that holds the user's home.
func Top(project, home string) string {
	if top := git.Top(project); top != "" && !holds(top, home) {
		return top
	}
	return project
}

func holds(dir, path string) bool {
	rel, err := filepath.Rel(fsys.Resolve(dir), fsys.Resolve(path))
	return path != "" && err == nil && filepath.IsLocal(rel)
}

// Find returns the store of the nearest working tree at or above dir that has
// one, or nil. It needs neither the policy nor .git, which may be what was lost.
func Find(stateHome, dir string, limits Limits) *Store {
	for dir = fsys.Resolve(dir); ; dir = filepath.Dir(dir) {
		if s := Open(stateHome, dir, limits); s.Exists() {
			return s
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || filepath.Dir(dir) == dir {
			return nil
		}
	}
}

// Exists reports whether a checkpoint was ever begun.
func (s *Store) Exists() bool {
	_, err := os.Stat(s.Dir)
	return err == nil
}

// Remove deletes every checkpoint.
func (s *Store) Remove() error { return os.RemoveAll(s.Dir) }

// roomy returns the store without its bound on the total. An undo must save the
// present first, and matters most when a turn has filled the tree with junk.
func (s *Store) roomy() *Store {
	roomy := *s
	roomy.Total = math.MaxInt64
	return &roomy
}

func fileName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func (s *Store) path(parts ...string) string { return filepath.Join(s.Dir, filepath.Join(parts...)) }

// locked runs do as the store's only writer. The system frees the lock of a
// process that dies.
func (s *Store) locked(ctx context.Context, do func() error) error {
	if _, err := exec.LookPath("git"); err != nil {
		return errors.New("git is not on the PATH; install it")
	}
	if err := s.create(); err != nil {
		return err
	}
	lock := flock.New(s.path("lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// create lays out the least that git takes for a repository. `git init` would
// bring in the user's templates, and their choice of hash.
func (s *Store) create() error {
	for _, dir := range []string{packDir, "refs", recordDir, turnDir} {
		if err := os.MkdirAll(s.path(dir), 0o700); err != nil {
			return err
		}
	}
	if _, err := os.Stat(s.path("HEAD")); err == nil {
		return nil
	}
	return fsys.WriteFile(s.path("HEAD"), []byte("ref: refs/heads/none\n"), 0o600)
}

// git returns a command on the store that none of the user's settings reach.
func (s *Store) git(dir string, args ...string) *exec.Cmd {
	cmd := git.Command(dir, args...)
	cmd.Env = append(cmd.Environ(), "GIT_DIR="+s.Dir, "GIT_WORK_TREE="+dir, "GIT_FLUSH=1",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+git.NoFile, "GIT_CONFIG_COUNT=0")
	return cmd
}

func (s *Store) damaged(cause any) error {
	return fmt.Errorf("the checkpoints in %s are damaged: %v; delete that folder to start afresh", s.Dir, cause)
}
