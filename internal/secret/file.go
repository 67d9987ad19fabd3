package secret

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"heeler/internal/fsys"
)

// Format is the syntax of a secret file.
type Format string

// The formats that are read.
const (
	Dotenv Format = "dotenv"
	// INI is also .npmrc, .pypirc, AWS credentials, properties and .tfvars.
	INI   Format = "ini"
	JSON  Format = "json"
	YAML  Format = "yaml"
	TOML  Format = "toml"
	Netrc Format = "netrc"
	PEM   Format = "pem"
	// Lines is any other text: each line is a value without a key.
	Lines Format = "lines"
	// Binary is one value without a key.
	Binary Format = "binary"
)

// File is what a secret file holds.
type File struct {
	Format Format
	// Entries are in the order of the text. Whatever lies between them is keys,
	// punctuation and space.
	Entries []Entry
}

// Entry is one value of a secret file.
type Entry struct {
	// Key is the innermost name of the value, if it has one, and Section is the
	// table, object or machine that holds it.
	Key, Section string
	// Value is the value without its quotes and escapes.
	Value string
	// From and To are the offsets of the value as it is written, quotes included.
	From, To int
	// Comment marks the text of a comment, where old keys are often kept.
	Comment bool
	// Harmless marks a value that is plainly no secret: nothing, a boolean, a mode
	// such as "development", a number whose key names no secret, a URL or a login
	// for a service on loopback, a certificate.
	Harmless bool
}

// Parse reads a secret file by its name and content. It never fails: what it
// does not understand is a value without a key.
func Parse(name, text string) File {
	// Spaces take the place of a byte order mark, so that the offsets hold.
	if rest, marked := strings.CutPrefix(text, fsys.BOM); marked {
		text = "   " + rest
	}
	f := File{Format: formatOf(strings.ToLower(path.Base(name)), text)}
	ok := true
	switch f.Format {
	case Binary:
		f.Entries = []Entry{{Value: text, To: len(text)}}
	case Dotenv, INI:
		f.Entries = assignments(text, f.Format)
	case JSON:
		f.Entries, ok = jsonEntries(text)
	case YAML:
		f.Entries, ok = yamlEntries(text)
	case TOML:
		f.Entries, ok = tomlEntries(text)
	case Netrc:
		f.Entries = netrcEntries(text)
	case PEM:
		f.Entries = pemEntries(text)
	}
	if !ok || f.Format == Lines {
		f = File{Format: Lines, Entries: lineEntries(text, 0, len(text))}
	}
	markHarmless(f.Entries)
	if path.Base(name) == ".pgpass" {
		for i, e := range f.Entries {
			host, _, _ := strings.Cut(e.Value, ":")
			f.Entries[i].Harmless = loopback(host)
		}
	}
	return f
}

// IsDotenv reports whether a file's name says that it sets variables.
func IsDotenv(name string) bool {
	name = strings.ToLower(path.Base(name))
	return strings.HasPrefix(name, ".env") || strings.HasPrefix(name, ".dev.vars") || strings.HasSuffix(name, ".env")
}

func formatOf(name, text string) Format {
	start, extension := strings.TrimSpace(first(text, 4096)), path.Ext(name)
	switch {
	case strings.Contains(text, "\x00") || !utf8.ValidString(text) && !IsDotenv(name):
		return Binary
	case oneOf(extension, ".json .tfstate") || strings.HasPrefix(start, "{"):
		return JSON
	case oneOf(extension, ".yaml .yml") || strings.Contains(name, "kubeconfig") || strings.HasPrefix(start, "apiVersion:") || strings.HasPrefix(start, "---\n"):
		return YAML
	case extension == ".toml":
		return TOML
	case IsDotenv(name):
		return Dotenv
	case oneOf(name, ".netrc _netrc"):
		return Netrc
	case oneOf(extension, ".npmrc .pypirc .ini .cnf .cfg .conf .properties .tfvars") || strings.HasPrefix(start, "[") && strings.Contains(start, "="):
		return INI
	case strings.Contains(text, "-----BEGIN "):
		return PEM
	}
	// In a file of no known kind, "abc=def" may as well be one password.
	if key, _, assigns := strings.Cut(start, "="); assigns && validKey(key) && (key == strings.ToUpper(key) && strings.Contains(key, "_") || oneOf(key, "password token secret")) {
		return Dotenv
	}
	return Lines
}

// LooksSecret reports whether the value looks like a real credential, and not
// like a setting or a placeholder.
func (e Entry) LooksSecret() bool {
	switch {
	case e.Harmless:
		return false
	case len(Search(e.Value)) > 0 || strings.Contains(e.Value, "\x00") || !utf8.ValidString(e.Value):
		return true
	case e.Key == "":
		return !e.Comment && Random(e.Value) && !placeholder(e.Value)
	}
	// A long key may hold a word such as "your" by chance.
	return Named(e.Key) && len(e.Value) >= 6 && (len(e.Value) > maxName && !reference(e.Value) || !placeholder(e.Value))
}

// Placeholder reports whether the value only stands for a credential.
func (e Entry) Placeholder() bool { return placeholder(e.Value) }

// IsKeyFile reports whether JSON or YAML is a cloud or OAuth key, or a kubeconfig
// with a login in it.
func IsKeyFile(name, text string) bool {
	if !holdsAny(text, `"private_key" "client_secret" "refresh_token" "clientSecret" "SecretAccessKey"`) && !strings.Contains(text, "kind: Config\n") {
		return false
	}
	return slices.ContainsFunc(Parse(name, text).Entries, func(e Entry) bool {
		return oneOf(e.Key, "private_key client_secret refresh_token clientSecret SecretAccessKey client-key-data token password") && e.LooksSecret()
	})
}

// LooksSecret reports whether any of the file's values does.
func (f File) LooksSecret() bool { return slices.ContainsFunc(f.Entries, Entry.LooksSecret) }

// lineEntries makes a value of each line of a stretch of the text.
func lineEntries(text string, from, to int) (entries []Entry) {
	for from < to {
		end := min(lineEnd(text, from), to)
		if e := stretch(text, from, end); e.Value != "" {
			entries = append(entries, e)
		}
		from = end + 1
	}
	return entries
}

// stretch returns a part of the text as a value, without the space around it.
func stretch(text string, from, to int) Entry {
	from = skipSpace(text[:to], from, " \t\r\n")
	value := strings.TrimRight(text[from:to], " \t\r\n")
	return Entry{Value: value, From: from, To: from + len(value)}
}

// comment returns the text after a comment's sign, and its key if it has one.
func comment(text string, from, to int) Entry {
	e := stretch(text, skipSpace(text[:to], from, " \t#;/"), to)
	if key, _, assigns := strings.Cut(e.Value, "="); assigns && validKey(key) && key == strings.ToUpper(key) {
		e = stretch(text, e.From+len(key)+1, e.To)
		e.Key, e.Value = key, strings.Trim(e.Value, `"'`)
	}
	e.Comment = true
	return e
}

func lineEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

func skipSpace(text string, at int, space string) int {
	return len(text) - len(strings.TrimLeft(text[at:], space))
}
