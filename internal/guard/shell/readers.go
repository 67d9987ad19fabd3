package shell

import "heeler/internal/guard/shell/inline"

// reader holds what a row of the table cannot say about a program.
type reader func(*interpreter, *call)

// readerFor returns the reader that a row names with "as:". It is a switch and
// not a map, which would be built at every start.
func readerFor(name string) reader {
	switch name {
	case "copy":
		return (*interpreter).copyFiles
	case "move":
		return (*interpreter).moveFiles
	case "link":
		return (*interpreter).linkFiles
	case "remote-copy":
		return (*interpreter).remoteCopy
	case "chmod":
		return (*interpreter).chmod
	case "dd":
		return (*interpreter).dd
	case "tar":
		return (*interpreter).tar
	case "cpio":
		return (*interpreter).cpio
	case "zip":
		return (*interpreter).zip
	case "patch", "diff":
		return (*interpreter).applyPatch
	case "keygen":
		return (*interpreter).keygen
	case "find":
		return (*interpreter).find
	case "fd":
		return (*interpreter).fd
	case "grep":
		return (*interpreter).grep
	case "sed":
		return (*interpreter).sed
	case "ls":
		return (*interpreter).ls
	case "cat":
		return (*interpreter).cat
	case "print":
		return (*interpreter).echo
	case "name":
		return (*interpreter).printName
	case "base64":
		return (*interpreter).base64
	case "network":
		return (*interpreter).network
	case "env":
		return (*interpreter).env
	case "dotenv":
		return (*interpreter).dotenv
	case "eval":
		return (*interpreter).evalRest
	case "xargs":
		return (*interpreter).xargs
	case "package":
		return (*interpreter).runPackage
	case "node-manager", "workspace":
		return (*interpreter).nodeManager
	case "go-run":
		return (*interpreter).goRun
	case "go-build":
		return (*interpreter).goBuild
	case "jvm":
		return (*interpreter).jvm
	case "client":
		return (*interpreter).clientSettings
	case "shell":
		return (*interpreter).shell
	case "powershell":
		return (*interpreter).powerShell
	case "cmd":
		return (*interpreter).cmd
	case string(inline.Python), string(inline.JavaScript), string(inline.Ruby), string(inline.Perl), string(inline.PHP):
		return (*interpreter).language
	case string(inline.Awk):
		return (*interpreter).awk
	case "git":
		return (*interpreter).git
	}
	return nil
}
