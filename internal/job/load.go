package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// maxFileSize bounds a job file, far above any that a person writes.
const maxFileSize = 1 << 20

// Sources are what the command line says about a job.
type Sources struct {
	File  string   // the job file; empty for none
	Set   []string // the values of --set: key=YAML
	Flags []Flag   // beat Set
}

// A Flag is a flag or argument that stands for a key, such as --id for data.id.
type Flag struct {
	Name   string   // for messages: --id
	Key    string   // data.id
	Values []string // taken literally; none leaves the key alone
}

// Load gathers and checks a job. Flags beat THETAGRID_* variables, which beat
// the file. All that is wrong comes back together, as a [problem.List].
func Load(ctx context.Context, store storage.Store, sources Sources) (*Job, error) {
	l := loader{keys: keysOf(reflect.TypeFor[Job]()), layers: viper.New()}
	j := &Job{}
	var home origin
	if sources.File != "" {
		root, err := readFile(ctx, store, sources.File)
		if err != nil {
			return nil, err
		}
		home = origin{file: sources.File, folder: storage.Dir(sources.File)}
		// As viper's lowest layer, the file yields to variables and flags.
		for path, given := range l.flatten(l.keys, "", setting{root, home}) {
			l.layers.SetDefault(path, given)
		}
		if j.File, err = storage.Abs(sources.File); err != nil {
			return nil, err
		}
	}
	l.bindVariables()
	l.override(sources)
	l.fill(reflect.ValueOf(j).Elem(), l.keys, "", home, l.inForce)
	if l.problems.Err() == nil {
		l.complete(j)
		l.check(j)
	}
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	return j, nil
}

// A loader layers the sources of one job.
type loader struct {
	decoder
	keys   []key
	layers *viper.Viper // by key: a setting, or the text of a variable
}

func readFile(ctx context.Context, store storage.Store, name string) (*yaml.Node, error) {
	refuse := func(cause, remedy string) (*yaml.Node, error) {
		return nil, &problem.Problem{File: name, Cause: cause, Remedy: remedy}
	}
	info, err := store.Stat(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return refuse("there is no such job file", "check the path given to --config")
	case err != nil:
		return nil, err
	case info.Folder || info.Size > maxFileSize:
		return refuse("this is a folder, or over 1 MiB", "give --config a YAML, TOML or JSON job file")
	}
	content, err := storage.ReadFile(ctx, store, name)
	if err != nil {
		return nil, err
	}
	root, err := parseFile(name, content)
	if err != nil {
		return refuse(err.Error(), "correct the job file's syntax")
	}
	return root, nil
}

// bindVariables binds known keys only. Other THETAGRID_* variables are none of
// the job's business: Kubernetes sets some for each service of that name.
func (l *loader) bindVariables() {
	for _, k := range l.keys {
		if !k.isSection() && os.Getenv(k.variable()) != "" {
			l.layers.MustBindEnv(k.path, k.variable())
		}
	}
}

func (l *loader) override(sources Sources) {
	set := func(path string, node *yaml.Node, from origin) {
		root := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar(path), node}}
		for path, given := range l.flatten(l.keys, "", setting{root, from}) {
			l.layers.Set(path, given)
		}
	}
	for _, assignment := range sources.Set {
		from := origin{flag: "--set"}
		path, text, ok := strings.Cut(assignment, "=")
		if !ok {
			l.refuse(setting{null(), from}, "no = follows the key", "write key=value, as in --set model.default=2pl")
		} else if node := l.parse(path, text, from); node != nil {
			set(strings.TrimSpace(path), node, from)
		}
	}
	for _, flag := range sources.Flags {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, value := range flag.Values {
			list.Content = append(list.Content, scalar(value))
		}
		if len(flag.Values) == 1 {
			list = list.Content[0]
		}
		if len(flag.Values) > 0 {
			set(flag.Key, list, origin{flag: flag.Name})
		}
	}
}

// inForce returns the setting of a key in the highest layer that has one.
func (l *loader) inForce(k key) (setting, bool) {
	switch value := l.layers.Get(k.path).(type) {
	case setting:
		return value, !isNull(value.node)
	case string:
		from := origin{flag: k.variable()}
		node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		if k.isList() && strings.ContainsAny(value[:1], "[{") {
			node = l.parse(k.path, value, from)
		}
		return setting{node, from}, node != nil
	}
	return setting{}, false
}

// parse reads the YAML value of a flag or variable. It returns nil if it is none.
func (l *loader) parse(path, text string, from origin) *yaml.Node {
	node, err := parseYAML([]byte(text))
	if err != nil { // the parser's message is left out: it may quote a secret
		l.refuse(setting{null(), from}, fmt.Sprintf("the value of %s is not YAML", path),
			`close its brackets, or put it in quotes inside the shell's: 'data.files="*.csv"'`)
	}
	return node
}
