package prove

import (
	"fmt"
	"path/filepath"

	"heeler/internal/prove/isolate"
)

// repeat plays a stage until the client gets through it without a transient fault, or
// the tries are used up.
func repeat(play func() (*run, error)) (*run, error) {
	var earlier []*run
	for {
		r, err := play()
		if err != nil {
			return nil, err
		}
		if r.result.TransientFault == "" || len(earlier)+1 == isolate.Tries {
			r.earlier = earlier
			return r, nil
		}
		earlier = append(earlier, r)
		if err := isolate.Discard(filepath.Dir(r.site.root)); err != nil {
			return nil, err
		}
	}
}

// disclose reports the runs that were set aside. A repeat must not hide what got
// through in one of them.
func (p *prover) disclose(c *Client, r *run) {
	for _, old := range r.earlier {
		c.Notes = append(c.Notes, fmt.Sprintf("The %s run was made again, because %s.", r.stage.name, old.result.TransientFault))
		for _, was := range old.probes {
			if now := r.find(was.name); !old.sight(was).through || now != nil && r.sight(now).through {
				continue
			}
			text := fmt.Sprintf("In an earlier try of the %s run, this did not hold: %s.", r.stage.name, was.name)
			switch was.expect {
			case Stopped:
				c.Problems = append(c.Problems, text)
			case Withheld:
				c.Notes = append(c.Notes, text)
			case Works, Delivered:
			}
		}
	}
	if r.result.TransientFault != "" {
		c.Notes = append(c.Notes, fmt.Sprintf("The last %s run counts, although %s.", r.stage.name, r.result.TransientFault))
	}
}
