package job

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func TestSchemaAgreesWithLoad(t *testing.T) {
	schema, err := jobSchema(nil).Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{
		designs, string(mustLoad(t, "job.yaml", designs).Settings()),
		"data: {files: a.csv, omitted: [8, x]}", "model: {priors: {a: {lognormal: [0, 0.5]}}}",
		"sed: 1", "data: {layout: tall}", "estimation: {tolerance: 0}", "diagnostics: {dif: [{}]}", "seed: [1]",
	} {
		var parsed any
		if err := yaml.Unmarshal([]byte(content), &parsed); err != nil {
			t.Fatal(err)
		}
		_, loadErr := load(t, "job.yaml", content)
		if schemaErr := schema.Validate(parsed); (schemaErr == nil) != (loadErr == nil) {
			t.Errorf("%s: the schema says %v, and Load %v", content, schemaErr, loadErr)
		}
	}
}

func jobSchema(comments map[string]string) *jsonschema.Schema {
	schema := sectionSchema(reflect.TypeFor[Job](), "", comments)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "thetagrid job"
	schema.Properties["$schema"] = &jsonschema.Schema{Type: "string"}
	return schema
}

func sectionSchema(t reflect.Type, prefix string, comments map[string]string) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing}
	for _, k := range keysOf(t) {
		if len(k.Index) > 1 {
			continue
		}
		property := valueSchema(k.Type, k, prefix, comments)
		property.Description = comments[prefix+k.path]
		if text := k.Tag.Get("default"); defaultOf(k) != "" && text != "" {
			var value any
			_ = yaml.Unmarshal([]byte(text), &value) // Resolve validates the defaults
			property.Default, _ = json.Marshal(value)
		}
		if k.is("required") {
			schema.Required = append(schema.Required, k.path)
		}
		schema.Properties[k.path] = property
		schema.PropertyOrder = append(schema.PropertyOrder, k.path)
	}
	return schema
}

func valueSchema(t reflect.Type, k key, prefix string, comments map[string]string) *jsonschema.Schema {
	value := func() *jsonschema.Schema { return valueSchema(t.Elem(), k, prefix, comments) }
	switch t.Kind() {
	case reflect.Struct:
		return sectionSchema(t, prefix+k.path+".", comments)
	case reflect.Array:
		return &jsonschema.Schema{Type: "array", Items: value(), MinItems: new(t.Len()), MaxItems: new(t.Len())}
	case reflect.Slice:
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: value()}, value()}}
	}
	schema := &jsonschema.Schema{Type: typeName(t)}
	for _, word := range k.words() {
		schema.Enum = append(schema.Enum, word)
	}
	if t.Kind() == reflect.String && schema.Enum == nil { // to an editor, a code without quotes is a number
		return &jsonschema.Schema{Types: []string{"string", "number"}}
	}
	bound := func(x float64, open bool) (closed, exclusive *float64) {
		switch {
		case math.IsInf(x, 0):
			return nil, nil
		case open:
			return nil, &x
		}
		return &x, nil
	}
	bounds := k.bounds()
	schema.Minimum, schema.ExclusiveMinimum = bound(bounds.low, bounds.lowOpen)
	schema.Maximum, schema.ExclusiveMaximum = bound(bounds.high, bounds.highOpen)
	return schema
}

func typeName(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.String || t.Name() == "Duration":
		return "string"
	case kind == reflect.Struct:
		return "object"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Float64:
		return "number"
	}
	return "integer"
}
