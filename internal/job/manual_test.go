package job

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the manual's tables of keys and the JSON Schema")

const (
	manualFile = "../../docs/job.md"
	schemaFile = "../../docs/job.schema.json"
	keysMarker = "<!-- The rest is written by go generate ./internal/job. -->\n"
)

func TestManualAndSchemaAreCurrent(t *testing.T) {
	comments := keyComments(t)
	manual, err := os.ReadFile(manualFile)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(manual), keysMarker)
	schema, err := json.MarshalIndent(jobSchema(comments), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		manualFile: prose + keysMarker + keyTables(t, comments),
		schemaFile: string(schema) + "\n",
	} {
		if *update {
			if err := os.WriteFile(file, []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(file); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is stale; run go generate ./internal/job", file)
		}
	}
}

// keyComments returns the comment on each key's field, by the key's path.
func keyComments(t *testing.T) map[string]string {
	structs := map[string]ast.Expr{}
	files, _ := filepath.Glob("*.go")
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				structs[spec.Name.Name] = spec.Type
			}
		}
	}
	comments := map[string]string{}
	var walk func(expr ast.Expr, prefix string)
	walk = func(expr ast.Expr, prefix string) {
		switch expr := expr.(type) {
		case *ast.Ident:
			walk(structs[expr.Name], prefix)
		case *ast.ArrayType:
			walk(expr.Elt, prefix)
		case *ast.StructType:
			for _, field := range expr.Fields.List {
				if field.Tag != nil {
					path := prefix + reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("key")
					comments[path] = strings.Join(strings.Fields(field.Doc.Text()), " ")
					walk(field.Type, path+".")
				}
			}
		}
	}
	walk(structs["Job"], "")
	return comments
}

// keyTables lists the keys outside any section, and then each section's.
func keyTables(t *testing.T, comments map[string]string) string {
	const header = "\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n"
	var top, sections strings.Builder
	var write func(keys []key, prefix string)
	write = func(keys []key, prefix string) {
		for _, k := range keys {
			path, table := prefix+k.path, &sections
			switch outermost := !strings.Contains(path, "."); {
			case k.isSection() && outermost:
				fmt.Fprintf(&sections, "\n### %s\n%s", path, header)
				continue
			case k.isSection():
				continue
			case outermost:
				table = &top
			}
			if comments[path] == "" {
				t.Errorf("the key %s has no comment", path)
			}
			fmt.Fprintf(table, "| `%s` | %s | %s | %s |\n", path, takes(k), defaultOf(k), strings.ReplaceAll(comments[path], "|", `\|`))
			if k.isList() && k.Type.Elem().Kind() == reflect.Struct {
				write(keysOf(k.Type.Elem()), path+".")
			}
		}
	}
	write(keysOf(reflect.TypeFor[Job]()), "")
	return header + top.String() + sections.String()
}

func takes(k key) string {
	if k.Type.Kind() == reflect.Array {
		return "two numbers"
	}
	t, list := k.Type, ""
	if k.isList() {
		t, list = t.Elem(), "list: "
	}
	switch kind := typeName(t); {
	case k.words() != nil:
		return list + "`" + strings.Join(k.words(), "`, `") + "`"
	case k.is("path"):
		return list + "path"
	case t.Name() == "Duration":
		return "time, such as `30s`"
	case kind == "object":
		return list + "the keys below"
	default:
		words := map[string]string{"string": "text", "integer": "whole number", "number": "number", "boolean": "`true`, `false`"}
		return list + words[kind] + k.bounds().String()
	}
}

func defaultOf(k key) string {
	switch text := k.Tag.Get("default"); {
	case k.is("required"):
		return "required"
	case text == "" || strings.HasSuffix(text, "Inf"):
		return ""
	default:
		return "`" + text + "`"
	}
}
