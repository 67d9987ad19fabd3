package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/testutil"
	"heeler/internal/version"
)

// standIn is a binary that says which platform it is for.
func standIn(_ string, p platform) ([]byte, error) {
	return []byte("#!/bin/sh\necho " + p.String() + ` "$@"` + "\n"), nil
}

// packed builds a release around binaries that cost no compiling, and returns its folder and notes.
func packed(t *testing.T, o options, binary func(string, platform) ([]byte, error)) (dir, notes string) {
	t.Helper()
	o.out = cmp.Or(o.out, t.TempDir())
	r, err := newRelease(testutil.Root(), o)
	if err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	r.compile = binary
	if err := r.build(io.Discard, &said); err != nil {
		t.Fatal(err)
	}
	return r.dir, said.String()
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func sum(t *testing.T, path ...string) string {
	t.Helper()
	return fmt.Sprintf("%x", sha256.Sum256(read(t, path...)))
}

// checksumsOf returns what checksums.txt should hold.
func checksumsOf(t *testing.T, dir string) (text string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != checksumsFile {
			text += sum(t, dir, entry.Name()) + "  " + entry.Name() + "\n"
		}
	}
	return text
}

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		testutil.Missing(t, name+" is not installed; see .ci/run")
	}
	return path
}

// packageJSON returns the first file of an npm tarball.
func packageJSON(t *testing.T, tarball string) (pkg npmPackage) {
	t.Helper()
	plain, err := gzip.NewReader(bytes.NewReader(read(t, tarball)))
	if err != nil {
		t.Fatal(err)
	}
	entries := tar.NewReader(plain)
	if header, err := entries.Next(); err != nil || header.Name != "package/package.json" {
		t.Fatalf("%s starts with %v: %v", tarball, header, err)
	}
	decoder := json.NewDecoder(entries)
	decoder.DisallowUnknownFields() // such as scripts
	if err := decoder.Decode(&pkg); err != nil {
		t.Fatal(err)
	}
	return pkg
}

