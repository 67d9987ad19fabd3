package gemini

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// The files in the user's .gemini folder.
const (
	userSettingsFile = "settings.json"
	foldersFile      = "trustedFolders.json"
	agentsFile       = "acknowledgments/agents.json"
)

// The levels of trust in foldersFile.
const (
	trustFolder = "TRUST_FOLDER"
	trustParent = "TRUST_PARENT"
)

// foldersVariable moves foldersFile.
const foldersVariable = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"

func trust(t *client.Trust, p *client.Project, w *client.Workstation) error {
	if moved := w.Getenv(foldersVariable); moved != "" {
		t.Note("%s moves Gemini's list of trusted folders to %s. Start Gemini in %s and trust the folder there.", foldersVariable, moved, w.Root)
	} else {
		const why = "lets Gemini load this project's .gemini folder, with any other settings, hooks and MCP servers in it"
		t.Entries = append(t.Entries, client.Key(foldersFile, why, settings.String(trustFolder), w.Root))
	}
	for _, agent := range p.Content.Agents {
		why := "lets Gemini use the agent " + agent.Name + " as Heeler generates it"
		t.Entries = append(t.Entries, client.Key(agentsFile, why, settings.String(agentHash(p, agent)), w.Root, agent.Name))
	}
	if w.ProjectOnly {
		t.Note("Started in a subfolder, Gemini loads none of the project's settings, and without the user-level hook nothing guards it.")
	}
	return nil
}

func trustHooks(t *client.Trust, p *client.Project, _ *client.Workstation) {
	for _, entry := range ignoreLocalEnv(p) {
		entry.Path, entry.Why = userSettingsFile, "keeps Gemini from putting a project's .env into every command's environment"
		t.Entries = append(t.Entries, entry)
	}
	t.Note("Gemini runs hooks only in a folder that you have trusted in Gemini.")
}

func silenced(d *client.Checkup) string {
	probe := client.Checkup{Spec: d.Spec, P: d.P, W: d.W, User: d.User}
	trusted(&probe)
	if finding.Failed(probe.Findings) {
		return "it does not trust this folder, or cannot read your settings"
	}
	return cmp.Or(client.If(switchedOff(d.W.Config(d.W.Dir, settingsFile), "heeler-user"), "hooksConfig in "+settingsFile+" switches it off")...)
}

func trusted(d *client.Checkup) bool {
	if problem := unparsable(d.User); problem != "" {
		d.Add(finding.New(finding.Error, "user-config-unreadable", "Gemini refuses to start with this file, because %s", problem).At(d.User.Path, 0).Fixed("Mend the file."))
		return false
	}
	folders := client.ReadConfig(d.W.Disk, cmp.Or(d.W.Getenv(foldersVariable), filepath.Join(home.Path(d.W), foldersFile)))
	forced := d.W.Getenv("GEMINI_CLI_TRUST_WORKSPACE")
	switch {
	case forced == "false" || d.W.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		d.Add(finding.New(finding.Error, "hook-disabled", "the environment makes Gemini distrust every folder, so it runs no hook").
			Fixed("Unset GEMINI_CLI_TRUST_WORKSPACE and GEMINI_RESTRICTED_MODE."))
	case forced == "true" || d.User.Is(false, "security", "folderTrust", "enabled") && !systemSettings(d).Is(true, "security", "folderTrust", "enabled"):
		d.Add(finding.New(finding.Warning, "blanket-trust", "Gemini trusts every folder, and so runs the hooks of any repository that you open").
			Fixed("Leave security.folderTrust.enabled on and GEMINI_CLI_TRUST_WORKSPACE unset, and run `heeler trust`."))
	case folderTrusted(folders, d.W, d.W.Root) && !folderTrusted(folders, d.W, d.W.Dir):
		d.Add(finding.New(finding.Error, "start-directory", "this subfolder is marked as not trusted, so Gemini runs no hook when it starts here").
			At(folders.Path, 0).Fixed("Remove that entry, or start Gemini in %s.", d.W.Root))
	default:
		d.Trusted(folderTrusted(folders, d.W, d.W.Root), folders, "its settings and rules, and every hook")
	}
	acknowledged := home.Config(d.W, agentsFile)
	for _, agent := range d.P.Content.Agents {
		if acknowledged.Text(d.W.Root, agent.Name) != agentHash(d.P, agent) {
			d.Add(finding.New(finding.Warning, "agent-unacknowledged", "the agent %s is new or has changed, so Gemini does not offer it", agent.Name).
				At(acknowledged.Path, 0).Fixed(client.RunTrust))
		}
	}
	return true
}

// agentHash is Gemini's digest of an agent's file. It vouches for the generated
// text alone, with the line endings that this checkout has given it.
func agentHash(p *client.Project, agent content.Agent) string {
	text := []byte(agentText(agent))
	if onDisk, _ := p.Files.Read(agentsDir + "/" + agent.Name + ".md"); bytes.Equal(fsys.Normalize(onDisk), text) {
		text = onDisk
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// folderTrusted follows Gemini: of the entries at or above dir, the longest decides.
func folderTrusted(folders client.Config, w *client.Workstation, dir string) bool {
	fold := func(path string) string {
		path = strings.TrimSuffix(w.Disk.Resolve(path), string(filepath.Separator)) + string(filepath.Separator)
		if w.OS == "windows" || w.OS == "darwin" {
			return strings.ToLower(path)
		}
		return path
	}
	longest, trusted := -1, false
	for _, entry := range folders.Table() {
		level, covered := folders.Text(entry.Name), entry.Name
		if level == trustParent {
			covered = filepath.Dir(covered)
		}
		if len(entry.Name) > longest && strings.HasPrefix(fold(dir), fold(covered)) {
			longest, trusted = len(entry.Name), level == trustFolder || level == trustParent
		}
	}
	return trusted
}
