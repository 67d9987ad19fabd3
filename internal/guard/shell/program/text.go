package program

const searchFlags = "-e,--regexp=pattern -f,--file=rules -A,--after-context= -B,--before-context= -C,--context= -m,--max-count= " +
	"-l,--files-with-matches:names -i,--ignore-case -v,--invert-match -F,--fixed-strings -w,--word-regexp "

const grepFlags = searchFlags + "-r,--recursive:recursive -R,--dereference-recursive:recursive+follow -d,--directories= -D,--devices= " +
	"--include=include --exclude=exclude --exclude-dir=skipdir --exclude-from= -E,--extended-regexp -P,--perl-regexp -L,--files-without-match:names " +
	"--color,--colour=? --label= --binary-files="

// textRows are the programs that read, search and rewrite text.
var textRows = []row{
	{"cat|tac|zcat|bzcat|xzcat|gzcat", "read...", "", "passes as:cat"},
	{"head|tail|ghead|gtail", "read...", "-n,--lines= -c,--bytes= -s,--sleep-interval= --pid=", "passes"},
	{"sort", "read...", "-o,--output=write -k,--key= -t,--field-separator= -S,--buffer-size= -T,--temporary-directory=", "passes"},
	{"uniq", "read write", "-f,--skip-fields= -s,--skip-chars= -w,--check-chars=", "passes"},
	{"shuf", "read...", "-n,--head-count= -o,--output=write -i,--input-range=", "passes"},
	{"less|more|most|view|rev|strings|od|hexdump|hd|expand|unexpand|fold|fmt|pr|column|comm|join|cmp|sum|cksum|wc|nl|look|zless", "read...", "", ""},
	{"md5|md5sum|shasum|sha1sum|sha256sum|sha512sum|b2sum", "read...", "-a,--algorithm=", ""},
	{"bat|batcat", "read...", "-l,--language= -r,--line-range= --style= --theme=", ""},
	{"cut|paste", "read...", "-d,--delimiter,--delimiters= -f,--fields= -c,--characters= -b,--bytes=", ""},
	{"base64|base32", "read...", "-d,-D,--decode -w,--wrap= -o,--output=write", "as:base64"},
	{"xxd", "read write", "-l= -s= -c= -g=", "words"},
	{"iconv", "read...", "-f,--from-code= -t,--to-code= -o,--output=write", ""},
	{"split|csplit", "read text...", "-l,--lines= -b,--bytes= -n,--number= -a=", "changes"},
	{"diff|colordiff|sdiff|diff3|delta|difft", "read...", "-r,--recursive:recursive -x,--exclude=exclude -I,--ignore-matching-lines= -U= -L,--label=", ""},
	{"envsubst", "text...", "", ""},

	{"grep|egrep|fgrep|ggrep|zgrep|ugrep", "pattern read...", grepFlags, "as:grep"},
	{"rgrep", "pattern read...", grepFlags, "recursive as:grep"},
	{"rg", "pattern read...", searchFlags + "-g,--glob=glob --iglob=glob -t,--type=type -T,--type-not= --type-add= -.,--hidden:hidden " +
		"--no-ignore,--no-ignore-vcs:ignored -u,--unrestricted:ignored -L,--follow:follow --files:lists+names --type-list:lists --files-without-match:names " +
		"-r,--replace= -M,--max-columns= -j,--threads= -d,--max-depth,--maxdepth= --max-filesize= --color= --colors= --sort= --sortr= -E,--encoding= " +
		"--ignore-file= --pre= --context-separator= --engine= -V,--version:lists -S,--smart-case", "recursive skips as:grep"},
	{"ag", "pattern read...", "-A,--after= -B,--before= -C,--context=? -m,--max-count= -G,--file-search-regex= -g=:lists --ignore,--ignore-dir=exclude " +
		"-l,--files-with-matches:names --hidden:hidden -U,--skip-vcs-ignores:ignored -u,--unrestricted:hidden+ignored -f,--follow:follow", "recursive skips as:grep"},
	{"ack", "pattern read...", "-A= -B= -C= -m= --ignore-dir=skipdir -t,--type=type -f:lists -l:names", "recursive as:grep"},

	{"sed|gsed", "pattern edit...", "-e,--expression=pattern -f,--file=rules -i,--in-place=?:inplace -I=?:inplace -l,--line-length=", "as:sed"},
	{"sd", "text text edit...", "-p,--preview:dry -f,--flags= -n=", "inplace"},
	{"awk|gawk|mawk|nawk", "pattern edit...", "-F,--field-separator= -v,--assign= -f,--file=rules -e,--source=pattern -i,--include=:inplace", "as:awk"},
	{"jq|gojq|jaq", "pattern read...", "-f,--from-file=rules --arg== --argjson== --rawfile==read --slurpfile==read --indent= -L=", ""},
	{"yq", "pattern edit...", yqFlags, ""},
	{"yq e|eval|ea|eval-all", "pattern edit...", "", ""},
	{"echo|printf", "text...", "", "ordered as:print"},
	{"openssl", "text...", "-in=read -out=write -keyout=write -key= -inkey= -CAfile= -CAkey= -CA= -signkey= -subj= -connect=url", "words"},
	{"openssl dgst|md5|sha1|sha256", "read...", "", ""},
	{"ssh-keygen", "text...", "-f= -t= -C= -N= -b=", "as:keygen"},
	{"ssh-add", "text...", "", ""},
}

const yqFlags = "-i,--inplace,--in-place:inplace -o,--output-format= -p,--input-format= -I,--indent= --from-file=rules --arg=="
