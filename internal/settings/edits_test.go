package settings_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"heeler/internal/settings"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/tomldoc"
)

// dice makes files, keys and values of so few names that they often meet.
type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) key() (key []string) {
	for range 1 + d.IntN(3) {
		key = append(key, pick(d, "a", "b", "c"))
	}
	return key
}

func (d dice) value() settings.Value {
	inner := settings.Table{{Name: "b", Value: settings.Int(2)}}
	return pick[settings.Value](d, settings.Int(1), settings.String("x"), settings.Strings("y"), settings.Table{}, inner,
		settings.Table{{Name: "a", Value: inner}, {Name: "c", Value: settings.List{inner, inner}}})
}

func (d dice) toml() string {
	var lines []string
	for range d.IntN(9) {
		lines = append(lines, pick(d, "[K]", "[K] # h", "[[K]]", "K = 1", "  K = 'x' # c", "K = {K = 1, K = 2}", "K = { }", "K = [\n1,\n]", "", "", "# why", "#: d"))
	}
	text := strings.Join(lines, pick(d, "\n", "\r\n"))
	for strings.Contains(text, "K") {
		text = strings.Replace(text, "K", tomldoc.Dotted(d.key()), 1)
	}
	return text
}

func (d dice) json(depth int) string {
	var members []string
	for i := range pick(d, 0, 1, 3, 3, 20>>depth) {
		value := pick(d, "1", `"x"`, "[1, 2 /* i */,\n 3]")
		if depth < 2 && d.IntN(3) == 0 {
			value = d.json(depth + 1)
		}
		members = append(members, fmt.Sprintf("%s%q: %s", pick(d, "", " ", "\n  ", " // c\n  "), pick(d, "a", "b", "c", fmt.Sprint("n", i)), value))
	}
	return "{" + strings.Join(members, ",") + pick(d, "", "\n") + "}"
}

// edit returns a change that suits whatever the file holds, and says what it saw there.
func (d dice) edit() func(settings.Document) string {
	key, v, old, comment, kind, name := d.key(), d.value(), pick(d, "", "why"), pick(d, "", "why", "a\nb"), d.IntN(8), pick(d, "p", "q")
	return func(doc settings.Document) string {
		was, there := doc.Get(key)
		raw, _ := doc.Raw(key)
		saw := fmt.Sprint(kind, key, v, was, raw, doc.Obstacle(key), doc.HasComment(key, old))
		toml, _ := doc.(interface{ Rename([]string, string) bool })
		items, _ := was.(settings.List)
		switch {
		case kind == 0:
			doc.Prune(func(key []string) bool { return len(key) == 0 })
		case !there && doc.Obstacle(key) == nil:
			doc.Add(key, v, comment)
		case !there:
		case kind == 1 && toml != nil:
			toml.Rename(key, name)
		case kind == 1 && len(items) > 0:
			for i := len(items) - 1; i >= 0; i -= 2 {
				doc.(interface{ RemoveItem([]string, int) }).RemoveItem(key, i)
			}
			doc.Raw(key)
		case kind == 2:
			saw += fmt.Sprint(doc.Paste(key, doc.Cut(key)))
		case kind < 5:
			doc.Replace(key, v, old, comment)
		default:
			doc.Remove(key, old)
		}
		return saw
	}
}

func TestManyEditsEqualOneAtATime(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(2, 2))}
	for range 500 {
		// How a file is indented and ends its lines is read from its start, once.
		for name, text := range map[string]string{"c.toml": "#:schema" + pick(d, "\n", "\r\n") + d.toml() + "\n", "c.json": "{\n  \"z\": 0,\n  \"a\": " + d.json(0) + "\n}\n"} {
			var notes, singleNotes splice.Notes
			doc, err := settings.Parse(name, []byte(text), &notes)
			if err != nil {
				continue
			}
			want := []byte(text)
			for range 12 {
				single, err := settings.Parse(name, want, &singleNotes)
				if err != nil {
					t.Fatalf("%v, after edits of:\n%s\nin:\n%s", err, text, want)
				}
				edit := d.edit()
				if got, saw := edit(doc), edit(single); got != saw {
					t.Fatalf("saw %s, not %s, in:\n%s", got, saw, want)
				}
				want, _ = single.Bytes()
			}
			if got, err := doc.Bytes(); err != nil || string(got) != string(want) || fmt.Sprint(notes) != fmt.Sprint(singleNotes) {
				t.Fatalf("%v; from:\n%s\ngot %v:\n%s\nwant %v:\n%s", err, text, notes, got, singleNotes, want)
			}
		}
	}
}
