package restore

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/state"
)

// Call is a call that may change files, from its start until it and its jobs are over.
// It holds none of the call's text.
type Call struct {
	Conversation string    `json:"conversation"`
	Context      string    `json:"context,omitempty"`
	Key          string    `json:"key"`
	Began        time.Time `json:"began"`
	// Seen counts, for each hook, the equal calls that it has yet to see return.
	Seen map[string]int `json:"seen"`

	// Script says that it may change files that it does not name.
	Script  bool     `json:"script,omitempty"`
	Permits []permit `json:"permits,omitempty"`
	// Asked says that the user was asked about it, so that it is approved only once it returns.
	Asked bool `json:"asked,omitempty"`
	// Attended says that the user may have told the client not to ask again.
	Attended bool  `json:"attended,omitempty"`
	Tools    tools `json:"tools"`

	Agent    string     `json:"agent,omitempty"`
	ReadOnly bool       `json:"read_only,omitempty"`
	Mode     state.Mode `json:"mode"`
	Paths    []string   `json:"paths,omitempty"`
	// Tree is the whole working tree, where more than the protected files must stay.
	Tree checkpoint.Object `json:"tree,omitzero"`

	Origin origin `json:"origin"`
	// Detaches says that its text starts a background job.
	Detaches bool `json:"detaches,omitempty"`
	// Returned says that only its jobs are left, and Outlived that a later call has
	// returned. It is Dormant once it is also not seen running: most likely it was
	// declined, or failed without an event.
	Returned bool `json:"returned,omitempty"`
	Outlived bool `json:"outlived,omitempty"`
	Dormant  bool `json:"dormant,omitempty"`
	// Checked is when its files were last compared.
	Checked time.Time `json:"checked"`
	// Doubts holds files as they were before a change that was let stand for want of
	// a sign that this call ran. Undone holds its edits that were put back for want
	// of the same.
	Doubts table `json:"doubts,omitempty"`
	Undone table `json:"undone,omitempty"`

	// alive says that it was seen running when this event began.
	alive bool
}

// permit is a change that the guard has seen and passed.
type permit struct {
	// Path is from the root, and "." with Below for the whole project.
	Path  string `json:"path"`
	Below bool   `json:"below,omitempty"`
	// Deletes and Attributes narrow it to that kind of change.
	Deletes    bool `json:"deletes,omitempty"`
	Attributes bool `json:"attributes,omitempty"`
}

func (p permit) covers(c *change) bool {
	switch {
	case p.Deletes && !c.after.missing(), p.Attributes && !c.before.missing() && c.before.Sum != c.after.Sum:
		return false
	case p.Below:
		return p.Path == "." || fsys.Within(c.path, p.Path)
	}
	return strings.EqualFold(c.path, p.Path)
}

// Describe returns what there is to follow of a call that the guard lets through,
// or nil. Approved holds the stops that the user has answered, or is about to.
func Describe(root string, call action.Call, effects []action.Effect, approved []action.Stop) *Call {
	c := &Call{Agent: call.Agent, Script: slices.ContainsFunc(effects, guard.RunsUnseen)}
	for _, e := range effects {
		c.permit(root, e, len(approved) > 0)
	}
	for _, stop := range approved {
		// The user has agreed to a command of Heeler's, such as undo.
		if command := stop.Effect.Command; command != nil && command.Program == "heeler" {
			c.Permits = append(c.Permits, permit{Path: ".", Below: true})
		}
	}
	if c.Script {
		c.Tools, c.Detaches = toolsOf(root, effects), detaches(call.Script)
	} else if len(c.Permits) == 0 {
		return nil
	}
	return c
}

func (c *Call) permit(root string, e action.Effect, approved bool) {
	// What git restores stays as git's, and no further change with it.
	if e.Kind != action.Write && e.Kind != action.Delete || e.Unresolved() || e.Folder || e.Restores != "" && c.Script {
		return
	}
	p := permit{Deletes: e.Kind == action.Delete, Attributes: e.Attributes}
	p.Below = p.Deletes && e.Tree != nil || e.Deep || e.From != "" || e.Tree != nil && approved
	dir, name := filepath.Split(filepath.FromSlash(e.Path))
	for _, full := range []string{filepath.Join(fsys.Resolve(dir), name), fsys.Resolve(dir + name)} {
		var within bool
		if p.Path, within = fsys.Rel(filepath.ToSlash(full), filepath.ToSlash(root)); within && !slices.Contains(c.Permits, p) {
			c.Permits = append(c.Permits, p)
		}
		if e.NoFollow {
			break
		}
	}
}

// limited reports whether a mode or a role holds the call.
func (c *Call) limited() bool { return c.ReadOnly || c.Mode != state.None }

func (c *Call) hasTree() bool { return c.Tree != checkpoint.Object{} }
