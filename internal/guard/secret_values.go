package guard

import (
	"maps"
	"slices"

	"heeler/internal/guard/confine"
	"heeler/internal/secret"
)

// SecretFile is a file that the policy keeps from the agent, with its values.
type SecretFile struct {
	Path   string
	Values *secret.Redactor
}

// Files returns the files whose values AddSecret adds, each by itself.
func (s Suspects) Files(g *Guard) (files []SecretFile) {
	hides := g.Checkout().Hides
	hidden := map[string]bool{}
	for _, name := range s.names {
		kind, _ := hides(name)
		hidden[name] = kind == confine.Secret
	}
	for _, name := range slices.Sorted(maps.Keys(hidden)) {
		if !hidden[name] {
			continue
		}
		values := new(secret.Redactor)
		for _, other := range s.names {
			if !hidden[other] && secret.IsDotenv(other) {
				values.AddTemplate(other, s.contents[other])
			}
		}
		values.AddFile(name, s.contents[name])
		files = append(files, SecretFile{name, values})
	}
	return files
}
