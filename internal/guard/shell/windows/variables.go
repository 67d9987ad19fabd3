package windows

import (
	"slices"
	"strings"
)

// namesOnly leaves the names of lines such as NAME=value.
const namesOnly = "cut -d= -f1"

const comparisons = "-eq -ne -like -notlike -match -notmatch -gt -lt -ge -le -and -or -is"

// variableCmdlet translates what lists, picks and sets the environment's variables.
func (pipe *pipeline) variableCmdlet(name string, args []word) string {
	p := bind(args, "path", "value")
	target := strings.Trim(p.paths("path"), ` '`)
	variable, onDrive := strings.CutPrefix(strings.ToUpper(target), "ENV:")
	switch words := strings.ToLower(strings.ReplaceAll(render(args, word.literal), " -expandproperty", "")); {
	case onDrive && oneOf(name, "get-childitem gci ls dir get-item gi get-content gc cat type"):
		pipe.variables = true
		return variablesLike(strings.Trim(strings.ReplaceAll(variable, "'", ""), "/"))
	case onDrive && oneOf(name, "set-item si set-content new-item"):
		return "export UNKNOWN_=" + strings.TrimSpace(p.paths("value"))
	case !pipe.variables:
	case oneOf(name, "select-object select format-table ft foreach-object foreach %") && oneOf(strings.TrimPrefix(strings.TrimSpace(words), "-property "), "name key"):
		return namesOnly
	case oneOf(name, "where-object where ?") && len(args) == 3 && strings.EqualFold(args[1].keyword(), "-eq"):
		return "grep -e '^'" + args[2].text() + "="
	}
	return ""
}

// variablesLike prints the variables whose names fit a wildcard.
func variablesLike(pattern string) string {
	name := word{parts: []part{{text: strings.Trim(pattern, "*")}}}
	switch {
	case name.literal() == "":
		return "printenv"
	case name.literal() != pattern:
		return "printenv | grep -i -e " + name.text()
	}
	return "printenv " + name.text()
}

// variableMethod translates the calls of .NET that read, set or test a variable.
func variableMethod(name string, args []word) string {
	switch {
	case name == "getenvironmentvariables":
		return "printenv"
	case name == "getenvironmentvariable" && len(args) > 0:
		return "printenv " + args[0].text()
	case oneOf(name, "setenvironmentvariable isnullorempty isnullorwhitespace"):
		return ":"
	}
	return ""
}

// narrow applies a member that leaves little of a value, such as .Length.
func (w *word) narrow(member string) {
	last := len(w.parts) - 1
	if last < 0 || !w.parts[last].expands {
		return
	}
	var filter string
	switch {
	case oneOf(member, "length count startswith endswith contains"):
		filter = "wc"
	case member == "substring":
		filter = "head -c 4"
	case oneOf(member, "name key keys") && strings.Contains(w.group, "printenv"):
		filter = namesOnly
	default:
		return
	}
	w.group = "echo " + w.parts[last].text + " | " + filter
	w.parts[last].text = `"$( ` + w.group + `)"`
}

// printsName reports whether a block is { ($_ -split '=')[0] } or { $_.Split('=')[0] }.
func printsName(block word) bool {
	return strings.Contains(block.group, "'='") && len(block.items) <= 2 && slices.ContainsFunc(block.items, func(w word) bool { return w.literal() == "[0]" })
}

// textSearch translates find and findstr, whose first word is what they look for.
func textSearch(words []word, silent, inverted bool) string {
	if len(words) == 0 {
		return ":"
	}
	grep := "grep"
	if silent {
		grep += " -c"
	}
	if inverted {
		grep += " -v"
	}
	return grep + " -e " + words[0].text() + render(words[1:], word.path)
}
