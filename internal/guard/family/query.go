package family

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
)

// isScratchName reports whether a database's name, file or URL says that it is
// for tests, temporary or in memory. A host's or a user's name says nothing.
func isScratchName(name string) bool {
	if strings.Contains(name, ":memory:") || strings.Contains(name, "mode=memory") || strings.Contains(name, ":mem:") {
		return true
	}
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		_, name, _ = strings.Cut(rest, "/")
		name, _, _ = strings.Cut(name, "?")
	}
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == ';' || r == ' ' }) {
		if key, value, _ := strings.Cut(field, "="); oneOf("dbname|database|databasename", strings.ToLower(key)) {
			name = value
		}
	}
	words := match.NameWords(name)
	return !strings.ContainsAny(name, " =") && !anyOf("prod|production|live", words) &&
		anyOf("test|tests|testing|testdb|unittest|pytest|tmp|tmpdb|temp|temporary|scratch|throwaway|shadow", words)
}

// isScratch is isScratchName, where the folders above the project do not count.
func (c *Call) isScratch(name string) bool {
	if name == action.Unknown {
		// As in "$TEST_DATABASE_URL".
		return slices.ContainsFunc(variables(c.Source), func(variable string) bool {
			return isScratchName(variable) && anyOf("database|db|dsn|url|uri", match.NameWords(variable))
		})
	}
	for _, top := range [...]string{c.Root, c.Disk.Home} {
		if _, rest, inside := strings.Cut(name, top+"/"); inside && top != "" {
			return isScratchName(rest)
		}
	}
	return isScratchName(name)
}

// namesScratch reports whether the command itself names its database, by a flag,
// a URL or a variable, and every such name is a scratch one.
func (c *Call) namesScratch() (scratch, named bool) {
	names := c.Values("--dbname|--database|--db|--url|-url|-database|--db-url|--database-url|--uri|--connection|--keyspace")
	if c.Is("psql|pgcli|pg_restore|sqlcmd|mongorestore|cockroach|clickhouse*|snowsql") {
		names = append(names, c.Values("-d")...)
	} else if c.Is("mysql|mariadb|mycli") {
		names = append(names, c.Values("-D")...)
	}
	for _, word := range c.Operands() {
		if strings.Contains(word, "://") && !strings.ContainsAny(word, " \n") && !strings.HasPrefix(word, "file://") {
			names = append(names, word)
		}
	}
	if len(names) == 0 && !c.Is("psql|mysql|mariadb|sqlite3|duckdb|mongo*|redis-cli") {
		for name := range strings.FieldsSeq("DATABASE_URL DATABASE_URI DB_URL DB_NAME DB_DATABASE DATABASE_NAME DATABASE_PATH DB_PATH POSTGRES_URL " +
			"PGDATABASE SQLALCHEMY_DATABASE_URI MONGODB_URI GOOSE_DBSTRING") {
			if value := c.Var(name); value != "" {
				names = append(names, value)
			}
		}
	}
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !c.isScratch(name) }), len(names) > 0
}

func realDatabase(c *Call) bool {
	scratch, _ := c.namesScratch()
	return !scratch
}

// clientOperands returns a client's operands without the values of the flags
// that say how to connect and what to run.
func (c *Call) clientOperands() []string {
	values := c.Values("-U|-u|-h|-H|-S|-P|-f|-c|-e|-o|-v|-Q|-i|--user*|--host*|--port|--password|--file|--eval|--command|--execute|--query|--maintenance-db|-cmd|-init|-separator")
	return slices.DeleteFunc(c.Operands(), func(word string) bool {
		i := slices.Index(values, word)
		if i >= 0 {
			values = slices.Delete(values, i, i+1)
		}
		return i >= 0
	})
}

// onScratch reports whether a client connects to a scratch database.
func (c *Call) onScratch() bool {
	if scratch, named := c.namesScratch(); named {
		return scratch
	}
	operands := c.clientOperands()
	switch {
	case c.Is("sqlite3|sqlite|duckdb"):
		// Without a file these work in memory.
		return len(operands) == 0 && !strings.Contains(strings.ToLower(c.Command.Input), ".open") || len(operands) > 0 && (c.isScratch(operands[0]) || c.isScratch(c.Disk.Abs(c.Command.Dir, operands[0])))
	case len(operands) == 0:
		return c.isScratch(c.Var("PGDATABASE"))
	}
	return slices.ContainsFunc(operands, func(word string) bool { return !strings.HasSuffix(word, ".js") && c.isScratch(word) })
}

