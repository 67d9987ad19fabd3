package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/fsys"
)

// answersDir has a folder for each conversation. In it "asked-CALL" lists the
// questions that a prompt has put, and "yes-QUESTION" marks one as answered.
const answersDir = "answers"

func (s Store) answer(conversation, kind, key string) string {
	return filepath.Join(s.dir, answersDir, digest(conversation), kind+"-"+digest(key))
}

// Asked notes which questions the user is shown for a call, in place of any
// that an earlier call of that name has left unanswered. With an error the user
// is merely asked again next time.
func (s Store) Asked(conversation, call string, questions []string) error {
	file := s.answer(conversation, "asked", call)
	if conversation == "" || len(questions) == 0 {
		if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	dir := filepath.Dir(file)
	if _, err := os.Stat(dir); err != nil && os.MkdirAll(dir, 0o700) == nil {
		pruneBeside(dir)
	}
	return fsys.WriteFile(file, []byte(strings.Join(questions, "\n")), 0o600)
}

// Ran notes that a call has run, which is a yes to what was asked about it.
func (s Store) Ran(conversation, call string) {
	file := s.answer(conversation, "asked", call)
	questions, err := fsys.Read(file, maxFileSize)
	if err != nil {
		return
	}
	for question := range strings.FieldsSeq(string(questions)) {
		_ = mark(s.answer(conversation, "yes", question)) // at worst it is asked again
	}
	_ = os.Remove(file)
}

// During returns what is in force for one conversation: the snapshot without
// the grants of others, and with what the user has said yes to in this one.
func (s Store) During(conversation string, snap Snapshot) Snapshot {
	var granted []string
	snap.Grants = slices.DeleteFunc(slices.Clone(snap.Grants), func(g Grant) bool {
		ours := g.Conversation == "" || g.Conversation == conversation
		if ours {
			granted = append(granted, g.Questions...)
		}
		return !ours || len(g.Questions) > 0
	})
	snap.Answered = func(question string) bool {
		_, err := os.Lstat(s.answer(conversation, "yes", question))
		return err == nil || slices.Contains(granted, question)
	}
	return snap
}
