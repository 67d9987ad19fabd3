package policy

func (r *report) minimal(d *document) {
	if d.Minimal != nil && d.Version == 1 {
		r.addf(Spot{Key: "minimal"}, `"minimal" needs policy version 2; run `+"`heeler upgrade`"+` first`)
	}
}

// minimal lets the highest layer that has the key decide.
func (f *folder) minimal(doc *document) {
	if doc.Minimal != nil {
		f.Minimal = *doc.Minimal
	}
}

func (c *comparison) minimal() {
	if c.Minimal && !c.old.Minimal {
		c.addf(Spot{Key: "minimal"}, "the built-in instructions, skills and agents are left out")
	}
}
