package program

const sshFlags = "-i= -F= -o= -J=url -c= "

// networkRows are the programs that talk to a host that the command names.
var networkRows = []row{
	{"curl", "url...", "--url=url -x,--proxy=url --socks5,--socks5-hostname,--preproxy=url -o,--output=write -O,--remote-name -D,--dump-header=write " +
		"-c,--cookie-jar=write -T,--upload-file=read -K,--config=read -d,--data,--data-ascii,--data-binary,--data-urlencode,--json=data --data-raw= " +
		"-F,--form=data --form-string= -H,--header=data -X,--request= -u,--user= -A,--user-agent= -e,--referer= -b,--cookie= -w,--write-out= " +
		"-m,--max-time= --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= --limit-rate= -r,--range= -C,--continue-at= " +
		"-E,--cert= --key= --cacert= --capath= --resolve= --connect-to= --unix-socket= --noproxy= --proto= --output-dir= --oauth2-bearer= " +
		"--interface= --aws-sigv4= --keepalive-time= --expect100-timeout= --speed-limit= --speed-time= --local-port= --ciphers= --tls-max= --cert-type= --key-type= --pass= --netrc-file= --parallel-max= --request-target= --variable= " +
		"--etag-save=write --etag-compare= -U,--proxy-user= --proxy-header= --proto-redir= --rate= --max-filesize= --url-query= --stderr=write --trace,--trace-ascii=write -z,--time-cond= -y= -Y= -h,--help", "as:network"},
	{"wget", "url...", "-O,--output-document=write -o,--output-file=write -a,--append-output=touch -P,--directory-prefix= -i,--input-file=read " +
		"--post-file,--body-file=read --post-data,--body-data= --header= --method= -U,--user-agent= -t,--tries= -T,--timeout= -w,--wait= --waitretry= " +
		"-l,--level= -e,--execute= --user= --password= --ca-certificate= --spider -nv -nc -np -nd -nH -h,--help", "as:network"},
	{"ssh", "url text...", sshFlags + "-p= -l= -L= -R= -D= -W= -E= -b= -m= -O= -S= -Q=:lists -G:lists", "ordered as:network"},
	{"sftp|ftp|telnet", "url text...", sshFlags + "-P= -b=read -l=", "as:network"},
	{"nc|ncat|netcat", "url text...", "-l,--listen:lists -p= -w= -q= -i= -s= -x=url -X= -e,--exec= -c,--sh-exec=? -G=", "as:network"},
	{"socat", "text...", "", "as:network"},
	{"scp", "source... dest", sshFlags + "-P= -l= -S= -r:recursive+follow", "as:remote-copy"},
	{"rsync", "source... dest", "-r,--recursive:recursive -a,--archive:recursive -L,--copy-links:follow -n,--dry-run:dry -e,--rsh= --exclude=exclude --include= " +
		"--exclude-from= --files-from= -f,--filter= --ignore-existing:keeps --delete,--del,--delete-delay,--delete-after,--delete-before,--delete-during,--delete-excluded " +
		"--remove-source-files --port= --chmod= --chown= --bwlimit=", "as:remote-copy"},
}
