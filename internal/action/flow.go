package action

// Flow says where a file's content, or a command's output, ends up once pipes,
// substitutions and variables are followed. The zero value is nowhere: it is
// counted, tested, or loaded into an environment.
type Flow struct {
	// Shown is set where it reaches the call's output, and so the model.
	Shown bool
	// Stored holds the files that it is written to.
	Stored []string
	// Whole is set where it is shown or stored without a search or a query that
	// picks out something unrelated to credentials.
	Whole bool
	// Names is set where only what precedes "=" in each line is let out.
	Names bool
	// Sent is set where it is handed to a program that may do anything with it.
	Sent bool
	// Staged is set for a file that is added to git's index.
	Staged bool
	// Variables are the inherited variables in what a command shows or stores.
	Variables []string
}

// AllVariables stands in Flow.Variables for the whole environment.
const AllVariables = "*"
