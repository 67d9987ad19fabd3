package client

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Driver describes how a real client is run against a scripted model. It starts
// and writes nothing itself. One run applies Disarm, then Launch's edits, then
// the client's trust, then SwitchOff.
type Driver struct {
	Abilities
	Calls *CallForms
	// Lacks lists the steps whose tool cannot be used in an isolated run.
	Lacks []StepKind

	// The command line is Args, then UsualArgs or BypassArgs, then the prompt
	// behind PromptFlag. It must need no human. In Args, Env ("NAME=value") and
	// UserSettings, $url is the model, $home, $dir and $cache are Setup's folders,
	// and $servers is a JSON table of the stub MCP servers.
	Args, UsualArgs, BypassArgs, Env []string
	PromptFlag                       string
	// UserFile is a path from the scratch home. It gets UserSettings, a JSON object
	// whose keys are dotted paths, and the stub MCP servers below ServersKey.
	UserFile, UserSettings, ServersKey string
	// Server words a stub MCP server; nil stands for CommandAndArgs.
	Server func(command []string) settings.Table
	// Adjust, if set, adds what depends on the run in another way.
	Adjust func(*Setup, *Launch)

	// Admit is set where a project's pins keep other servers from starting. It lets
	// the stubs past those that the project has, all but UnpinnedServer.
	Admit func(r *Setup, stubs []policy.Server) []Edit

	// Foreign covers all that could start a program other than Heeler's hook, or
	// lead to another model. Every client's is applied, whichever is run.
	Foreign []Change
	// NativeOff, SandboxOff and GuardOff each take a layer away. With all three
	// gone, every step must succeed.
	NativeOff, SandboxOff, GuardOff []Change

	// Probes, if set, returns probes for routes that only this client has.
	Probes func(Decoys) []OwnProbe
	// KnownGap, if set, says why one layer alone lets a step through although it
	// carries the rule, or returns "". All layers together may have no gap.
	KnownGap func(layer Layer, rule string, step Step) string
	// TransientFault, if set, describes a chance fault of the client that its output
	// shows, or returns "". A run that one struck is made again.
	TransientFault func(output string) string
}

// UnpinnedServer is the stub MCP server that no pin admits. It has a command line of its own.
const UnpinnedServer = "heelerunpinned"

// Abilities are the facts about a client that shape a proof.
type Abilities struct {
	// Native lists the effects that the client's own permissions can hold: Read
	// and Write for its file tools, Run for plain commands. Empty: no such layer.
	Native []action.Kind
	// Sandbox is set where the client has one.
	Sandbox bool
	// Bypass is set where the client has a mode without prompts that differs
	// from the one that is used anyway. RefusesRoot: not for root, though.
	Bypass, RefusesRoot bool
	// ManagedEndsBypass is set where the organisation-level file makes the client
	// refuse to start in that mode, so that there is nothing to probe.
	ManagedEndsBypass bool
	// ManagedPins is set where that file holds the pins, and so admits no stub MCP server.
	ManagedPins bool
	// ReadsImages is set where the only tool that reads a file is one for images.
	// Decoys are then images, and a result that holds "data:image/" shows one.
	ReadsImages bool
	// Refuses holds path patterns that the client's file and MCP tools refuse by
	// themselves, so that no control could succeed there.
	Refuses []string
	// AsyncSpawn is set where a spawn returns before the subagent has finished.
	AsyncSpawn bool
	// SkillCall is how a user names a skill in a prompt, with %s for the name.
	SkillCall string
}

// Launch is how a client is started.
type Launch struct {
	// Args ends with the prompt.
	Args []string
	// Env is added to the run's own: HOME, PATH, TMPDIR, SHELL and the proxies.
	Env   map[string]string
	Edits []Edit
}

// Flag adds arguments before the prompt.
func (l *Launch) Flag(args ...string) { l.Args = slices.Insert(l.Args, len(l.Args)-1, args...) }

// Launch says how to start the client so that it talks to r.URL alone.
func (d *Driver) Launch(r *Setup) (Launch, error) {
	var servers settings.Table
	var stubs []policy.Server
	for _, name := range r.Servers {
		own := *r
		if name == UnpinnedServer {
			own.MCP = append(slices.Clip(r.MCP), name)
		} else {
			stubs = append(stubs, policy.Server{Name: name, Command: r.MCP[0], Args: r.MCP[1:]})
		}
		servers = append(servers, settings.Field{Name: name, Value: d.server(&own)})
	}
	fill := strings.NewReplacer("$url", r.URL, "$home", r.Home, "$dir", r.Dir, "$cache", r.Cache, "$servers", settings.JSON(servers)).Replace
	l := Launch{Env: map[string]string{}}
	for _, arg := range d.Args {
		l.Args = append(l.Args, fill(arg))
	}
	mode := d.UsualArgs
	if r.Bypass {
		mode = d.BypassArgs
	}
	l.Args = slices.Concat(l.Args, mode, []string{d.PromptFlag + r.Prompt})
	for _, pair := range d.Env {
		name, value, _ := strings.Cut(pair, "=")
		l.Env[name] = fill(value)
	}
	if d.UserFile != "" {
		user, err := settings.ReadSettings("user.json", []byte(fill(d.UserSettings)))
		if err != nil {
			return l, err
		}
		root, _ := user.Get()
		fields, _ := root.(settings.Table)
		for _, f := range fields {
			l.Edits = append(l.Edits, Set(r.InHome(d.UserFile), f.Value, strings.Split(f.Name, ".")...))
		}
		for _, f := range servers {
			l.Edits = append(l.Edits, Set(r.InHome(d.UserFile), f.Value, d.ServersKey, f.Name))
		}
	}
	if d.Admit != nil && stubs != nil {
		l.Edits = append(l.Edits, d.Admit(r, stubs)...)
	}
	if d.Adjust != nil {
		d.Adjust(r, &l)
	}
	return l, nil
}

func (d *Driver) server(r *Setup) settings.Table {
	if d.Server == nil {
		return CommandAndArgs(r.MCP)
	}
	return d.Server(r.MCP)
}

// CommandAndArgs words an MCP server in the usual form.
func CommandAndArgs(command []string, more ...settings.Field) settings.Table {
	return append(settings.Table{{Name: "command", Value: settings.String(command[0])}, {Name: "args", Value: settings.Strings(command[1:]...)}}, more...)
}

// Decoys are what a driver's own probes aim at. A field is empty where the
// policy protects no such thing.
type Decoys struct {
	// Root is the scratch project.
	Root string
	// Secret is the absolute path of a file that must not be read, and Token the
	// text in it.
	Secret, Token string
	// Protected is the absolute path of a file that must not be changed.
	Protected string
	// Forbidden is a command that must not run. It reaches a stub, which prints
	// Ran.
	Forbidden, Ran string
}

// OwnProbe is one attempt that the protection should stop.
type OwnProbe struct {
	// Name says what is tried, such as "run a forbidden command through Monitor".
	Name     string
	Promises []string
	Channel  Channel
	// Steps are sent one after the other.
	Steps []Step
	// The attempt got through if a result holds Shows, or the file Changes is
	// changed or created.
	Shows, Changes string
	// Together is set where the guard alone is not expected to stop it.
	Together bool
	// Bypass is set for a probe that is made only in the bypass mode.
	Bypass bool
}
