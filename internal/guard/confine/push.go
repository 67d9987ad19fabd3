package confine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/git"
)

// StoppedPush is the transport that a script's push is sent to. Git has none of
// that name, and the name is all that its error says.
const StoppedPush = "heeler-stops-a-push-from-a-script"

// Setting is one of git's.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// readGit takes from git's configuration what a confined call depends on.
func (p *Plan) readGit(repo *git.Checkout) {
	if p.Hooks, p.Remotes, p.Signs = "", nil, false; repo == nil {
		return
	}
	config := repo.Config()
	common, _ := git.Dirs(repo.Top)
	p.Hooks, p.Signs = filepath.Join(common, "hooks"), config.Bool("commit.gpgsign") || config.Bool("tag.gpgsign")
	for _, key := range slices.Sorted(maps.Keys(config)) {
		remote, isURL := strings.CutSuffix(key, ".url")
		if !isURL || !strings.HasPrefix(key, "remote.") {
			continue
		}
		// An empty prefix would also stop a test that pushes to a scratch repository.
		for _, url := range config[key] {
			p.Remotes = append(p.Remotes, Setting{"url." + StoppedPush + "::.pushInsteadOf", withoutLogin(url)})
		}
		// Git rewrites a pushurl only by insteadOf, which must leave fetching alone.
		for _, url := range config[remote+".pushurl"] {
			if url = withoutLogin(url); !strings.HasPrefix(config.Get(key), url) {
				p.Remotes = append(p.Remotes, Setting{"url." + StoppedPush + "::.insteadOf", url})
			}
		}
	}
}

// withoutLogin cuts a web address short of the token that it may hold.
func withoutLogin(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	if login, _, found := strings.Cut(host, "@"); found && strings.HasPrefix(scheme, "http") {
		return scheme + "://" + login[:min(len(login), 3)]
	}
	return url
}

// gitVariables returns the variables that add settings to those that this
// process already hands to git.
func gitVariables(settings []Setting) []string {
	if len(settings) == 0 {
		return nil
	}
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	for _, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, s.Value))
		n++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(n))
}
