package main

import (
	"crypto/sha1"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
	"heeler/internal/version"
)

var host = platform{runtime.GOOS, runtime.GOARCH}

// user has a repository and a home outside the checkout, and no Heeler yet.
type user struct {
	*testutil.Repo
	t *testing.T
}

func newUser(t *testing.T) user {
	t.Helper()
	if testing.Short() {
		t.Skip("this runs package managers")
	}
	u := user{testutil.NewRepo(t, ".gitignore", ".env\nnode_modules\n", ".env", "A=decoy\n", "package.json", `{"name": "shop", "version": "1.0.0"}`), t}
	if err := isolate.WriteProgram(filepath.Join(u.Home, "stubs", "node"), "#!/bin/sh\n: >~/node-started\nexit 1\n"); err != nil {
		t.Fatal(err)
	}
	// The shims that pnpm writes need one more tool.
	if err := os.Symlink(program(t, "dirname"), filepath.Join(u.Home, "stubs", "dirname")); err != nil {
		t.Fatal(err)
	}
	return u
}

// try runs a script with ~/bin, plain tools and a node that only records its start.
func (u user) try(script string, env ...string) (string, int) {
	u.t.Helper()
	cmd := u.Command("/bin/sh", "-ec", script)
	cmd.Env = append(append(cmd.Env, "PATH="+u.Home+"/stubs:"+u.Home+"/bin:"+testutil.Tools()), env...)
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		u.t.Fatal(err)
	}
	if os.Remove(filepath.Join(u.Home, "node-started")) == nil {
		u.t.Errorf("Node was started by: %s", script)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (u user) run(script string, env ...string) string {
	u.t.Helper()
	out, code := u.try(script, env...)
	if code != 0 {
		u.t.Fatalf("%s: exit %d\n%s", script, code, out)
	}
	return out
}

// install runs a script with the system's programs, Node.js among them.
func (u user) install(script string, env ...string) string {
	u.t.Helper()
	path := []string{u.Home + "/bin", filepath.Join(testutil.Root(), ".cache/managers/node_modules/.bin"), filepath.Dir(program(u.t, "npm")), "/usr/bin:/bin:/usr/sbin:/sbin"}
	return u.run(script, append(env, "PATH="+strings.Join(path, ":"), "npm_config_prefix="+u.Home, "PNPM_HOME="+u.Home+"/bin",
		"npm_config_audit=false", "npm_config_update_notifier=false", "YARN_DISABLE_SELF_UPDATE_CHECK=true")...)
}

// hook shows a shell command to the line that init wrote for Codex.
func (u user) hook(command string) (string, int) {
	u.t.Helper()
	var file struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(u.Read(".codex/hooks.json")), &file); err != nil {
		u.t.Fatal(err)
	}
	return u.try(`printf '{"tool_name": "Bash", "tool_input": {"command": "%s"}}' "$COMMAND" | sh -c "$HOOK"`,
		"COMMAND="+command, "HOOK="+file.Hooks["PreToolUse"][0].Hooks[0].Command)
}

// isGuarded checks that hooks reach Heeler, and that it keeps agents from the file by which they do.
func (u user) isGuarded(entry string) {
	u.t.Helper()
	for command, want := range map[string]string{"cat .env": "denied by secret-files", "echo exit > " + entry: "denied by own-files", "ls": ""} {
		if out, code := u.hook(command); code != 0 || !strings.Contains(out, want) || want == "" && out != "" {
			u.t.Errorf("%s: exit %d\n%s", command, code, out)
		}
	}
}

// governs does what a new user does, with a heeler in ~/bin.
func (u user) governs() {
	u.t.Helper()
	testutil.Holds(u.t, u.run("heeler init --yes --client codex; git add .; heeler check; heeler trust --yes; heeler doctor"), "hooks run "+u.Home+"/bin/heeler")
	u.isGuarded("~/bin/heeler")
}

func TestARelease(t *testing.T) {
	builder := newUser(t)
	// The second build is later, of a copy elsewhere, by someone with other settings.
	script := exec.Command("sh", "-ec", `
go build -o "$WORK/release" ./tools/release
"$WORK/release" -out "$WORK/first" -only $HOST -url https://example.com/heeler
mkdir "$WORK/a copy" "$WORK/tmp [1]"
umask 077
cp -R go.mod go.sum *.md cmd internal tools docs schema integrations "$WORK/a copy"
cd "$WORK/a copy"
touch docs/.DS_Store
sed -i 's/$/\r/' README.md
sleep 1
TZ=Asia/Tokyo TMPDIR="$WORK/tmp [1]" SOURCE_DATE_EPOCH=1 GOAMD64=v2 GOFLAGS="$GOFLAGS -tags=theirs" ../release -only $HOST -url https://example.com/heeler`)
	script.Dir, script.Env = testutil.Root(), append(os.Environ(), "WORK="+builder.Home, "HOST="+host.String())
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	dist := filepath.Join(builder.Home, "first", "v"+version.Current)
	first, second := string(read(t, dist, checksumsFile)), checksumsOf(t, filepath.Join(builder.Home, "a copy", "dist", "v"+version.Current))
	if first != second || first != checksumsOf(t, dist) || strings.Count(first, "\n") != 6 {
		t.Errorf("the first build lists\n%sand the second holds\n%s", first, second)
	}

	const link = `; mkdir ~/bin; ln -s ~/root/usr/bin/heeler ~/bin; test -f ~/root/usr/share/man/man1/heeler-sync.1`
	const dpkg, rpm = `dpkg --root ~/root --log /dev/null --force-not-root `, `rpm --dbpath ~/rpm `
	for _, c := range []struct{ needs, install, remove string }{
		{"tar", `mkdir ~/bin; tar -xzf "$DIST"/*.tar.gz -C ~/bin heeler`, "rm ~/bin/heeler"},
		{"dpkg", `mkdir -p ~/root/var/lib/dpkg; ` + dpkg + `--install "$DIST"/*.deb` + link, dpkg + "--purge heeler; test ! -e ~/root/usr"},
		// rpm's own --root needs chroot.
		{"rpm", rpm + `--install --badreloc --relocate /usr="$HOME/root/usr" "$DIST"/*.rpm` + link, rpm + "--erase heeler; test ! -e ~/root/usr/share/doc/heeler"},
		{"npm", `npm install --global --offline "$DIST"/*.tgz`, "npm uninstall --global --offline heeler"},
	} {
		t.Run(c.needs, func(t *testing.T) {
			program(t, c.needs)
			u := newUser(t)
			u.install(c.install, "DIST="+dist)
			u.governs()
			u.install(c.remove)
			if out, code := u.hook("ls"); code != 2 || !strings.Contains(out, ".heeler/README.md") {
				t.Errorf("once it is removed: exit %d\n%s", code, out)
			}
		})
	}
}

