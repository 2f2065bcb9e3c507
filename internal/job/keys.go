package job

import (
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A key is a field of Job, or of a section or list entry inside it.
type key struct {
	reflect.StructField        // Index leads from the outermost struct to the field
	path                string // data.files
}

// keysOf lists the keys of a struct type in order, each section before its own.
func keysOf(t reflect.Type) []key {
	var keys []key
	for n := range t.NumField() {
		field := t.Field(n)
		name := field.Tag.Get("key")
		if name == "" {
			continue
		}
		outer := key{StructField: field, path: name}
		keys = append(keys, outer)
		if !outer.isSection() {
			continue
		}
		for _, inner := range keysOf(field.Type) {
			inner.path = name + "." + inner.path
			inner.Index = append([]int{n}, inner.Index...)
			keys = append(keys, inner)
		}
	}
	return keys
}

func (k key) isSection() bool { return k.Type.Kind() == reflect.Struct }

func (k key) isList() bool { return k.Type.Kind() == reflect.Slice || k.Type.Kind() == reflect.Array }

func (k key) is(trait string) bool { return k.Tag.Get("is") == trait }

func (k key) isInside(section string) bool { return strings.HasPrefix(k.path, section+".") }

// variable returns the environment variable that sets the key.
func (k key) variable() string {
	return "THETAGRID_" + strings.ToUpper(strings.ReplaceAll(k.path, ".", "_"))
}

func findKey(keys []key, path string) (key, bool) {
	at := slices.IndexFunc(keys, func(k key) bool { return k.path == path })
	if at < 0 {
		return key{}, false
	}
	return keys[at], true
}

// nearestKey returns the key that was most likely meant by an unknown one:
// a near spelling, or the same name in another section.
func nearestKey(keys []key, unknown string) string {
	last := func(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }
	unknown = unknown[:min(len(unknown), 100)]
	distance := func(k key) int {
		return min(levenshtein.ComputeDistance(unknown, k.path),
			2*levenshtein.ComputeDistance(last(unknown), last(k.path))+2)
	}
	return slices.MinFunc(keys, func(a, b key) int { return distance(a) - distance(b) }).path
}