func namesRealDatabase(c *Call) bool { return !c.onScratch() }

// sent returns all that a client may send: its words, its input, and the files
// that either names.
func (c *Call) sent() []string {
	texts := append(c.Operands(), c.Command.Input)
	for _, f := range c.flags {
		switch {
		case f.name[1] != '-' && len(f.name) > longestCluster:
			texts = append(texts, f.word()[2:])
		case f.attached:
			texts = append(texts, f.value)
		case strings.Contains(f.name, "\n"):
			texts = append(texts, f.word()) // SQL that starts with a comment
		}
	}
	files := append(c.Values("-f|--file|-i|-init|-inputfile|--queries-file|--filename"), c.Command.InputFile)
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if verb, name, _ := strings.Cut(strings.TrimSpace(line), " "); oneOf(`.read|\i|\ir|\include|source|\.`, strings.ToLower(verb)) {
				files = append(files, strings.Trim(name, `;'" `))
			} else if name == "" && (strings.HasPrefix(verb, "@") || strings.HasSuffix(verb, ".js")) {
				files = append(files, strings.TrimPrefix(verb, "@"))
			}
		}
	}
	texts = append(texts, c.texts(files)...)
	for _, feeder := range c.feeders() {
		if feeder.Is("cat") {
			texts = append(texts, feeder.texts(feeder.Operands())...)
		} else if feeder.Is("pg_dump|pg_dumpall -c|--clean", "mysqldump|mariadb-dump !--skip-add-drop-table !--no-create-info", django+" sqlflush") ||
			feeder.Is("psql|mysql|mariadb|sqlite3|sed|awk") && anyOf("*drop table*|*truncate *", feeder.Command.Words) {
			texts = append(texts, "drop table written") // by the feeder
		}
	}
	return texts
}

// maxFiles bounds the files that are read for one command.
const maxFiles = 256

func (c *Call) texts(files []string) (texts []string) {
	for _, name := range files[:min(len(files), maxFiles)] {
		if name != "" && c.Command.File != nil {
			text, _ := c.Command.File(name)
			texts = append(texts, text)
		}
	}
	return texts
}

// sendsLoss reports whether a client sends SQL that loses data.
func sendsLoss(c *Call) bool {
	return losesData(strings.Join(c.sent(), "\n;"), c.onScratch())
}

// postsLoss is sendsLoss for ClickHouse's HTTP interface, by its two ports.
func postsLoss(c *Call) bool {
	return anyOf("*:8123*|*:8443*", c.Operands()) && !anyOf("*database=*test*", c.Operands()) &&
		losesData(strings.Join(append(c.Values("-d|--data*"), c.Command.Input), "\n;"), false)
}

// dropsOverHTTP knows Elasticsearch, CouchDB, Qdrant and Meilisearch by their ports.
func dropsOverHTTP(c *Call) bool {
	return c.method() == "DELETE" && slices.ContainsFunc(c.Operands(), func(url string) bool {
		url, _, _ = strings.Cut(url, "?")
		for _, top := range [...]string{":9200/", ":5984/", ":6333/collections/", ":7700/indexes/"} {
			if _, name, found := strings.Cut(strings.TrimSuffix(url, "/"), top); found {
				return !strings.Contains(name, "/") && !isScratchName(name)
			}
		}
		return false
	})
}

// runsLoss reports whether a shell such as mongosh, or inline code, empties something.
func runsLoss(c *Call) bool {
	if !c.Is("mongo*") {
		return realDatabase(c) && slices.ContainsFunc(append(c.Values("-c|-e|--eval|--execute|--command"), c.Command.Input, c.lastOperand()), codeLoses)
	}
	return !c.onScratch() && slices.ContainsFunc(c.sent(), codeLoses)
}

func (c *Call) lastOperand() string {
	if operands := c.Operands(); len(operands) > 0 {
		return operands[len(operands)-1]
	}
	return ""
}

