package job

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// fill sets each key of a struct from its setting, or else from its default.
// Default paths are relative to home.
func (d *decoder) fill(target reflect.Value, keys []key, prefix string, home origin, lookup func(key) (setting, bool)) {
	for _, k := range keys {
		if k.isSection() {
			continue
		}
		s, given := lookup(k)
		if text, has := k.Tag.Lookup("default"); has && !given {
			s, given = setting{defaultNode(text), home}, true
		}
		k.path = prefix + k.path
		if given {
			d.decode(target.FieldByIndex(k.Index), k, s)
		} else if k.is("required") {
			d.refuse(setting{null(), home}, k.path+" is missing", "set it")
		}
	}
}

// defaultNode returns the value that a default tag spells.
func defaultNode(text string) *yaml.Node {
	inside, isList := strings.CutPrefix(text, "[")
	if !isList {
		return scalar(text)
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for entry := range strings.SplitSeq(strings.TrimSuffix(inside, "]"), ", ") {
		list.Content = append(list.Content, scalar(entry))
	}
	return list
}

func (d *decoder) decode(field reflect.Value, k key, s setting) {
	switch field.Kind() {
	case reflect.Slice:
		d.decodeList(field, k, s)
	case reflect.Array:
		d.decodePair(field, k, s)
	case reflect.Struct:
		keys := keysOf(field.Type())
		found := d.flatten(keys, k.path+".", s)
		d.fill(field, keys, k.path+".", s.origin, func(inner key) (setting, bool) {
			s, given := found[inner.path]
			return s, given && !isNull(s.node)
		})
	default:
		if s.node.Kind != yaml.ScalarNode {
			d.refuse(s, k.path+" takes a single value here", "remove the brackets, or put the text in quotes")
		} else if wanted := setScalar(field, k, s); wanted != "" {
			d.refuse(s, fmt.Sprintf("%s is %.60q", k.path, s.node.Value), "give "+wanted)
		}
	}
}

// decodeList takes a single value as a list of one.
func (d *decoder) decodeList(field reflect.Value, k key, s setting) {
	nodes := s.node.Content
	if s.node.Kind != yaml.SequenceNode {
		nodes = []*yaml.Node{s.node}
		if s.node.Style == 0 && strings.Contains(s.node.Value, ",") && !k.is("path") {
			d.refuse(s, fmt.Sprintf("%s is %.60q, which may be one value or several", k.path, s.node.Value),
				`write several as [a, b], and one as ["a, b"]`)
			return
		}
	}
	field.Set(reflect.MakeSlice(field.Type(), len(nodes), len(nodes)))
	for n, node := range nodes {
		if entry := s.inner(node); isNull(entry.node) {
			d.refuse(entry, k.path+" has an empty entry", `remove it, or write it in quotes: "" is a blank`)
		} else {
			d.decode(field.Index(n), k, entry)
		}
	}
	if words, ok := reflect.TypeAssert[[]string](field); ok && k.Tag.Get("oneof") != "" {
		field.Set(reflect.ValueOf(withoutRepeats(words)))
	}
}

func withoutRepeats(words []string) []string {
	kept := []string{}
	for _, word := range words {
		if !slices.Contains(kept, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

func (d *decoder) decodePair(field reflect.Value, k key, s setting) {
	if s.node.Kind == yaml.SequenceNode && len(s.node.Content) == len(Pair{}) {
		before := d.problems.Err()
		for n, node := range s.node.Content {
			d.decode(field.Index(n), k, s.inner(node))
		}
		if field.Index(1).Float() > 0 || before == nil && d.problems.Err() != nil {
			return
		}
	}
	d.refuse(s, k.path+" takes two numbers, the second above 0", "write it like [0, 0.5]")
}
