package confine

import (
	"fmt"
	"strings"
)

// AppArmorProfile returns the profile under which Ubuntu, from 23.10, lets the
// binary make a user namespace. It restricts nothing.
func AppArmorProfile(binary string) string {
	var path strings.Builder
	for _, b := range []byte(binary) {
		// AppArmor reads the path as a glob, with variables.
		if b < ' ' || strings.IndexByte(`"\*?[]{}^@,`, b) >= 0 {
			fmt.Fprintf(&path, `\%03o`, b)
		} else {
			path.WriteByte(b)
		}
	}
	return `# Lets Heeler run an agent's shell calls in a user namespace.
abi <abi/4.0>,
include <tunables/global>

profile heeler "` + path.String() + `" flags=(unconfined) {
  userns,

  include if exists <local/heeler>
}
`
}
