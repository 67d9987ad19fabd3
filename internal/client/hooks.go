package client

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"heeler/internal/settings"
	"heeler/internal/settings/meaning"
)

// Hooks says how a client calls the guard.
type Hooks struct {
	// File holds the project's hooks, and UserFile, in the user's folder, those that
	// run in every project. It is empty where the client has none such.
	File, UserFile string
	// UserSince is the first policy version that has the user-level hooks, if not all do.
	UserSince int
	Shim      Shim
	// Events has the one before every tool call first.
	Events []HookEvent
	// Define returns a hook as the client wants it written, in the list under "hooks"
	// and the event's name. It is nil for a plugin.
	Define func(h Handler) settings.Table
	// Whole is set where the file is Heeler's alone, and returns its text.
	Whole func(handlers []Handler) string
	// Later is the name of a second such file, beside the first, for the hooks that
	// only version 2 has. Projects of both versions then agree on the user's first.
	Later string
	// Versioned is set where the file must say "version": 1.
	Versioned bool
	// EventKey is set where all hooks stand in one list, and names their event so.
	EventKey string
	// OneLine is set where a hook's only command serves PowerShell too.
	OneLine bool
	// Dropped says why the client would run no hook of a file, and Off what else in
	// a repository keeps Heeler's from running. Either returns "" if nothing does.
	Dropped func(file Config) string
	Off     func(files Files) string
	// Amend, if set, rewords an answer before it is put into its form.
	Amend func(e Event, a Answer) Answer
}

// Scope says in which of a client's files an event is hooked.
type Scope int

// The scopes. An event with none is understood, but not asked for.
const (
	InProject Scope = 1 << iota
	ForUser
	Everywhere = InProject | ForUser
)

// HookEvent is one of a client's events.
type HookEvent struct {
	Name    string
	Kind    EventKind
	In      Scope
	Matcher string
	// InVersion1 says where a version 1 policy has the hook too, if it comes after a
	// call or around a turn.
	InVersion1 func(p *Project, user bool) bool
	// Why says what the user-level hook is for, where the first event's does not.
	Why string
	// Rules is set where path-bound rules, which the client does not load itself,
	// can come back as a note.
	Rules bool
	// Status is set where the start status goes with each turn.
	Status bool
	// Output names the field, dotted, with what a call gave. Failed is set where the
	// event comes only after a call that did not work.
	Output string
	Failed bool
	// Held is set where only a denial of the BatchEvent keeps the output from the model.
	Held bool
	// Deny, Ask, Note and Notice are the forms of a reply: a JSON object whose strings have
	// %s for the text and %e for the event's name, or PlainText. What has no form is
	// not said.
	Deny, Ask, Note, Notice string
	// Replace is the form that replaces a call's output: as text with %s, or in its
	// own shape with "%o".
	Replace string
	// Entry is the form that names the entry script.
	Entry string
}

// Handler is one of Heeler's hooks.
type Handler struct {
	HookEvent
	Shim Shim
}

// Guard returns the hook that comes before every tool call.
func (h *Hooks) Guard(user bool) Handler {
	shim := h.Shim
	shim.User = user
	return Handler{h.Events[0], shim}
}

// Handlers returns the project's hooks or the user-level ones, the guard first.
func (h *Hooks) Handlers(p *Project, user bool) []Handler {
	scope := InProject
	if user {
		scope = ForUser
	}
	var handlers []Handler
	for _, event := range h.Events {
		shim := h.Guard(user).Shim
		if user {
			shim.Outside = p.Outside
		}
		switch {
		case event.In&scope == 0:
			continue
		case event.Kind <= StartEvent:
		case p.Policy.Version >= 2:
			shim.BlocksByExit = false
			shim.Event, shim.Deny = event.Name, cmp.Or(If(event.Kind == AfterEvent, event.Deny)...)
		case event.InVersion1 == nil || !event.InVersion1(p, user):
			continue
		}
		handlers = append(handlers, Handler{event, shim})
	}
	return handlers
}

// ByEvent returns the hooks as the table that most clients want under "hooks".
func ByEvent(handlers []Handler, define func(Handler) settings.Table) settings.Table {
	var table settings.Table
	for _, h := range handlers {
		table = append(table, settings.Field{Name: h.Name, Value: settings.List{define(h)}})
	}
	return table
}

// Group returns a hook in the form that Claude Code introduced and others took up.
func (h Handler) Group(hook settings.Table) settings.Table {
	return append(If(h.Matcher != "", Table("matcher", h.Matcher)...), Table("hooks", settings.List{hook})...)
}

// forUser reports whether a project has user-level hooks.
func (h *Hooks) forUser(p *Project) bool {
	return h.UserFile != "" && (p.Bare || p.Policy.Version >= h.UserSince)
}

// UserEntries returns the user-level hooks, as they are written in the user's folder.
func (h *Hooks) UserEntries(p *Project) []settings.Entry { return h.entries(p, true) }

