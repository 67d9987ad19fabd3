package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"heeler/internal/version"
)

// manifests lists the package managers that fetch an archive themselves.
var manifests = []struct {
	title   string
	systems []string
	render  func(home string, archives []download) (file, error)
}{
	{"the Homebrew formula", []string{"darwin", "linux"}, formula},
	{"the Scoop manifest", []string{"windows"}, scoopManifest},
}

// download is an archive as it will be published.
type download struct {
	platform
	URL  string `json:"url"`
	Hash string `json:"hash"`
}

// address returns where a release's folder is, below the base that the user gave.
func address(base, folder string) (*url.URL, error) {
	u, err := url.Parse(base)
	switch {
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.ContainsFunc(base, unicode.IsSpace):
		return nil, errors.New("-url is no web address; write one such as https://downloads.example.com/heeler")
	case u.User != nil:
		return nil, errors.New("-url holds a login, which the manifests would publish; leave it out")
	case strings.ContainsAny(base, "?#"):
		return nil, errors.New("-url must name a folder; leave out the ? or # and what follows")
	case strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/"+folder):
		return nil, fmt.Errorf("-url must name the folder that holds every release; leave out /%s", folder)
	}
	return u.JoinPath(folder), nil
}

// published returns the archives that were built for some systems.
func (r *release) published(systems []string) (archives []download) {
	for _, p := range r.platforms {
		if r.address != nil && slices.Contains(systems, p.os) {
			archives = append(archives, download{p, r.address.JoinPath(p.archiveName()).String(), r.sums[p.archiveName()]})
		}
	}
	return archives
}

// ruby returns text as a string that interpolates nothing.
func ruby(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `#`, `\#`).Replace(text) + `"`
}

const formulaText = `class Heeler < Formula
  desc %s
  homepage %s
  version %s
%s
  def install
    bin.install "heeler"
    man1.install Dir["man/man1/*.1"]
    bash_completion.install %s => "heeler"
    zsh_completion.install %s
    fish_completion.install %s
    doc.install Dir["*.md"], "docs", "schema", "integrations"
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/heeler version")
  end
end
`

func formula(home string, archives []download) (file, error) {
	var blocks string
	for _, system := range [][2]string{{"darwin", "macos"}, {"linux", "linux"}} {
		var inner string
		for _, a := range archives {
			if a.os == system[0] {
				cpu := map[string]string{"amd64": "intel", "arm64": "arm"}[a.arch]
				inner += fmt.Sprintf("    on_%s do\n      url %s\n      sha256 %s\n    end\n", cpu, ruby(a.URL), ruby(a.Hash))
			}
		}
		if inner != "" {
			blocks += "\n  on_" + system[1] + " do\n" + inner + "  end\n"
		}
	}
	return file{name: "heeler.rb", data: fmt.Appendf(nil, formulaText,
		ruby(summary), ruby(home), ruby(version.Current), blocks, ruby(bashCompletion), ruby(zshCompletion), ruby(fishCompletion))}, nil
}

type scoop struct {
	Version     string `json:"version"`
	Description string `json:"description"`
	Homepage    string `json:"homepage"`
	// Scoop requires the key, and the source names no licence.
	License      string              `json:"license"`
	Architecture map[string]download `json:"architecture"`
	Bin          string              `json:"bin"`
}

func scoopManifest(home string, archives []download) (file, error) {
	m := scoop{version.Current, summary, home, "Unknown", map[string]download{}, archives[0].binary()}
	for _, a := range archives {
		m.Architecture[strings.Replace(a.arch, "amd64", "64bit", 1)] = a
	}
	text, err := json.MarshalIndent(m, "", "    ")
	return file{name: "heeler.json", data: append(text, '\n')}, err
}
