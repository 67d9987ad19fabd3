package policy

import (
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Date is the last day on which something holds. The zero value never ends.
type Date struct{ day time.Time }

// DateOf returns the day on which a moment falls.
func DateOf(t time.Time) Date {
	return Date{time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)}
}

// UnmarshalTOML reads a TOML date, quoted or not.
func (d *Date) UnmarshalTOML(text []byte) error {
	day, err := time.Parse(time.DateOnly, strings.Trim(string(text), `"'`))
	if err != nil {
		return unstable.NewParserError(text, "%.40s is not a date; write it as 2027-06-30", text)
	}
	d.day = day
	return nil
}

// MarshalJSON lets a loaded policy be stored.
func (d Date) MarshalJSON() ([]byte, error) { return d.day.MarshalJSON() }

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Date) UnmarshalJSON(text []byte) error { return d.day.UnmarshalJSON(text) }

// IsZero reports whether no date was given.
func (d Date) IsZero() bool { return d.day.IsZero() }

func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.day.Format(time.DateOnly)
}

// Passed reports whether the day is over. It ends in UTC, so that a team and
// its CI agree.
func (d Date) Passed(now time.Time) bool {
	return !d.IsZero() && !now.Before(d.day.AddDate(0, 0, 1))
}

// Near reports whether the day will be over within 30 days, or already is.
func (d Date) Near(now time.Time) bool { return d.Passed(now.AddDate(0, 0, 30)) }

// After reports whether d ends later than other.
func (d Date) After(other Date) bool {
	return !other.IsZero() && (d.IsZero() || d.day.After(other.day))
}
