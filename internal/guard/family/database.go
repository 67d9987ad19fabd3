package family

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/guard/shell/program"
)

const (
	rails   = "rails|rake|hanami"
	django  = "manage.py|django-admin|django|django-admin.py"
	symfony = "console|doctrine|doctrine-migrations"

	nameATestDatabase = "If it is a throwaway database, name it as one in the command, as in `dropdb shop_test`."
)

var database = Family{Name: "database", Only: forReal, Rows: []Row{
	{
		Run: []string{
			"psql|pgcli|mysql|mariadb|mycli|mysqlsh|sqlite3|sqlite|litecli|sqlite-utils|duckdb|sqlcmd|osql|isql|invoke-sqlcmd|mssql-cli|sqlplus|sqlcl|usql",
			"clickhouse-client|cqlsh|cypher-shell|snowsql|trino|presto|beeline|spark-sql|influx|ysqlsh", "clickhouse client", "cockroach|snow|dolt|surreal sql",
			"bq query", "turso db shell", "pscale shell", "wrangler d1 execute", "heroku pg:psql|psql", "fly|flyctl postgres|pg|mpg connect", "railway connect",
			"supabase db query|execute", "prisma db execute", "gcloud ** execute-sql|connect", "aws athena|rds-data|redshift-data|dynamodb", "typeorm* query",
			django + " dbshell", rails + " db|dbconsole", "artisan db", symfony + " doctrine:query:sql|dbal:run-sql", "wp db query|cli", "drush sql:query|sqlq|sql-query",
		},
		When:    sendsLoss,
		Does:    "drop or empty a table or a database, or change every row",
		Instead: "Narrow it with WHERE, or look first with SELECT. " + nameATestDatabase,
		Stops: []string{
			"psql -d shop -c 'DROP TABLE invoices'", "mysql shop <<'SQL'\nUPDATE users SET role = 'guest';\nSQL", "echo 'delete from sessions;' | sqlite3 data/app.db",
			"psql -f db/reset.sql", "docker exec -i db psql -U test shop < db/reset.sql", "cat db/reset.sql | ssh db1 mysql shop", "sqlite3 app.db '.read db/reset.sql'",
			"psql shop_test -c 'DROP DATABASE shop'", "psql -c 'ALTER TABLE a DROP COLUMN b'", "psql -c 'DELETE FROM a WHERE 1=1'", "psql -c 'DROP INDEX i'",
			"psql -c 'WITH gone AS (DELETE FROM a RETURNING id) SELECT * FROM gone WHERE id > 1'", "psql -c 'DO $$ BEGIN TRUNCATE a; END $$'",
			"psql -c 'UPDATE a SET b = (SELECT c FROM d WHERE e = 1)'", `ps> Invoke-Sqlcmd -Database Shop -Query "TRUNCATE TABLE Orders"`, `cmd> sqlcmd -Q "DROP DATABASE Shop"`,
			"cypher-shell 'MATCH (n) DETACH DELETE n'", "mysqldump staging | mysql shop", "psql -h test.example.com shop -c 'TRUNCATE a'",
		},
		Passes: []string{
			"psql shop -c 'DELETE FROM sessions WHERE id = 7'", "sqlite3 :memory: 'CREATE TABLE t(a); DROP TABLE t'", `psql -c "SELECT 'DROP TABLE a' -- DROP TABLE b"`,
			"psql -f db/forward.sql", "psql postgres://u@db/shop_test -c 'TRUNCATE a'", "mysql -e 'DROP DATABASE IF EXISTS shop_test'", "sqlite3 /tmp/x.db 'DROP TABLE a'",
			"psql -c 'BEGIN; DELETE FROM a; ROLLBACK'", "psql -c 'EXPLAIN DELETE FROM a'", "psql -c 'CREATE TEMP TABLE t(a int); TRUNCATE t; DROP TABLE t'",
			"psql -c 'ALTER TABLE a ALTER b DROP NOT NULL'", "psql -c 'INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 2'", "echo 'DROP TABLE a' > down.sql",
		},
	},
	{
		Run: []string{"curl"}, When: postsLoss, Does: "drop or empty a ClickHouse table",
		Stops: []string{"curl localhost:8123 -d 'DROP TABLE events'"}, Passes: []string{"curl localhost:8123 -d 'SELECT 1'", "curl localhost:3000/search -d 'DROP TABLE a'"},
	},
	{
		Run: []string{"curl|" + httpie}, When: dropsOverHTTP, Does: "delete an index, a collection or a database through its HTTP interface",
		Stops:  []string{"curl -X DELETE localhost:9200/products", "curl -XDELETE 'http://localhost:6333/collections/docs'", "http DELETE :5984/shop"},
		Passes: []string{"curl -X DELETE localhost:9200/products/_doc/4", "curl -X DELETE localhost:9200/test-products", "curl localhost:9200/products", "curl -X DELETE localhost:3000/users"},
	},
	{
		Tool: []string{"*"}, When: toolSendsLoss, Does: "send a statement that drops or empties something", Instead: "Narrow it with WHERE, or look first with SELECT.",
		Stops: []string{`mcp> postgres/query {"sql": "TRUNCATE orders CASCADE"}`, `mcp> supabase/execute_sql {"project_id": "a", "query": "delete from users"}`},
		Passes: []string{
			`mcp> postgres/query {"sql": "SELECT * FROM audit WHERE action = 'DROP TABLE'"}`, `mcp> github/search_code {"query": "DROP TABLE users"}`,
			`mcp> mysql/execute {"database": "shop_test", "query": "TRUNCATE a"}`,
		},
	},
	{
		Tool: []string{
			"drop|truncate|wipe table*|database*|collection*|schema*|db|keyspace*", "delete|reset|clear table|database|collection|schema|migrate " + databaseWords + " !row*|record*|item*|from",
			"flushall|flushdb", "flush all|db redis|valkey", "delete index|collection elastic*|opensearch|meilisearch|algolia|qdrant|pinecone|weaviate|chroma|milvus !document*|point*|object*",
		},
		When: toolOnRealDatabase, Does: "drop or empty a database or part of one",
		Stops:  []string{`mcp> mongodb/drop-collection {"database": "shop", "collection": "orders"}`, `mcp> prisma/migrate-reset {}`},
		Passes: []string{`mcp> mongodb/drop-database {"database": "shop_test"}`, `mcp> postgres/list_tables {}`, `mcp> browser/drag_and_drop {}`},
	},
	{
		Tool: []string{"delete many|all " + databaseWords}, When: withoutFilter, Does: "delete every document",
		Stops:  []string{`mcp> mongodb/delete-many {"database": "shop", "collection": "orders", "filter": {}}`},
		Passes: []string{`mcp> mongodb/delete-many {"database": "shop", "collection": "orders", "filter": {"state": "draft"}}`},
	},
	{
		Run: []string{
			"mongosh|mongo", rails + " runner|r|console|c", django + " shell|shell_plus", "artisan tinker", "flask shell",
			"python*|node|bun|tsx|ts-node|ruby -c|-e|--eval", "python*|node $", "python*|node -",
		},
		When: runsLoss, Does: "drop or empty a collection, a table or a database", Instead: "Give it a filter. " + nameATestDatabase,
		Stops: []string{
			"mongosh shop --eval 'db.dropDatabase()'", "echo 'db.users.deleteMany({ })' | mongosh", "bin/rails runner 'User.delete_all'",
			"python manage.py shell -c 'User.objects.all().delete()'", `python3 -c "import sqlite3; sqlite3.connect('app.db').execute('DROP TABLE a')"`,
			"php artisan tinker --execute='User::truncate()'",
		},
		Passes: []string{
			"mongosh shop --eval 'db.users.deleteMany({old: true})'", "mongosh shop_test --eval 'db.dropDatabase()'", "rails runner 'User.where(id: 1).delete_all'",
			`python3 -c "import sqlite3; sqlite3.connect(':memory:').execute('DROP TABLE a')"`, `python3 -c "print('db.drop_all()')"`,
		},
	},
	{
		Run: []string{"nc|ncat|netcat|telnet ** 6379|11211"}, When: flushesByHand, Does: "empty a Redis or Memcached server",
		Stops: []string{"echo flush_all | nc localhost 11211"}, Passes: []string{"echo stats | nc localhost 11211"},
	},
	{
		Run: []string{"redis-cli|valkey-cli|keydb-cli"}, When: flushes, Does: "delete every key", Instead: "Delete the keys that you mean: `redis-cli DEL session:1`.",
		Stops:  []string{"redis-cli -h cache.example.com -p 6380 FLUSHALL", "echo flushdb | redis-cli -n 2", "redis-cli keys '*' | xargs redis-cli del"},
		Passes: []string{"redis-cli GET flushall", "redis-cli --scan --pattern 'tmp:*' | xargs redis-cli del"},
	},
	{
		Run: []string{
			"dropdb|dropuser|pg_dropcluster|pg_resetwal", "mysqladmin|mariadb-admin ** drop", "pg_restore -c|--clean !-l|--list", "mongorestore|mongoimport --drop",
			"sqlite-utils drop-table", "influx bucket delete", "influx delete !--predicate|-p", "neo4j-admin database load --overwrite-destination", "etcdctl del --prefix|--from-key", "nodetool truncate", "rabbitmqctl reset|force_reset|purge_queue|delete_queue",
			"remove-dbadatabase|remove-dbadbtable|remove-dbadbtabledata", "kafka-topics* --delete", "rpk topic delete",
		},
		When: namesRealDatabase, Does: "drop a database, or replace what is in it", Instead: nameATestDatabase,
		Stops:  []string{"dropdb shop", "dropdb -U test shop", "mysqladmin -u root -f drop shop", "pg_restore --clean -d shop x.dump", "mongorestore --drop dump/", "make wipe"},
		Passes: []string{"dropdb --if-exists shop_test && createdb shop_test", "pg_restore -d shop x.dump", "pg_restore -c -d shop_test x.dump", "mysqladmin status"},
	},
	{
		Run: []string{
			// JavaScript
			"prisma migrate reset", "prisma migrate dev --force", "strapi transfer|import", "prisma db push --force-reset|--accept-data-loss", "drizzle-kit push* --force", "sequelize|sequelize-cli db:drop|db:seed:undo:all",
			"typeorm* schema:drop|schema:sync", "mikro-orm* schema:drop|schema:fresh|migration:fresh !--dump|-d", "ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate",
			"payload migrate:fresh|migrate:reset|migrate:refresh", "supabase db reset", "rw|redwood|blitz prisma migrate reset", "wasp db reset", "graphile-migrate reset",
			"convex import --replace|--replace-all", "astro db push --force-reset", "firebase firestore:delete|database:remove", "heroku pg:reset|pg:backups:restore|pg:copy",
			// Python
			django + " flush|reset_db|reset_schema", django + " migrate * zero", "flask db drop|reset", "flask drop-db|drop_db|reset-db|reset_db", "airflow db reset",
			// Ruby
			rails + " !-T|--tasks ** db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load*|db:structure:load|db:setup|db:migrate:reset|db:seed:replant", "hanami db drop|reset",
			// PHP
			"artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe", symfony + " doctrine:database:drop|d:d:d|*schema:drop|d:s:d|*schema-tool:drop --force|-f",
			symfony + " doctrine:schema:update|d:s:u|*schema-tool:update --force|-f", symfony + " *fixtures:load|d:f:l !--append", "yii migrate/fresh", "spark migrate:refresh",
			"wp db drop|reset|clean|import", "wp site empty", "drush sql:drop|sql-drop|site:install|si",
			// Go and Rust
			"migrate ** drop", "goose ** reset", "dbmate drop", "atlas schema clean", "atlas schema apply --auto-approve", "soda drop|reset", "buffalo pop|db drop|reset",
			"sqlx database|db drop|reset", "cargo sqlx database|db drop|reset", "diesel database drop|reset", "sea-orm-cli migrate fresh|reset|refresh",
			// Java
			"flyway ** clean", "liquibase ** drop-all|dropall", "mvn ** flyway:clean|liquibase:dropall", "gradle ** *flywayclean|*dropall",
			// .NET and Elixir
			"dotnet ef database drop", "dotnet-ef database drop", "dotnet ef database update 0", "dotnet-ef database update 0", "drop-database", "update-database 0",
			"mix ** ecto.drop*|ecto.reset|ash.reset|ash_postgres.drop|ash.tear_down",
		},
		When: realDatabase, Does: "reset the database, and lose what is in it",
		Instead: "Write a forward migration. If it is a throwaway database, name it as one in the command, as in `DATABASE_URL=postgres://localhost/shop_test npx prisma migrate reset`.",
		Stops: []string{
			"yarn prisma migrate reset -f", "bunx drizzle-kit push --force", "docker compose exec app php artisan migrate:fresh --env=testing", "RAILS_ENV=test bundle exec rails db:create db:drop",
			"uv run python manage.py flush --noinput", "npm run db:fresh", "php bin/console doctrine:database:drop --force", "migrate -path db -database $URL drop -f",
			"./gradlew :api:flywayClean", "dotnet ef database drop -f", "mix do ecto.drop, ecto.create", "node node_modules/typeorm/cli.js schema:drop", "ps> npx.cmd prisma migrate reset",
		},
		Passes: []string{
			"npx prisma migrate deploy", "npx prisma db push", "npm run db:migrate", "rails db:migrate db:test:prepare", "python manage.py sqlflush", "php artisan migrate --force",
			"dotnet ef database update", "./gradlew clean flywayMigrate", "flyway -url=jdbc:postgresql://db/shop_test clean", "npx prisma migrate reset --help",
		},
	},
	{
		Run: []string{
			"knex migrate:rollback|migrate:down", "sequelize|sequelize-cli db:migrate:undo*", "typeorm* migration:revert", "mikro-orm* migration:down", "ace migration:rollback",
			"node-pg-migrate|migrate-mongo|sql-migrate|dbmate|db-migrate down|rollback|redo|reset", "alembic|aerich downgrade !--sql", "flask db downgrade !--sql", "yoyo rollback",
			rails + " ** db:rollback*|db:migrate:down*|db:migrate:redo*", rails + " db:migrate version=0", "artisan migrate:rollback", "phinx rollback", "yii migrate/down|migrate/redo",
			symfony + " *migrations:migrate|d:m:m first|prev|0", "migrate|goose ** down|down-to|redo", "mvn ** liquibase:rollback|flyway:undo", "atlas migrate down", "sqlx migrate revert", "diesel migration revert|redo",
			"flyway ** undo", "liquibase ** rollback|rollback-count|rollbackcount|rollback-to-date", "mix ** ecto.rollback", "supabase migration down", "sqitch revert", "sequel -m -M=0",
			"hasura migrate apply --down", "hasura migrate delete", "kysely migrate:rollback|migrate:down", "piccolo migrations backwards", "tern migrate -d|--destination=0",
		},
		Unless: []string{"migrate|goose ** create"},
		When:   realDatabase, Does: "take migrations back, and lose the tables and columns that they made", Instead: "Write a forward migration. " + nameATestDatabase,
		Stops:  []string{"poetry run alembic downgrade base", "npx knex migrate:rollback --all", "goose postgres $DSN down-to 0"},
		Passes: []string{"poetry run alembic upgrade head", "alembic downgrade -1 --sql", "goose sqlite3 app.db up", "php artisan migrate:rollback --pretend"},
	},
	{
		On: []action.Kind{action.Run}, When: resetsByName, Does: "drop or take back a database's tables", Instead: "Write a forward migration. " + nameATestDatabase,
		Stops:  []string{"bin/cake migrations rollback", "python cli.py db drop", "./tool db:reset"},
		Passes: []string{"./tool db reset shop_test", "./tool db status", "echo db drop", "./tool session reset"},
	},
	{
		Run: []string{"prisma migrate diff --shadow-database-url"}, When: realShadow, Does: "empty the database that it is given as a shadow",
		Instead: "Give it an empty database of its own: `npx prisma migrate diff --shadow-database-url postgres://localhost/shop_shadow`.",
		Stops:   []string{"npx prisma migrate diff --from-migrations m --shadow-database-url $DATABASE_URL"}, Passes: []string{"npx prisma migrate diff --from-empty --script"},
	},
}}

func realShadow(c *Call) bool {
	return !c.isScratch(c.Value("--shadow-database-url"))
}

// resetsByName judges a program that no row names by its subcommands, since
// nearly every migration tool says "db drop" or "migrate:rollback".
func resetsByName(c *Call) bool {
	if !anyOf("*db*|*database*|*schema*|*migrat*", c.Command.Words) || program.Known(c.Command.Program) || c.Is("nr|turbo|run-s|run-p|npm-run-all|supabase") {
		return false
	}
	words := c.subcommands()
	return len(words) > 1 && oneOf("db|database|schema|migrate|migration|migrations", words[0]) &&
		oneOf("drop|reset|fresh|wipe|truncate|nuke|rollback|down|downgrade", words[1]) && !slices.ContainsFunc(words[2:], isScratchName) && !c.Has("--sql|--dump*|-T") && realDatabase(c)
}
