package policy

import (
	"strings"
	"unicode"
)

// maxInstall is the longest install command, in bytes.
const maxInstall = 2000

// install checks the command that teammates will copy into a terminal, so what they see must be all of it.
func (r *report) install(d *document) {
	hidden := func(c rune) bool {
		return c != '\n' && c != '\t' && (!unicode.IsPrint(c) || unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
	}
	switch at := (Spot{Key: "install"}); {
	case d.Install == "":
	case d.Version == 1:
		r.addf(at, `"install" needs policy version 2; run `+"`heeler upgrade`"+` first`)
	case len(d.Install) > maxInstall:
		r.addf(at, `"install" is longer than %d bytes; commit a script, and name that`, maxInstall)
	case strings.ContainsFunc(d.Install, hidden):
		r.addf(at, `"install" holds a control or invisible character; type it again, and write a Windows path in single quotes`)
	}
}
