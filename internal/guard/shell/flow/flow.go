// Package flow follows data through a command line, so that a rule can tell
// `cat .env` from `cat .env | wc -l`, and a printed token from one that goes into
// another command's argument. The interpreter builds a graph of [Data], and a
// [Sink] writes into each source's action.Flow where it arrives.
package flow

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/secret"
)

// Data is text that a command line handles, known only by where it comes from.
// Nil is text that the call itself spells out.
type Data struct {
	from []*Data
	// file or command is the flow to report to, and variable an inherited one's name.
	file, command *action.Flow
	variable      string
	filter        Filter

	// seen has a bit for each sink and filter that it has passed, and stores counts
	// the files, so that the work stays linear however often it is used.
	seen   uint64
	stores int
}

// File returns a file's content.
func File(report *action.Flow) *Data { return &Data{file: report} }

// Output returns what a command prints, into which other data may go.
func Output(report *action.Flow) *Data { return &Data{command: report} }

// Variable returns an inherited variable, which may have been set from loaded.
func Variable(name string, loaded *Data) *Data { return &Data{variable: name, from: []*Data{loaded}} }

// Join returns data that holds all of the parts.
func Join(parts ...*Data) *Data {
	switch parts = slices.DeleteFunc(parts, func(d *Data) bool { return d == nil }); len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return &Data{from: parts}
}

// Add puts more into a command's output.
func (d *Data) Add(more *Data) {
	if d != nil && more != nil {
		d.from = append(d.from, more)
	}
}

// Through returns what a filter leaves of the data.
func (d *Data) Through(f Filter) *Data {
	if d == nil || f == Nothing {
		return nil
	}
	return &Data{from: []*Data{d}, filter: f}
}

// Sink is where output goes. The zero value is the call's output.
type Sink struct {
	into    *Data
	file    string
	discard bool
}

// Capture returns a sink that keeps what it gets, as a pipe does, and that data.
func Capture() (Sink, *Data) {
	d := &Data{}
	return Sink{into: d}, d
}

// ToFile returns the sink of a redirection to a file.
func ToFile(path string) Sink { return Sink{file: path} }

// Discard returns the sink of /dev/null.
func Discard() Sink { return Sink{discard: true} }

// Take lets data arrive.
func (s Sink) Take(d *Data) {
	switch {
	case s.into != nil:
		s.into.Add(d)
	case !s.discard:
		arrival{file: s.file}.reach(d)
	}
}

// Send notes that data is handed to a program that may do anything with it.
func Send(d *Data) { arrival{sent: true}.reach(d) }

// arrival is the way back from a sink to the sources.
type arrival struct {
	file   string
	sent   bool
	filter Filter
	// printer is the nearest command on the way, which a variable is reported to.
	printer *action.Flow
}

// maxStores is how many files data is followed into. After that it counts as shown.
const maxStores = 16

func (a arrival) reach(d *Data) {
	if d == nil || !a.first(d) {
		return
	}
	a.filter |= d.filter
	switch {
	case d.file != nil && a.filter&Names != 0:
		d.file.Names = true
	case d.file != nil:
		a.report(d.file)
	case d.command != nil:
		if a.printer = d.command; a.filter&^Unrelated == 0 {
			a.report(d.command)
		}
	case d.variable == action.AllVariables && a.filter&Harmless != 0:
		return
	case d.variable == "" || a.sent || a.printer == nil || a.filter&(Names|Glimpse) != 0:
	case d.variable != action.AllVariables || a.filter&Settings == 0:
		a.report(a.printer)
		a.printer.Variables = append(a.printer.Variables, d.variable)
	}
	// A glimpse of a variable, or its name, shows nothing of the file that set it.
	// Nor does handing on one that is no credential, such as a bucket's name.
	if d.variable != "" && (a.filter&(Names|Glimpse) != 0 || a.sent && d.variable != action.AllVariables && !secret.Sensitive(d.variable)) {
		return
	}
	for _, from := range d.from {
		a.reach(from)
	}
}

// first reports whether this kind of arrival is new to the data.
func (a *arrival) first(d *Data) bool {
	if a.file != "" {
		if d.stores++; d.stores <= maxStores {
			return true
		}
		a.file = ""
	}
	bit := uint64(1) << a.filter
	if a.sent {
		bit <<= filters
	}
	isNew := d.seen&bit == 0
	d.seen |= bit
	return isNew
}

func (a arrival) report(to *action.Flow) {
	switch {
	case a.sent:
		to.Sent = true
		return
	case a.file == "":
		to.Shown = true
	case !slices.Contains(to.Stored, a.file):
		to.Stored = append(to.Stored, a.file)
	}
	to.Whole = to.Whole || a.filter&Unrelated == 0
}
