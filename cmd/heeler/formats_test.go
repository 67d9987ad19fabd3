package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/testutil"
)

func validate(t *testing.T, file string, document []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(testutil.Root(), file))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	if err != nil {
		t.Fatalf("%v\n%s", err, document)
	}
	return schema.Validate(value)
}

func TestSARIFIsValid(t *testing.T) {
	const schema = ".cache/sarif/schema.json"
	if _, err := os.Stat(filepath.Join(testutil.Root(), schema)); err != nil {
		testutil.Missing(t, "the SARIF schema is not installed; run scripts/test")
	}
	r := testutil.NewRepo(t).Govern("", "codex")
	if err := validate(t, schema, []byte(r.Must("check", "--format", "sarif"))); err != nil {
		t.Error(err)
	}
	r.Write("AGENTS.override.md", "", "my clé #1.pem", "")
	r.Commit()
	out, code := r.Heeler("check", "--strict", "--against", "HEAD~2", "--format", "sarif")
	if err := validate(t, schema, []byte(out)); err != nil || code != 1 || !strings.Contains(out, `"my%20cl%C3%A9%20%231.pem"`) || !strings.Contains(out, `"note"`) {
		t.Errorf("exit %d, %v\n%s", code, err, out)
	}
}

type schemaNode struct {
	Properties  map[string]schemaNode
	Items       *schemaNode
	Enum        []string
	Description string
	Default     json.RawMessage
}

const schemaFile = "schema/policy.schema.json"

func policySchema(t *testing.T) (schema schemaNode) {
	t.Helper()
	decodeJSON(t, sources(t, "^"+schemaFile)[schemaFile], &schema)
	return schema
}

func (n schemaNode) keys() []string {
	if n.Items != nil {
		return n.Items.keys()
	}
	return slices.Sorted(maps.Keys(n.Properties))
}

func TestThePolicySchemaIsInStep(t *testing.T) {
	schema := policySchema(t)
	agree := func(what string, inSchema, inCode []string) {
		if slices.Sort(inCode); !slices.Equal(inSchema, inCode) {
			t.Errorf("%s: the schema has %v, and the code %v", what, inSchema, inCode)
		}
	}
	agree("top-level keys", schema.keys(), policy.Keys())
	for name, table := range schema.Properties {
		agree(name, table.keys(), policy.Keys(name))
	}
	agree("presets", schema.Properties["presets"].Items.Enum, policy.PresetNames())

	for name, text := range sources(t, `policy/testdata/format\d+\.toml$`) {
		var document any
		if err := toml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		asJSON, _ := json.Marshal(document)
		if err := validate(t, schemaFile, asJSON); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate(t, schemaFile, []byte(`{"version": 1, "rule": [{"id": "a", "raed": []}]}`)) == nil {
		t.Error("the schema takes a misspelt key")
	}
}

func TestTheSchemaListsTheRegistrysClients(t *testing.T) {
	file := filepath.Join(testutil.Root(), "schema", "policy.schema.json")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	list := `"enum": ["` + strings.Join(slices.Sorted(slices.Values(registry.Names())), `", "`) + `"]`
	want := regexp.MustCompile(`"enum": \[[^\]]*"codex"[^\]]*\]`).ReplaceAllLiteralString(string(text), list)
	if *update {
		err = os.WriteFile(file, []byte(want), 0o644)
	} else if want != string(text) {
		t.Error("the schema is out of date; run go test ./cmd/heeler -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