func TestBadFlags(t *testing.T) {
	for o, want := range map[options]string{
		{only: "plan9/386"}:                                    "use one of linux/amd64",
		{formats: "archive,apk"}:                               `unknown format "apk"`,
		{formats: "deb", only: "darwin/arm64"}:                 "has no deb package",
		{formats: "npm", url: "https://example.com"}:           "add archive to -formats",
		{scope: "@Acme"}:                                       "no npm scope",
		{scope: "@a$(b)"}:                                      "no npm scope",
		{url: "example.com/heeler"}:                            "no web address",
		{url: "ftp://example.com"}:                             "no web address",
		{url: "https:///heeler"}:                               "no web address",
		{url: "https://example.com/a\nb"}:                      "no web address",
		{url: "https://me:secret@example.com"}:                 "holds a login",
		{url: "https://example.com/?secret"}:                   "leave out the ?",
		{url: "https://example.com/#{secret}"}:                 "leave out the ?",
		{url: "https://example.com/v" + version.Current}:       "leave out /v",
		{url: "https://example.com/v" + version.Current + "/"}: "leave out /v",
	} {
		o.formats = cmp.Or(o.formats, "archive")
		if _, err := newRelease(".", o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	out := t.TempDir()
	_, notes := packed(t, options{out: out, formats: "archive", only: "windows/arm64", url: "https://example.com"}, standIn)
	testutil.Holds(t, notes, "skipped the Homebrew formula, which is not for windows/arm64")
	dir, notes := packed(t, options{out: out, formats: "archive", only: "linux/arm64"}, standIn)
	testutil.Holds(t, notes, "skipped the Homebrew formula, which needs -url", "skipped the Scoop manifest", `"heeler.json" is not of this build`)
	name := "heeler_" + version.Current + "_linux_arm64.tar.gz"
	if got := string(read(t, dir, checksumsFile)); got != sum(t, dir, name)+"  "+name+"\n" {
		t.Errorf("the checksums are:\n%s", got)
	}
}

func TestNPMPackages(t *testing.T) {
	dir, _ := packed(t, options{formats: "npm", scope: "acme"}, standIn)
	top := packageJSON(t, filepath.Join(dir, "acme-heeler-"+version.Current+".tgz"))
	var got []string
	for _, name := range slices.Sorted(maps.Keys(top.Optional)) {
		pkg := packageJSON(t, filepath.Join(dir, "acme-"+strings.TrimPrefix(name, "@acme/")+"-"+top.Optional[name]+".tgz"))
		got = append(got, fmt.Sprint(pkg.Name, pkg.OS, pkg.CPU, pkg.Bin["heeler"]))
	}
	want := []string{
		"@acme/heeler-darwin-arm64[darwin] [arm64]", "@acme/heeler-darwin-x64[darwin] [x64]",
		"@acme/heeler-linux-arm64[linux] [arm64]", "@acme/heeler-linux-x64[linux] [x64]",
		"@acme/heeler-win32-arm64[win32] [arm64]bin/heeler.exe", "@acme/heeler-win32-x64[win32] [x64]bin/heeler.exe",
	}
	if top.Name != "@acme/heeler" || !slices.Equal(got, want) {
		t.Errorf("%s depends on %q", top.Name, got)
	}
}

// homebrew stands in for Homebrew: it prints what a formula says, and checks that what it installs exists.
const homebrew = `
class Formula
  def self.method_missing(name, *words) = name.start_with?("on_") ? (print name, " "; yield) : puts([name, *words].join(" "))
  def self.test = nil
  def method_missing(_) = Class.new {
    def install(*files) = files.flat_map { |f| f.is_a?(Hash) ? f.keys : f }.tap { |all| all.fetch(0) }.each { |f| File.stat(f) }
  }.new
end
load ARGV[0]
Heeler.new.install
`

func TestManifestsNameTheArchives(t *testing.T) {
	dir, notes := packed(t, options{formats: "archive,npm", url: `https://"example".com/a"b\c/$d'/%23{e}//`}, standIn)
	if got := string(read(t, dir, checksumsFile)); notes != "" || got != checksumsOf(t, dir) || strings.Count(got, "\n") != 15 {
		t.Errorf("%s%s", notes, got)
	}
	at := func(ending string) (url, hash string) {
		name := "heeler_" + version.Current + "_" + ending
		return `https://"example".com/a%22b%5Cc/$d%27/%23%7Be%7D/v` + version.Current + "/" + name, sum(t, dir, name)
	}

	var m scoop
	if err := json.Unmarshal(read(t, dir, "heeler.json"), &m); err != nil || m.Bin != "heeler.exe" || len(m.Architecture) != 2 {
		t.Errorf("%+v: %v", m, err)
	}
	for key, ending := range map[string]string{"64bit": "windows_amd64.zip", "arm64": "windows_arm64.zip"} {
		if url, hash := at(ending); m.Architecture[key] != (download{URL: url, Hash: hash}) {
			t.Errorf("%s is %s with %s", key, m.Architecture[key].URL, m.Architecture[key].Hash)
		}
	}

	cmd := exec.Command("sh", "-ec", `tar -xzf "$1"; ruby -c "$2"; ruby -e "$3" "$2"`, "sh",
		filepath.Join(dir, platforms[0].archiveName()), filepath.Join(dir, "heeler.rb"), homebrew)
	program(t, "ruby")
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var want string
	for _, block := range [][2]string{{"on_macos on_intel", "darwin_amd64"}, {"on_arm", "darwin_arm64"}, {"on_linux on_intel", "linux_amd64"}, {"on_arm", "linux_arm64"}} {
		url, hash := at(block[1] + ".tar.gz")
		want += fmt.Sprintf("%s url %s\nsha256 %s\n", block[0], url, hash)
	}
	testutil.Holds(t, string(out), want)
}
