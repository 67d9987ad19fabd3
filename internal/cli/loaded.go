package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
)

// loaded lists a client's hooks, servers and skills. Heeler's own share a line a place.
func (a *app) loaded(all []client.Loaded) {
	var rows [][]string
	shared := map[[2]string]int{}
	for _, item := range all {
		path, runs := item.Path, fmt.Sprintf("%.120s", strings.Join(strings.Fields(item.Runs), " "))
		if item.Origin == client.FromHeeler {
			if runs = ""; item.Kind == "skill" {
				path = filepath.Dir(filepath.Dir(path))
			}
			if i, known := shared[[2]string{item.Kind, path}]; known {
				rows[i][4] += ", " + item.Name
				continue
			}
			shared[[2]string{item.Kind, path}] = len(rows)
		}
		rows = append(rows, []string{"        ", item.Kind, item.Origin, path, strings.TrimSuffix(item.Name+": "+runs, ": ")})
	}
	if len(rows) > 0 {
		a.printf("        Hooks, MCP servers and skills:\n")
		a.table(rows)
	}
}

// unlisted returns the sources that loaded has not shown.
func unlisted(sources []client.Source, shown []client.Loaded) []client.Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s client.Source) bool {
		return slices.ContainsFunc(shown, func(item client.Loaded) bool {
			return item.Kind == s.Kind && item.Path == s.Path && (s.Name == "" || s.Name == item.Name)
		})
	})
}
