package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"heeler/internal/version"
)

// nfpmConfig is nfpm's YAML, of which JSON is a part. It sets all that nfpm
// would otherwise take from the clock, the host or the umask.
type nfpmConfig struct {
	Name        string        `json:"name"`
	Version     string        `json:"version"`
	Arch        string        `json:"arch"`
	Section     string        `json:"section"`
	Maintainer  string        `json:"maintainer"`
	Description string        `json:"description"`
	Recommends  []string      `json:"recommends"`
	Modified    time.Time     `json:"mtime"`
	Literal     bool          `json:"disable_globbing"`
	Contents    []nfpmContent `json:"contents"`
	RPM         struct {
		BuildHost string `json:"buildhost"`
	} `json:"rpm"`
}

type nfpmContent struct {
	Source string `json:"src,omitempty"`
	Target string `json:"dst"`
	Type   string `json:"type,omitempty"`
	Info   struct {
		Mode     fs.FileMode `json:"mode"`
		Modified time.Time   `json:"mtime"`
	} `json:"file_info"`
}

func (c *nfpmConfig) add(content nfpmContent, mode fs.FileMode) {
	content.Info.Mode, content.Info.Modified = mode, epoch
	c.Contents = append(c.Contents, content)
}

const manualFolder = "/usr/share/doc/heeler"

// installedAt returns where a file of the archive goes on Linux.
func installedAt(format, name string) string {
	switch {
	case name == "heeler":
		return "/usr/bin/heeler"
	case name == bashCompletion:
		return "/usr/share/bash-completion/completions/heeler"
	case name == fishCompletion:
		return "/usr/share/fish/vendor_completions.d/heeler.fish"
	case name == zshCompletion && format == "deb":
		return "/usr/share/zsh/vendor-completions/_heeler"
	case name == zshCompletion:
		return "/usr/share/zsh/site-functions/_heeler"
	case strings.HasPrefix(name, "man/"):
		return "/usr/share/" + name
	}
	return path.Join(manualFolder, name)
}

// linuxPackage has nfpm pack an archive's files as a deb or an rpm.
func linuxPackage(source, format string, p platform, files []file) (file, error) {
	scratch, err := os.MkdirTemp("", "heeler-release-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(scratch)
	config := nfpmConfig{
		Name: "heeler", Version: version.Current, Arch: p.arch, Section: "devel", Maintainer: "The Heeler authors",
		Description: summary, Recommends: []string{"git"}, Modified: epoch, Literal: true,
	}
	config.RPM.BuildHost = "localhost"
	// rpm removes only the folders that a package lists.
	listed := map[string]bool{}
	for i, f := range files {
		content := nfpmContent{Source: filepath.Join(scratch, strconv.Itoa(i)), Target: installedAt(format, f.name)}
		for dir := path.Dir(content.Target); strings.HasPrefix(dir, manualFolder) && !listed[dir]; dir = path.Dir(dir) {
			listed[dir] = true
			config.add(nfpmContent{Target: dir, Type: "dir"}, 0o755)
		}
		config.add(content, f.mode)
		if err := os.WriteFile(content.Source, f.data, 0o600); err != nil {
			return file{}, err
		}
	}
	text, err := json.Marshal(config)
	if err != nil {
		return file{}, err
	}
	cmd := exec.Command("go", "tool", "nfpm", "package", "--config", "-", "--packager", format, "--target", scratch)
	cmd.Dir, cmd.Stdin = filepath.Join(source, "tools", "release", "nfpm"), bytes.NewReader(text)
	cmd.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	said, err := cmd.CombinedOutput()
	// nfpm gives the name that the format's own tools would.
	made, _ := fs.Glob(os.DirFS(scratch), "*."+format)
	if err != nil || len(made) != 1 {
		return file{}, fmt.Errorf("nfpm made no package; to go without, leave %s out of -formats\n%s", format, bytes.TrimSpace(said))
	}
	data, err := os.ReadFile(filepath.Join(scratch, made[0]))
	return file{name: made[0], data: data}, err
}
