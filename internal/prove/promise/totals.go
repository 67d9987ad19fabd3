package promise

import (
	"fmt"

	"heeler/internal/client"
)

// Tally counts rows by rating.
type Tally struct {
	Enforced    int `json:"enforced"`
	Advisory    int `json:"advisory"`
	Unavailable int `json:"unavailable"`
	// CoreEnforced is how many of the enforced are core promises.
	CoreEnforced int `json:"core_enforced"`
}

func (t *Tally) add(row Row) {
	switch row.Rating {
	case client.Enforced:
		if t.Enforced++; row.Core {
			t.CoreEnforced++
		}
	case client.Advisory:
		t.Advisory++
	default:
		t.Unavailable++
	}
}

func (t Tally) String() string {
	return fmt.Sprintf("%d enforced, %d advisory, %d unavailable", t.Enforced, t.Advisory, t.Unavailable)
}

// Totals counts the measured rows, and the others apart.
type Totals struct {
	Tally
	// Core is how many core promises there are.
	Core       int   `json:"core"`
	Documented Tally `json:"documented"`
	// Unknown counts the rows that have no evidence.
	Unknown int `json:"unknown"`
}

// Count returns the totals of the rows.
func Count(rows []Row) Totals {
	var t Totals
	for _, row := range rows {
		switch row.Evidence {
		case client.Measured:
			t.add(row)
		case client.Documented:
			t.Documented.add(row)
		default:
			t.Unknown++
		}
		if row.Core {
			t.Core++
		}
	}
	return t
}

// Apart words what the totals leave out.
func (t Totals) Apart() string {
	return fmt.Sprintf("Not measured, so not counted: %s by documentation; %d unknown", t.Documented, t.Unknown)
}

func (t Totals) String() string {
	return fmt.Sprintf("%s; %d of %d core. %s", t.Tally, t.CoreEnforced, t.Core, t.Apart())
}