// codeLoses finds the calls by which drivers and ORMs empty a table or a
// database. Text inside a string is no call, unless it is SQL that one is given.
func codeLoses(code string) bool {
	var bare strings.Builder
	var queries []string
	for code != "" {
		i := strings.IndexAny(code, "'\"`")
		if i < 0 {
			i = len(code)
		}
		bare.WriteString(strings.Join(strings.Fields(code[:i]), ""))
		if i == len(code) {
			break
		}
		var inside string
		inside, code = cutString(code[i:])
		switch before := strings.ToLower(bare.String()[max(0, bare.Len()-24):]); {
		case oneOf("*connect(|*database(|*databasesync(|*getsiblingdb(|*engine(", before) && isScratchName(inside):
			return false
		case oneOf("*.execute(|*.execute(f|*.execute(text(|*.executescript(|*.exec(|*.query(|*.run(|*.prepare(|*.raw(|*.sql(|*statement(|*unsafe(|*executeraw|*sql", before):
			queries = append(queries, inside)
		}
		bare.WriteString("''")
	}
	text := bare.String()
	return losesData(strings.Join(queries, "\n;"), false) || wipesModel(text) || slices.ContainsFunc([]string{
		".dropDatabase(", ".drop()", ".deleteMany()", ".deleteMany({})", ".delete_many({})", ".remove({})", ".updateMany({},", ".update_many({},",
		".drop_all(", ".drop_database(", ".drop_collection(", ".objects.all().delete(", "::truncate(", ")->truncate(", "::query()->delete(",
		"Schema::drop", "table('')->delete(", ".flushall(", ".flushdb(", ".sync({force:true",
	}, func(call string) bool { return strings.Contains(text, call) })
}

// wipesModel finds Active Record's User.delete_all, as against a relation's.
func wipesModel(code string) bool {
	for _, call := range [...]string{".delete_all", ".destroy_all", ".update_all"} {
		if before, _, found := strings.Cut(code, call); found {
			before = strings.TrimSuffix(strings.TrimSuffix(before, ".all"), ".unscoped")
			name := before[strings.LastIndexFunc(before, func(r rune) bool { return r > 'z' || !isWordByte(byte(r)) })+1:]
			if name != "" && name[0] <= 'Z' {
				return true
			}
		}
	}
	return false
}

// flushes reports whether a Redis client is told to empty a database.
func flushes(c *Call) bool {
	commands := c.clientOperands()
	commands = slices.DeleteFunc(commands, func(word string) bool { return slices.Contains(c.Values("-p|-n|-a|-s"), word) })
	commands = commands[:min(1, len(commands))]
	for line := range strings.Lines(c.Command.Input) {
		verb, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		commands = append(commands, verb)
	}
	everyKey := slices.ContainsFunc(c.feeders(), func(f *Call) bool {
		return f.Is("*-cli --scan !--pattern") || f.Is("*-cli") && f.lastOperand() == "*"
	})
	scripted := anyOf("eval", commands) && anyOf("*call(*flush*", c.Operands())
	return anyOf("flushall|flushdb", commands) || scripted || everyKey && anyOf("del|unlink", commands)
}

func flushesByHand(c *Call) bool {
	return anyOf("flush_all*|flushall*|flushdb*", strings.Fields(c.Command.Input))
}

const databaseWords = "*sql*|*db|database*|postgres*|pg|supabase|neon|prisma|mongo*|redis|clickhouse|snowflake|bigquery|oracle|turso|planetscale|d|" +
	"cockroach*|databricks|neo|cypher|motherduck|dbhub|athena|redshift|query|migration"

// toolSendsLoss reports whether an MCP tool is given SQL that loses data.
func toolSendsLoss(c *Call) bool {
	if c.IsTool("explain|validate|format|lint|analyze|search|docs|save") {
		return false
	}
	scratch := !toolOnRealDatabase(c)
	return slices.ContainsFunc(c.Args, func(arg action.Arg) bool {
		key := match.NameWords(arg.Key)
		return (anyOf("sql|statement|statements|cypher", key) || anyOf("query|queries|command|script", key) && c.IsTool(databaseWords+"|execute|exec") ||
			anyOf("code", key) && c.IsTool("tinker|console|rails|django|mongo*")) &&
			(losesData(arg.Value, scratch) || !scratch && (codeLoses(arg.Value) || oneOf("flushall*|flushdb*", strings.ToLower(arg.Value))))
	})
}

func toolOnRealDatabase(c *Call) bool {
	return c.Kind != action.MCP || !c.isScratch(c.Arg("database|db|dbname|db_name|databasename|database_name|db_path|connectionstring"))
}

// withoutFilter reports whether an MCP tool is told nothing but where to work.
func withoutFilter(c *Call) bool {
	return toolOnRealDatabase(c) && !slices.ContainsFunc(c.Args, func(arg action.Arg) bool {
		return !oneOf("database*|db*|collection*|table*|connection*", strings.ToLower(arg.Key)) && arg.Value != "{}"
	})
}
