// Release builds Heeler's archives and packages, and their checksums. Run it at the
// root of the source tree:
//
//	go run ./tools/release [-out dist] [-only linux/amd64] [-formats archive,npm] [-url ADDRESS] [-scope @org]
//
// The same source, flags and Go version give the same bytes.
package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
)

func main() {
	var o options
	flag.StringVar(&o.out, "out", "dist", "the folder below which the release's own folder is made")
	flag.StringVar(&o.only, "only", "", "build only this platform: "+strings.Join(platformNames(), ", "))
	flag.StringVar(&o.formats, "formats", strings.Join(formats, ","), "the kinds of package to build")
	flag.StringVar(&o.url, "url", "", "the `address` at which you will publish the -out folder; Homebrew and Scoop need it")
	flag.StringVar(&o.scope, "scope", "", "your npm `@scope`, for the packages' names")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "release: unexpected argument %q; see -help\n", flag.Arg(0))
		os.Exit(2)
	}
	r, err := newRelease(".", o)
	if err == nil {
		err = r.build(os.Stdout, os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}