// registry serves the npm tarballs of a folder, and returns the settings that choose it.
func registry(t *testing.T, dir string) []string {
	t.Helper()
	type published struct {
		npmPackage
		Dist map[string]string `json:"dist"`
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	mux.Handle("/-/", http.StripPrefix("/-/", http.FileServer(http.Dir(dir))))
	packages := map[string]published{}
	tarballs, _ := filepath.Glob(filepath.Join(dir, "*.tgz"))
	for _, tarball := range tarballs {
		pkg := packageJSON(t, tarball)
		packages["/"+pkg.Name] = published{pkg, map[string]string{
			"tarball": server.URL + "/-/" + filepath.Base(tarball), "shasum": fmt.Sprintf("%x", sha1.Sum(read(t, tarball))),
		}}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		pkg, known := packages[r.URL.Path]
		if !known {
			http.NotFound(w, r)
			return
		}
		_ = json.NewEncoder(w).Encode(struct {
			Name     string               `json:"name"`
			Tags     map[string]string    `json:"dist-tags"`
			Versions map[string]published `json:"versions"`
		}{pkg.Name, map[string]string{"latest": pkg.Version}, map[string]published{pkg.Version: pkg}})
	})
	return []string{"npm_config_registry=" + server.URL, "YARN_REGISTRY=" + server.URL}
}

func TestInstallingFromARegistry(t *testing.T) {
	newUser(t)
	dir, _ := packed(t, options{formats: "npm", scope: "@acme"}, func(source string, p platform) ([]byte, error) {
		if p == host {
			return os.ReadFile(testutil.Heeler(t))
		}
		return standIn(source, p)
	})
	env := registry(t, dir)
	if _, err := os.Stat(filepath.Join(testutil.Root(), ".cache", "managers")); err != nil {
		testutil.Missing(t, "pnpm and Yarn are not installed; run scripts/test")
	}

	for _, command := range []string{"npm install --global", "pnpm add --global", `yarn global add --prefix "$HOME"`} {
		t.Run(command, func(t *testing.T) {
			u := newUser(t)
			u.install(command+" @acme/heeler", env...)
			u.governs()
			// What must name the binary by its path names the native one.
			testutil.Holds(t, u.run("heeler export apparmor"), npmName("heeler").of(host).Name+"/bin/heeler")
		})
	}

	for command, runner := range map[string]string{"npm install -D": "npm exec --no --", "pnpm add -D": "pnpm exec", "yarn add -D": "yarn --silent"} {
		t.Run(command, func(t *testing.T) {
			u := newUser(t)
			testutil.Holds(t, u.install(command+" @acme/heeler; "+runner+" heeler init --yes --client codex", env...), "heeler self-install")
			if out, code := u.hook("ls"); code != 2 {
				t.Errorf("a hook ran the project's own heeler: exit %d\n%s", code, out)
			}
			u.install("node node_modules/@acme/heeler/bin/heeler self-install; rm -r node_modules", env...)
			u.isGuarded("~/.local/bin/heeler")
		})
	}

	t.Run("without the platform's package", func(t *testing.T) {
		u := newUser(t)
		u.install("npm install -D --os=darwin @acme/heeler; mkdir ~/bin; ln -s $PWD/node_modules/.bin/heeler ~/bin", env...)
		u.Write(".heeler/policy.toml", "version = 2\nclients = [\"codex\"]\non_missing = \"warn\"\n")
		u.Must("sync")
		out, code := u.hook("ls")
		if testutil.Holds(t, out, "@acme/heeler-linux-x64 or -arm64, is missing", "this call is blocked"); code != 2 {
			t.Errorf("exit %d", code)
		}
		testutil.Holds(t, u.install("node ~/bin/heeler version || echo $?"), "is missing or broken", "127")
	})

	t.Run("with every platform's", func(t *testing.T) {
		u := newUser(t)
		u.install(`npm install --force --offline "$DIST"/*.tgz`, "DIST="+dir)
		testutil.Holds(t, u.run("node_modules/@acme/heeler/bin/heeler version"), version.Current)
		u.run("rm -r node_modules/@acme/heeler-win32-arm64")
		if out := u.run(`OS=Windows_NT node_modules/@acme/heeler/bin/heeler 'a  b' '' '*'`); out != "windows/amd64 a  b  *\n" {
			t.Errorf("under Git Bash: %q", out)
		}
	})
}
