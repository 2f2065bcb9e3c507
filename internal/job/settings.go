package job

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"time"
)

// Settings returns the settings in force as a JSON object that is itself a
// job file. It leaves out unset keys and every secret.
func (j *Job) Settings() json.RawMessage {
	text, err := json.Marshal(section(reflect.ValueOf(*j)))
	if err != nil {
		panic(err) // section returns only text, finite numbers, lists and maps
	}
	return text
}

func section(value reflect.Value) map[string]any {
	settings := map[string]any{}
	for _, k := range keysOf(value.Type()) {
		if len(k.Index) > 1 || k.is("secret") {
			continue
		}
		field := value.FieldByIndex(k.Index)
		_, hasDefault := k.Tag.Lookup("default")
		switch {
		case k.isSection():
			if inner := section(field); len(inner) > 0 {
				settings[k.path] = inner
			}
		case field.CanFloat() && math.IsInf(field.Float(), 0):
		case hasDefault || !field.IsZero():
			settings[k.path] = shown(field, k)
		}
	}
	return settings
}

func shown(field reflect.Value, k key) any {
	switch {
	case k.is("url"):
		return withoutCredentials(field.String())
	case field.Type() == reflect.TypeFor[time.Duration]():
		return time.Duration(field.Int()).String()
	case field.Kind() == reflect.Struct:
		return section(field)
	case field.Kind() == reflect.Slice:
		entries := make([]any, field.Len())
		for n := range entries {
			entries[n] = shown(field.Index(n), k)
		}
		return entries
	}
	return field.Interface()
}

// withoutCredentials keeps the scheme and what follows the last @. Parsing the
// address could leave part of a password with odd characters in it.
func withoutCredentials(address string) string {
	before, place, found := strings.CutLast(address, "@")
	if !found {
		return address
	}
	if scheme, _, ok := strings.Cut(before, "://"); ok && !strings.ContainsAny(scheme, ":@") {
		return scheme + "://" + place
	}
	return place
}
