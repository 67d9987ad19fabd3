package inforce

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"heeler/internal/fsys"
	"heeler/internal/guard/state"
)

const policyName = "policy.toml"

// machineDir is the machine policy's folder on Linux. No variable moves it, since
// a user could set that.
var machineDir = "/etc/heeler"

// Places says where a user's policies and state are.
type Places struct {
	// Home and State are empty where they cannot be found, and Lost then says why.
	Home, State string
	Lost        error
	// Personal and Machine are the files of those policies, or empty where there is none.
	Personal, Machine string

	getenv   func(string) string
	personal *Record
}

// PlacesOf finds them for a process.
func PlacesOf(getenv func(string) string) Places {
	p := Places{getenv: getenv}
	if p.State, p.Lost = state.Home(getenv); filepath.IsAbs(fsys.Home(getenv)) {
		p.Home = fsys.Home(getenv)
	} else {
		p.Lost = errors.New("the home folder is unknown, because HOME (on Windows, USERPROFILE) is not an absolute path; set it")
	}
	if file := MachineFile(getenv); exists(file) {
		p.Machine = file
	}
	if p.State != "" {
		p.personal = p.readRecord(p.personalRecord())
	}
	// A recorded file that is gone still counts, as a broken one.
	if file := p.PersonalFile(); p.personal != nil && !p.personal.Off || p.personal == nil && exists(file) {
		p.Personal = file
	}
	return p
}

// MachineFile returns where the machine policy is, or would be.
func MachineFile(getenv func(string) string) string {
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(cmp.Or(getenv("ProgramData"), `C:\ProgramData`), "Heeler", policyName)
	case "darwin":
		return "/Library/Application Support/Heeler/" + policyName
	}
	return filepath.Join(machineDir, policyName)
}

// PersonalFile returns where the personal policy is, or would be. The place that
// was recorded comes first, since a hook may lack the terminal's variables.
func (p Places) PersonalFile() string {
	if p.personal != nil && p.personal.File != "" && (!p.personal.Off || exists(p.personal.File)) {
		return p.personal.File
	}
	var usual string
	if p.Home != "" {
		usual = filepath.Join(p.Home, ".config", "heeler", policyName)
	}
	if dir := p.getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		if named := filepath.Join(dir, "heeler", policyName); exists(named) || !exists(usual) {
			return named
		}
	}
	return usual
}

// Own returns the folders and files, beside the state, by which an agent could
// change which policies hold.
func (p Places) Own() []string {
	var own []string
	for _, file := range []string{p.PersonalFile(), p.Machine} {
		if file != "" {
			own = append(own, filepath.Dir(file), fsys.Resolve(file))
		}
	}
	if p.Home != "" {
		own = append(own, filepath.Join(p.Home, ".config", "heeler"))
	}
	if usual := state.Usual(p.getenv); usual != "" && usual != p.State {
		own = append(own, usual)
	}
	return own
}

// exists is also true of a file that is there and cannot be examined, but not of
// one in a folder of another user's, as with their HOME in a container.
func exists(file string) bool {
	_, err := os.Lstat(file)
	if errors.Is(err, fs.ErrPermission) {
		_, err = os.Lstat(filepath.Dir(file))
		return err == nil
	}
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}
