package install

import (
	"os"
	"strings"
	"testing"

	"heeler/internal/settings"
)

func twoSkills() Want {
	return forced(wanting(fileEntry("a/s.md", "ours"), fileEntry("b/s.md", "ours")))
}

func (r repo) linkFolder() {
	r.must(os.RemoveAll(r.abs("b")))
	r.link("b", "a")
}

func TestDisplacedFilesOutliveALink(t *testing.T) {
	files := tree{"a/": "", "b/": "", "a/s.md": "one", "b/s.md": "two"}
	t.Run("that goes again", func(t *testing.T) {
		r := newRepo(t, files)
		r.sync(twoSkills())
		r.linkFolder()
		r.sync(twoSkills())
		r.must(os.Remove(r.abs("b")))
		r.put("b/", "")
		r.sync(twoSkills())
		r.sync(Want{})
		r.expect(files)
	})
	t.Run("that stays", func(t *testing.T) {
		r := newRepo(t, files)
		r.sync(twoSkills())
		r.linkFolder()
		r.put("a/s.md.displaced", "taken")
		r.sync(twoSkills())
		if notes := strings.Join(r.sync(Want{}).Notes, ""); !strings.Contains(notes, "b/s.md") || !strings.Contains(notes, "a/s.md.displaced-2") {
			t.Errorf("notes: %s", notes)
		}
		r.expect(tree{"a/": "", "b": "a", "a/s.md": "one", "a/s.md.displaced": "taken", "a/s.md.displaced-2": "two"})
	})
	t.Run("that was there first", func(t *testing.T) {
		r := newRepo(t, tree{"a/s.md": "one"})
		r.linkFolder()
		r.sync(twoSkills())
		r.must(os.Remove(r.abs("b")))
		r.sync(twoSkills())
		r.sync(Want{})
		r.expect(tree{"a/": "", "a/s.md": "one"})
	})
}

func TestWhatCannotReturnGetsAFileOfItsOwn(t *testing.T) {
	file, unset := forced(wanting(fileEntry("d/f", "ours"))), forced(wanting(unsetEntry("c.toml", "k")))
	for name, c := range map[string]struct {
		want    Want
		then    func(r repo)
		in, has string
	}{
		"a folder in its place": {file, func(r repo) { r.must(os.Remove(r.abs("d/f"))); r.put("d/f/x", "") }, "d/f.displaced", "mine"},
		"a link that leads out": {file, func(r repo) { r.must(os.RemoveAll(r.abs("d"))); r.link("d", t.TempDir()) }, "f.displaced", "mine"},
		"the key is set again":  {unset, func(r repo) { r.put("c.toml", "k = 2\n") }, "c.toml.displaced", "k = 1 # why\n"},
		"and displaced again":   {unset, func(r repo) { r.put("c.toml", "k = 2\n"); r.sync(unset) }, "c.toml.displaced", "k = 1 # why\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, tree{"d/f": "mine", "c.toml": "k = 1 # why\n"})
			r.sync(c.want)
			c.then(r)
			r.sync(Want{})
			r.expectFile(c.in, c.has)
		})
	}
}

func TestAFormattersWorkIsNoEdit(t *testing.T) {
	says := func(word string) Want {
		text := "<!-- " + Header + " -->\nDenied:\n* " + word + "\n"
		want := wanting(blockEntry("A.md", text), settings.Entry{Path: "f.md", Kind: settings.File, Text: text})
		want.Meanings = true
		return want
	}
	r := newRepo(t, nil)
	format := func() { r.edit("A.md", ":\n* ", ":\n\n- "); r.edit("f.md", ":\n* ", ":\n\n- ") }
	r.sync(says("pushing"))
	format()
	if plan := r.plan(says("pushing")); len(plan.Changes) > 0 {
		t.Errorf("sync would undo it:\n%s", plan.Diff())
	}
	r.expectStates(r.sync(says("publishing")), Stale, Stale)
	format()
	r.edit("f.md", "Denied", "Allowed")
	r.expectStates(r.plan(says("publishing")), Current, Edited)
	r.edit("f.md", "Allowed", "Denied")
	r.sync(Want{})
	r.expect(tree{})
}

func conflict(ours, theirs string) string {
	return "<<<<<<< HEAD\n" + ours + "||||||| base\n=======\n" + theirs + ">>>>>>> other\n"
}

func TestOnlyConflictsInHeelersEntriesAreSettled(t *testing.T) {
	item := func(v string) settings.Entry { return itemEntry("c.json", "deny", v, settings.String(v)) }
	for theirs, settled := range map[string]bool{
		`"b"`: true, `"a", "b"`: true, `"b", "their own"`: false, `"b" /* their note */`: false,
	} {
		r := newRepo(t, tree{"c.json": "{\"deny\": [\n\"mine\"\n]}"})
		r.sync(wanting(item("a")))
		r.put("c.json", "{\"deny\": [\n\"mine\",\n"+conflict("\"a\"\n", theirs+"\n")+"]}")
		if _, err := r.Plan(forced(wanting(item("a"), item("b")))); (err == nil) != settled {
			t.Errorf("%s: %v", theirs, err)
		} else if settled {
			r.sync(wanting(item("a"), item("b")))
			r.sync(Want{})
			r.expectFile("c.json", "{\"deny\": [\n\"mine\"\n]}")
		}
	}

	const own = "Title\n=======\n"
	r := newRepo(t, tree{"A.md": own})
	r.sync(wanting(blockEntry("A.md", "one")))
	r.edit("A.md", "one\n", conflict("one\n", "two\n"))
	r.sync(wanting(blockEntry("A.md", "both")))
	r.edit("A.md", "Title\n", conflict("Ours\n", "Theirs\n"))
	r.sync(Want{})
	r.expectFile("A.md", conflict("Ours\n", "Theirs\n")+"=======\n")
}