func (h *Hooks) entries(p *Project, user bool) []settings.Entry {
	handlers := h.Handlers(p, user)
	file, why, versionWhy := h.File, "the guard does not run", "the client loads no hook of this file"
	if user {
		file, why, versionWhy = h.UserFile, h.Events[0].Why, "lets the client load this file"
	}
	if h.Whole != nil {
		first := slices.DeleteFunc(slices.Clone(handlers), func(h Handler) bool { return h.Kind > StartEvent })
		entries := []settings.Entry{File(file, h.Whole(first), why)}
		if later := handlers[len(first):]; len(later) > 0 {
			entries = append(entries, File(h.laterFile(file), h.Whole(later), later[0].why(user)))
		}
		return entries
	}
	entries := If(h.Versioned, Key(file, versionWhy, settings.Int(1), "version"))
	for _, handler := range handlers {
		entry := settings.Entry{
			Path: file, Kind: settings.Item, Key: []string{"hooks", handler.Name}, Name: "heeler", Sign: handler.Shim.Command(), Value: h.Define(handler),
		}
		if user {
			entry.Why = cmp.Or(handler.why(user), why)
		}
		entries = append(entries, entry)
	}
	return entries
}

func (h *Hooks) laterFile(first string) string { return path.Join(path.Dir(first), h.Later) }

// why says what a user-level hook is for, or what is lost without a project's.
func (h Handler) why(user bool) string {
	switch {
	case h.Shim.Event == "":
		return h.Why
	case !user:
		return "output is not redacted, and turns are not followed"
	case h.Kind == AfterEvent || h.Kind == BatchEvent:
		return "redacts a call's output where the project's hooks are not loaded" + Silent
	}
	return "tells Heeler where a turn starts or ends, for `heeler undo`" + Silent
}

// Index returns a hook's place in its list, and whether it stands there as Heeler
// writes it. Where it is missing, that is the place where it would be written.
func (h *Hooks) Index(file Config, handler Handler) (int, bool) {
	list := file.List("hooks", handler.Name)
	if i := slices.IndexFunc(list, handler.Shim.runs); i >= 0 {
		return i, Equal(list[i], h.Define(handler))
	}
	return len(list), false
}

// Loads reports whether the client finds the hook in a file as Heeler writes it.
func (h *Hooks) Loads(file Config, handler Handler) bool {
	_, intact := h.As(file, handler)
	return intact && h.dropped(file) == ""
}

func (h *Hooks) dropped(file Config) string {
	if h.Dropped == nil || file.Data == nil && file.Err == nil {
		return ""
	}
	return h.Dropped(file)
}

// Hook is a configured hook.
type Hook struct {
	// File is the path from the root of the file that holds it.
	File string
	// Command is a line for sh, and PowerShell the line for Windows, if any.
	Command, PowerShell string
}

// Hook finds Heeler's pre-tool hook in the repository's files as they are. The
// error says why the client would run none.
func (s *Spec) Hook(files Files) (Hook, error) {
	hook, err := s.Hooks.find(files, s.Hooks.File, false)
	if err == nil && s.Hooks.Off != nil {
		if cause := s.Hooks.Off(files); cause != "" {
			return Hook{}, errors.New(cause)
		}
	}
	return hook, err
}

func (h *Hooks) find(files Files, name string, user bool) (Hook, error) {
	guard, file := h.Guard(user), ReadConfig(files, name)
	if h.Define == nil {
		// A client skips a plugin that it cannot load, so no other text will do.
		if file.Data == nil || !slices.ContainsFunc(guard.forms(), func(form Handler) bool { return meaning.Same(name, file.Data, []byte(h.Whole([]Handler{form}))) }) {
			return Hook{}, fmt.Errorf("%s is missing, or not as Heeler generates it", name)
		}
		return Hook{name, guard.Shim.POSIX(), guard.Shim.PowerShell()}, nil
	}
	if problem := h.dropped(file); problem != "" {
		return Hook{}, fmt.Errorf("%s is ignored, because %s", name, problem)
	}
	for _, item := range append(file.List("hooks", guard.Name), file.List("hooks")...) {
		if !slices.Contains([]string{"", ".*", guard.Matcher}, TextOf(item, "matcher")) || Equal(Field(item, "enabled"), settings.Bool(false)) ||
			h.EventKey != "" && TextOf(item, h.EventKey) != guard.Name {
			continue
		}
		inner, _ := Field(item, "hooks").(settings.List)
		for _, hook := range append(inner, Field(item, "action"), item) {
			line := cmp.Or(TextOf(hook, "command"), TextOf(hook, "bash"))
			if guard.Shim.runs(settings.String(line)) {
				return Hook{name, line, cmp.Or(append(If(h.OneLine, line), TextOf(hook, "commandWindows"), TextOf(hook, "powershell"))...)}, nil
			}
		}
	}
	return Hook{}, fmt.Errorf("%s has no %s hook of Heeler's for every tool", name, guard.Name)
}
