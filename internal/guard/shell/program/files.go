package program

const copyFlags = "-t,--target-directory=into -T,--no-target-directory -n,--no-clobber:keeps -i,--interactive -S,--suffix= -f,--force "

// fileRows are the programs that list, copy, change and pack files.
var fileRows = []row{
	{"ls|dir|vdir|exa|eza|lsd", "text...", "-a,--all:hidden -A,--almost-all:hidden -d,--directory -R,--recursive -I,--ignore= -w,--width=", "as:ls"},
	{"stat|file|du|df|tree|lsattr|getfacl|namei|lsof|fuser|mountpoint|locate|mdls|pathchk|inotifywait", "text...", "", ""},
	{"readlink|realpath|dirname|basename|mktemp|pwd|date|seq|cygpath", "text...", "-p,--tmpdir=? -s,--suffix=? -d -f -e -m -t", "as:name"},
	{"which|whereis|type|hash|man|info|help|whatis|apropos|tldr|where", "text...", "", ""},
	{"sleep|kill|pkill|pgrep|killall|ps|uname|whoami|id|hostname|expr|bc|yes|tr|logger|say|notify-send|wait|tput|getent|umask|ulimit|complete|compgen|getopts", "text...", "", ""},
	{"find|gfind", "text...", "", "as:find"},
	{"fd|fdfind", "pattern text...", "-H,--hidden:hidden -I,--no-ignore,--no-ignore-vcs:ignored -u,--unrestricted:hidden+ignored -g,--glob -F,--fixed-strings " +
		"-e,--extension=type -t,--type= -E,--exclude=exclude -d,--max-depth= -S,--size= --changed-within= --changed-before= -j,--threads= " +
		"-x,--exec=command -X,--exec-batch=command", "skips as:fd"},

	{"cp|gcp", "source... dest", copyFlags + "-r,-R,--recursive:recursive -a,--archive:recursive -L,--dereference:follow -s,--symbolic-link --update=?", "as:copy"},
	{"mv|gmv", "source... dest", copyFlags, "as:move"},
	{"ln", "source... dest", copyFlags + "-s,--symbolic -n,--no-dereference", "as:link"},
	{"install", "source... dest", copyFlags + "-m,--mode= -o,--owner= -g,--group= -d,--directory", "as:copy"},
	{"ditto", "source... dest", "", "recursive as:copy"},
	{"rm|grm", "delete...", "-r,-R,--recursive:recursive -f,--force", "prefixes"},
	{"rimraf|trash|trash-put|del-cli", "delete...", "", "recursive"},
	{"unlink|rmdir", "delete...", "", ""},
	{"shred", "write...", "-n,--iterations= -s,--size=", ""},
	{"truncate", "write...", "-s,--size= -r,--reference=", ""},
	{"touch", "touch...", "-d,--date= -r,--reference= -t=", ""},
	{"mkdir", "folder...", "-m,--mode=", ""},
	{"chmod|chown|chgrp|chattr|chflags", "text...", "-R,--recursive:recursive --reference=", "as:chmod"},
	{"setfacl", "touch...", "-m,--modify= -x,--remove=", ""},
	{"tee", "write...", "-a,--append:keeps", "passes"},
	{"sponge", "write", "-a:keeps", ""},
	{"dd", "text...", "", "as:dd"},
	{"rename", "text delete...", "-n,--no-act:dry", ""},
	{"patch", "write read", "-i,--input=read -d,--directory=chdir -p,--strip= -o,--output=write -F,--fuzz= --dry-run:dry", "as:diff"},
	{"apply_patch|applypatch", "text...", "", "as:patch"},
	{"vi|vim|nvim|nano|emacs|ed|ex|pico|micro|notepad", "edit...", "-c= --cmd= -u= --eval=", "inplace"},
	{"dos2unix|unix2dos", "edit...", "", "inplace"},

	{"tar|gtar|bsdtar", "text...", "-c,--create -r,--append -u,--update -x,--extract,--get -t,--list -O,--to-stdout -f,--file= -C,--directory= " +
		"--exclude=exclude -X,--exclude-from= -T,--files-from= --exclude-vcs-ignores -h,--dereference:follow -I,--use-compress-program= " +
		"--strip-components= --transform= --remove-files", "recursive bundled as:tar"},
	{"cpio|pax", "text...", "-o,--create,-w -p,--pass-through:changes -i,--extract,-r:changes -O,-F,-f=write -H,-x=", "as:cpio"},
	{"zip", "text...", "-r,--recurse-paths:recursive -P,--password= -@", "follow as:zip"},
	{"7z|7za|7zz|rar", "text...", "", ""},
	{"7z|7za|7zz|rar a|u", "write read...", "", "recursive words"},
	{"7z|7za|7zz|rar x|e", "read text...", "", "changes"},
	{"unzip", "read text...", "-d=write -l:dry -p:dry -t:dry -Z:dry -x=", "changes"},
	{"gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|unzstd", "edit...", "-c,--stdout:dry -l,--list:dry -t,--test:dry -r,--recursive:recursive -o=write", "inplace"},
}
