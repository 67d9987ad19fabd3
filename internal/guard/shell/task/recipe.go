package task

import (
	"strings"
)

// Folder is where a file of recipes lies.
type Folder struct {
	Text   func(name string) (string, bool)
	Exists func(name string) bool
	// Spend is told of each piece of work, and reports whether to go on.
	Spend func(bytes int) bool
}

// recipe is what a target needs first, and then runs.
type recipe struct {
	needs, lines []string
	// parameters are those of a just recipe, with their defaults after "=".
	parameters []string
	done       bool
}

// book holds the recipes and the variables of a file.
type book struct {
	Folder
	recipes map[string]*recipe
	vars    map[string]string
	first   string
}

func newBook(folder Folder) book {
	return book{Folder: folder, recipes: map[string]*recipe{}, vars: map[string]string{}}
}

func (b *book) recipe(target string) *recipe {
	if b.recipes[target] == nil {
		b.recipes[target] = &recipe{}
	}
	if b.first == "" && !strings.HasPrefix(target, ".") && !strings.Contains(target, "%") {
		b.first = target
	}
	return b.recipes[target]
}

// visit calls f for a target's recipe, after those that it needs, once for each.
func (b *book) visit(target string, f func(target string, r *recipe)) {
	r := b.recipes[target]
	if r == nil || r.done || !b.Spend(0) {
		return
	}
	r.done = true
	for _, need := range r.needs {
		b.visit(need, f)
	}
	f(target, r)
}

// logicalLines joins the lines that end in a backslash to the next.
func logicalLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
}
