package gemini

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"heeler/internal/client"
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

// UserDir implements client.Mover. The variable stands for the home folder
// itself, not for .gemini in it.
func (Pack) UserDir() (variable, usual string) { return "GEMINI_CLI_HOME", "." }

func home(w *client.Workstation) string { return filepath.Join(w.UserDir(Pack{}), ".gemini") }

func userFile(w *client.Workstation, name string) client.Config {
	return client.ReadConfig(w.Disk, filepath.Join(home(w), filepath.FromSlash(name)))
}

// Trust implements client.Pack.
func (Pack) Trust(p *client.Project, w *client.Workstation) (client.Trust, error) {
	t := client.Trust{Dir: home(w)}
	if moved := w.Getenv(foldersVariable); moved != "" {
		t.Notes = append(t.Notes, fmt.Sprintf("%s moves Gemini's list of trusted folders to %s. Start Gemini in %s and trust the folder there.", foldersVariable, moved, w.Root))
	} else {
		t.Entries = append(t.Entries, settings.Entry{
			Path: foldersFile, Kind: settings.Key, Key: []string{w.Root}, Value: settings.String(trustFolder),
			Why: "lets Gemini load this project's .gemini folder, with any other settings, hooks and MCP servers in it",
		})
	}
	for _, agent := range p.Content.Agents {
		t.Entries = append(t.Entries, settings.Entry{
			Path: agentsFile, Kind: settings.Key, Key: []string{w.Root, agent.Name}, Value: settings.String(agentHash(p, agentEntry(agent))),
			Why: "lets Gemini use the agent " + agent.Name + " as Heeler generates it",
		})
	}
	if w.ProjectOnly {
		t.Notes = append(t.Notes, "Started in a subfolder, Gemini loads none of the project's settings, and without the user-level hook nothing guards it.")
		return t, nil
	}
	for _, h := range toolHooks(p, true) {
		entry := h.entry(userSettingsFile)
		entry.Why = "stands in for the project's hook on a start in a subfolder; it is silent outside governed projects"
		t.Entries = append(t.Entries, entry)
	}
	return t, nil
}

// agentHash is Gemini's digest of an agent's file. It vouches for the generated
// text alone, with the line endings that this checkout has given it.
func agentHash(p *client.Project, agent settings.Entry) string {
	text := []byte(agent.Text)
	if onDisk, _ := p.Files.Read(agent.Path); bytes.Equal(fsys.Normalize(onDisk), text) {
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
