package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/version"
)

//go:embed launcher
var launcher []byte

// npmName is the launcher's name, with which each platform's package starts too.
type npmName string

func scoped(scope string) (npmName, error) {
	if scope == "" {
		return "heeler", nil
	}
	if !regexp.MustCompile(`^@?[a-z0-9][a-z0-9._-]{0,99}$`).MatchString(scope) {
		return "", fmt.Errorf("%q is no npm scope; write it in lower case, such as @your-org", scope)
	}
	return npmName("@" + strings.TrimPrefix(scope, "@") + "/heeler"), nil
}

// npmPackage is a package.json. It has no scripts, so installing runs nothing.
type npmPackage struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Bin         map[string]string `json:"bin,omitempty"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
	// Unplugged keeps Yarn from leaving the binary in a zip file.
	Unplugged bool `json:"preferUnplugged"`
}

// of describes the package that holds a platform's binary.
func (n npmName) of(p platform) npmPackage {
	os, cpu := strings.Replace(p.os, "windows", "win32", 1), strings.Replace(p.arch, "amd64", "x64", 1)
	pkg := npmPackage{
		Name: fmt.Sprintf("%s-%s-%s", n, os, cpu), Description: fmt.Sprintf("Heeler's binary for %s on %s", os, cpu),
		OS: []string{os}, CPU: []string{cpu},
	}
	// npm makes its Windows shims from a first line that Unix reads too, and no interpreter
	// but Node is on both. So on Windows this package is the one to install.
	if p.os == "windows" {
		pkg.Bin = map[string]string{"heeler": "bin/" + p.binary()}
	}
	return pkg
}

func (n npmName) native(p platform, binary file) (file, error) { return n.of(p).tarball(binary) }

// launcher names every platform, whichever were built, so that it is the same file in each build.
func (n npmName) launcher() (file, error) {
	pkg := npmPackage{Name: string(n), Description: summary, Bin: map[string]string{"heeler": "bin/heeler"}, Optional: map[string]string{}}
	for _, p := range platforms {
		pkg.Optional[n.of(p).Name] = version.Current
	}
	return pkg.tarball(file{"heeler", 0o755, []byte(strings.ReplaceAll(string(fsys.Normalize(launcher)), "PACKAGE", string(n)))})
}

// tarball packs a program, under the name that `npm pack` would give.
func (pkg npmPackage) tarball(program file) (file, error) {
	pkg.Version, pkg.Unplugged = version.Current, true
	manifest, err := json.MarshalIndent(pkg, "", "  ")
	if err != nil {
		return file{}, err
	}
	program.name = "package/bin/" + program.name
	data, err := tarred([]file{{"package/package.json", 0o644, append(manifest, '\n')}, program})
	return file{name: strings.NewReplacer("@", "", "/", "-").Replace(pkg.Name) + "-" + pkg.Version + ".tgz", data: data}, err
}
