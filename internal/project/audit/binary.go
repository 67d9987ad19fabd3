package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/version"
)

// InstallFix is the way out of a missing GuardBinary.
const InstallFix = "Run `heeler self-install`, started the way you started this command, or install Heeler as a repository's .heeler/README.md says."

// GuardBinary returns the heeler that a hook would run, or "".
func GuardBinary(w *client.Workstation) string {
	dirs := client.BinaryDirs(w)
	// npx, pnpm and Yarn put a project's programs on PATH for one command, and the client has none of them.
	if w.Getenv("npm_config_user_agent") != "" {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool {
			return strings.HasSuffix(filepath.ToSlash(filepath.Clean(dir)), "node_modules/.bin") || dir == w.Getenv("BERRY_BIN_FOLDER")
		})
	}
	return fsys.LookPath("heeler", dirs)
}

// Placed is the outcome of [SelfInstall].
type Placed struct {
	// Path holds Heeler in this Version. Copied is false where it held a later one, or is the running binary.
	Path    string `json:"path"`
	Version string `json:"version"`
	Copied  bool   `json:"copied"`
	// HooksRun is another file than Path where one comes earlier in a hook's search.
	HooksRun string `json:"hooks_run"`
}

// SelfInstall copies the running binary to ~/.local/bin, where every hook looks whatever its PATH.
// A link would lead into a folder such as node_modules, which agents delete and rewrite.
func SelfInstall(w *client.Workstation) (Placed, error) {
	if !filepath.IsAbs(w.Home) {
		return Placed{}, errors.New("cannot tell your home folder; set HOME, or on Windows USERPROFILE")
	}
	p := Placed{Path: filepath.Join(w.Home, ".local", "bin", "heeler")}
	if runtime.GOOS == "windows" {
		p.Path += ".exe"
	}
	self, err := os.Executable()
	if err != nil {
		return p, err
	}
	// All of a user's repositories share the file, and another may need the later release.
	if p.Version = versionOf(p.Path, "version"); !version.Newer(p.Version) && fsys.Resolve(self) != fsys.Resolve(p.Path) {
		binary, err := os.ReadFile(self)
		if err == nil {
			err = fsys.WriteFile(p.Path, binary, 0o755)
		}
		if err != nil {
			return p, fmt.Errorf("cannot write %s: %s; close your agents, and move what is in the way", p.Path, fsys.Cause(err))
		}
		p.Version, p.Copied = version.Current, true
	}
	p.HooksRun = GuardBinary(w)
	return p, nil
}
