package state

import (
	"os"
	"path/filepath"

	"heeler/internal/fsys"
)

func (s Store) heldFile(conversation, agent string) string {
	return filepath.Join(s.conversationDir(conversation), "held-"+digest(agent))
}

// Hold notes why an agent's latest results must not go to its model.
func (s Store) Hold(conversation, agent, why string) error {
	return fsys.WriteFile(s.heldFile(conversation, agent), []byte(why), 0o600)
}

// Held returns that note, once, or "".
func (s Store) Held(conversation, agent string) string {
	why, _ := fsys.Read(s.heldFile(conversation, agent), maxFileSize) // mostly there is none
	if len(why) > 0 {
		_ = os.Remove(s.heldFile(conversation, agent)) // at worst the run stops again
	}
	return string(why)
}
