package secret

import "strings"

// markHarmless judges each value, with an eye on its neighbours: DB_PASSWORD is
// harmless beside DB_HOST=localhost.
func markHarmless(entries []Entry) {
	local := map[service]bool{}
	for _, e := range entries {
		if s, role := serviceOf(e); !e.Comment && oneOf(role, "host hostname") {
			before, seen := local[s]
			local[s] = (before || !seen) && loopback(parseAddress(e.Value).host)
		}
	}
	for i, e := range entries {
		s, role := serviceOf(e)
		login := !e.Comment && local[s] && oneOf(role, "user username login password pass pwd name db database dbname schema") && len(tokens(e.Value, false)) == 0
		entries[i].Harmless = e.Harmless || login || Harmless(e.Key, e.Value)
	}
}

// service is what the keys for one server have in common.
type service struct{ section, prefix string }

// serviceOf splits a key such as DB_HOST or PGHOST into its service and its last word.
func serviceOf(e Entry) (s service, role string) {
	words := nameWords(e.Key)
	if len(words) == 1 && strings.HasPrefix(words[0], "pg") {
		words = []string{"pg", words[0][2:]}
	}
	// A bare HOST in a dotenv file is where the application itself listens.
	if len(words) == 0 || len(words) == 1 && e.Section == "" {
		return service{}, ""
	}
	return service{e.Section, strings.Join(words[:len(words)-1], "_")}, words[len(words)-1]
}

// Harmless reports whether a value is plainly no secret, by itself and its key.
func Harmless(key, value string) bool {
	lower := strings.ToLower(value)
	scheme, rest, isURL := strings.Cut(lower, "://")
	switch {
	case value == "":
		return true
	case key == "" || len(value) > maxValue:
		return false
	case oneOf(lower, "true false yes no on off"):
		return true
	case isURL && run(scheme, "+:") == len(scheme) && !strings.ContainsAny(rest, " ,\n"):
		a := parseAddress(rest)
		return (loopback(a.host) || a.host == "" && oneOf(scheme, "sqlite sqlite3 file unix")) && len(Search(value)) == 0
	case Named(key):
		return false
	}
	host := parseAddress(lower)
	return oneOf(lower, modes) || isNumber(lower) || loopback(host.host) && strings.TrimSuffix(host.host+":"+host.port, ":") == lower ||
		strings.HasPrefix(lower, "file:.") && run(lower[len("file:"):], "./_-") == len(lower)-len("file:")
}

const modes = "development develop dev production prod staging stage test testing local preview sandbox live ci " +
	"trace debug info notice warn warning error fatal silent verbose quiet enabled disabled enable disable none null auto default always never strict lax " +
	"require prefer json text pretty console stdout stderr file memory sync stack log array database smtp http https tcp utc utf8 utf-8 utf8mb4 en en_us en-us " +
	"postgres postgresql pgsql mysql mariadb sqlite redis mongodb v1 config service_account authorized_user bearer"

// isNumber also takes a size or a duration, such as 10mb or 30s.
func isNumber(value string) bool {
	unit := strings.TrimLeft(strings.TrimPrefix(value, "-"), digits+".")
	return len(unit) < len(value) && len(value) <= 20 && (unit == "" || oneOf(unit, "ms s m h d k kb mb gb %"))
}

// ShowsMoreThanSettings reports whether a line that a search of the file's text
// finds holds a part of a value that is not harmless.
func (f File) ShowsMoreThanSettings(text string, found func(line string) bool) bool {
	entries, from := f.Entries, 0
	for line := range strings.Lines(text) {
		for len(entries) > 0 && (entries[0].Harmless || entries[0].To <= from) {
			entries = entries[1:]
		}
		if from += len(line); len(entries) > 0 && entries[0].From < from && found(strings.TrimRight(line, "\r\n")) {
			return true
		}
	}
	return false
}
