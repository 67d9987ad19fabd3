package policy

// Log is the [log] table.
type Log struct {
	// Detail adds a stop's command or path to its line, with secrets redacted.
	Detail bool `toml:"detail"`
}

// KeepsStops reports whether a stopped call is kept for `heeler why`. Version 1 has
// promised to store nothing of a call.
func (p *Policy) KeepsStops() bool { return p.Version >= 2 }

func (r *report) log(d *document) {
	if d.Log != nil && d.Version == 1 {
		r.addf(Spot{Table: "log"}, "[log] needs policy version 2; run `heeler upgrade` first")
	}
}

// log keeps the detail that any of the files asks for.
func (f *folder) log(docs []*document) {
	for _, doc := range docs {
		if doc.Log != nil && f.Log.Detail && !doc.Log.Detail {
			f.overrule(doc, Spot{Table: "log", Key: "detail"}, "detail = false")
		} else if doc.Log != nil {
			f.Log = *doc.Log
		}
	}
}

func (c *comparison) log() {
	if c.old.Log.Detail && !c.Log.Detail {
		c.addf(Spot{Table: "log", Key: "detail"}, "stops are no longer logged with their command or path")
	}
}
