package job

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/thetagrid/thetagrid/pkg/problem"
)

// maxSectionKeys keeps the YAML library's quadratic search for repeated keys short.
const maxSectionKeys = 500

// An origin is where a setting was typed.
type origin struct {
	file   string // the job file, or
	flag   string // the flag or variable
	folder string // what its paths are relative to; empty: the working directory
}

// A setting is a value as it was typed.
type setting struct {
	node *yaml.Node
	origin
}

// inner returns a part of the setting.
func (s setting) inner(node *yaml.Node) setting { return setting{resolved(node), s.origin} }

// A decoder turns settings into fields, and gathers what is wrong with them.
type decoder struct {
	problems problem.List
}

func (d *decoder) refuse(s setting, cause, remedy string) {
	p := problem.Problem{File: s.file + s.flag, Cause: cause, Remedy: remedy}
	if s.file != "" {
		p.Row = int64(s.node.Line)
	}
	d.problems.Add(p)
}

// flatten returns the settings in a mapping by their dotted paths, and refuses
// those that are not among keys. Messages put prefix before each path.
func (d *decoder) flatten(keys []key, prefix string, mapping setting) map[string]setting {
	f := flattening{decoder: d, keys: keys, prefix: prefix, found: map[string]setting{}}
	f.section("", mapping)
	return f.found
}

type flattening struct {
	*decoder
	keys   []key
	prefix string
	found  map[string]setting
}

func (f *flattening) section(path string, s setting) {
	if isNull(s.node) { // resets the whole section, also in lower layers
		for _, k := range f.keys {
			if k.isInside(path) && !k.isSection() && s.flag != "" {
				f.found[k.path] = s
			}
		}
		return
	}
	if s.node.Kind != yaml.MappingNode || len(s.node.Content) > 2*maxSectionKeys {
		f.refuseSection(path, s)
		return
	}
	var entries map[string]yaml.Node // decoding applies YAML's merge keys
	if err := s.node.Decode(&entries); err != nil {
		cause := strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:\n  ")
		f.refuse(s, strings.ReplaceAll(cause, "\n ", ";"), "give each key once")
		return
	}
	for name, node := range entries {
		f.entry(strings.TrimPrefix(path+"."+strings.ToLower(name), "."), s.inner(&node), keyOf(s, name))
	}
}

// entry files the value of one key, whose name stands at place.
func (f *flattening) entry(path string, value, place setting) {
	k, known := findKey(f.keys, path)
	_, repeated := f.found[path]
	switch {
	case path == "$schema": // tells an editor of JSON where the schema is
	case !known:
		f.refuse(place, fmt.Sprintf("unknown key %q", f.prefix+path),
			"the nearest known key is "+f.prefix+nearestKey(f.keys, path))
	case k.isSection():
		f.section(path, value)
	case repeated:
		f.refuse(setting{null(), place.origin}, f.prefix+path+" is set twice", "give each key once")
	default:
		f.found[path] = value
	}
}

func (f *flattening) refuseSection(path string, s setting) {
	for _, k := range f.keys {
		if !k.isSection() && (path == "" || k.isInside(path)) {
			name := strings.Trim(f.prefix+path, ".")
			if name == "" {
				name = "a job"
			}
			f.refuse(s, name+" takes keys with values", "set one such as "+f.prefix+k.path)
			return
		}
	}
}

// keyOf returns where a mapping names a key.
func keyOf(mapping setting, name string) setting {
	for n := 0; n < len(mapping.node.Content); n += 2 {
		if node := mapping.node.Content[n]; node.Value == name {
			return mapping.inner(node)
		}
	}
	return mapping
}
