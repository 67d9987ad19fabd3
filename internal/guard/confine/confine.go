// Package confine keeps secrets from the code that the guard cannot read. Each
// shell call runs in a user and mount namespace of its own, where a read-only
// decoy lies over every secret file, and its output is redacted.
//
// The work has two halves. Before a call, the hook brings the checkout's [Plan]
// up to date and files a [Permit] that says what this one call may see after
// all. Then the client's shell sources the entry script, which starts [Main]: it
// finds both, and runs the shell's command line again, confined. Main only reads,
// because it may be inside the client's own sandbox.
package confine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"heeler/internal/fsys"
)

// Marker is the variable that tells the entry script that it has done its work.
const Marker = "HEELER_CONFINED"

// Command is the hidden command of Heeler's that [Main] serves.
const Command = "confine"

// The steps of that command.
const (
	shellStep  = "shell"
	followStep = "follow"
)

// Any program that can confine is started again for these steps, so they are
// served here, before its main function or its tests.
func init() {
	if len(os.Args) > 2 && os.Args[1] == Command && slices.Contains([]string{shellStep, followStep}, os.Args[2]) {
		os.Exit(Main(os.Args[2:]))
	}
}

// maxStored bounds each file that is read back from the store.
const maxStored = 256 << 20

// Store is a user's folder of plans, decoys and permits. All of it is worked out
// again when it is missing, and none of it holds a secret value.
type Store struct {
	// State is the user's state folder, which holds the store.
	State string
}

func (s Store) path(names ...string) string {
	return filepath.Join(s.State, "confine", filepath.Join(names...))
}

// of returns the place of one of a checkout's files.
func (s Store) of(root, name string) string { return s.path("checkouts", digest(root), name) }

// Forget drops a checkout's plan, so that its calls run as if Heeler were absent.
func (s Store) Forget(root string) error { return os.RemoveAll(s.of(root, "")) }

// Plan says how the calls in one checkout are confined.
type Plan struct {
	// Basis is a digest of all that the list of masks was worked out from.
	Basis string `json:"basis"`
	// Policy is the hash of the policy among that.
	Policy string `json:"policy"`
	Masks  []Mask `json:"masks"`
	// GitBasis is the same as Basis, for Hooks, Remotes and Signs.
	GitBasis string `json:"git_basis"`
	// Hooks is the folder of git's hooks.
	Hooks string `json:"hooks"`
	// Remotes holds the git settings that turn a push to each remote away.
	Remotes []Setting `json:"remotes"`
	// Hidden holds the folders of the state that look empty.
	Hidden []string `json:"hidden"`
	// ReadOnly holds the places of the policies outside the repository.
	ReadOnly []string `json:"read_only,omitempty"`
	// Signs says that git signs commits or tags unasked.
	Signs bool `json:"signs"`
	// Terms are redacted besides the secret values.
	Terms []string `json:"terms"`
}

// Mask is a file or folder that a confined call does not see as it is.
type Mask struct {
	// Path has its links followed, and Name is how a rule knows it.
	Path string `json:"path"`
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Stamp tells the state of the file that the decoy was made from.
	Stamp string `json:"stamp"`
	// Harmless says that the file has nothing to replace, and so stays in sight.
	Harmless bool `json:"harmless,omitempty"`
}

// Kind says what stands in for a file.
type Kind string

// The kinds of mask.
const (
	// Secret and Login files, the latter from the home folder, keep their keys.
	Secret Kind = "secret"
	Login  Kind = "login"
	// Denied is any other file that a rule denies reading. Nothing of it shows.
	Denied Kind = "denied"
	// Folder has too many such files for a decoy each, and looks empty.
	Folder Kind = "folder"
	// Copy is a file that stays as it is, but must seem to be the user's own.
	Copy Kind = "copy"
)

// Files returns the paths of the masks of one kind.
func (p *Plan) Files(kind Kind) []string {
	var files []string
	for _, m := range p.Masks {
		if m.Kind == kind {
			files = append(files, m.Path)
		}
	}
	return files
}

// Covers reports whether a mask lies over the file, whose links are followed.
func (p *Plan) Covers(file string) bool {
	return slices.ContainsFunc(p.Masks, func(m Mask) bool { return m.Path == file || m.Kind == Folder && fsys.Within(file, m.Path) })
}

func (s Store) decoy(root string, m Mask) string {
	return s.of(root, filepath.Join("decoys", digest(m.Path)))
}

// Planned reports whether the checkout has a plan that was made under this policy.
// Reading calls ask, and are spared its decoding.
func (s Store) Planned(root, policy string) bool {
	data, _ := os.ReadFile(s.of(root, "plan.json")) // then it has none
	return bytes.Contains(data, []byte(`"policy":"`+policy+`"`))
}

// plan returns the checkout's plan, or false if it has none.
func (s Store) plan(root string) (p Plan, found bool) {
	data, err := fsys.Read(s.of(root, "plan.json"), maxStored)
	found = err == nil && json.Unmarshal(data, &p) == nil
	return p, found
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}
