package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Every format is parsed into YAML's syntax tree, whose scalars are the text
// that was typed. Parsed into numbers, the code 010 would become 8.

// respelled tags a scalar whose spelling its parser did not keep.
const respelled = "!respelled"

// parseFile parses a job file in the format that its name implies.
func parseFile(name string, content []byte) (*yaml.Node, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".toml":
		return parseTOML(content)
	case ".json":
		return parseJSON(content)
	}
	return parseYAML(content)
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Tag: "!!str", Value: text}
}

func null() *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"} }

// isNull reports whether a node leaves its key unset. NULL may be a code or a name.
func isNull(node *yaml.Node) bool {
	return node.ShortTag() == "!!null" && node.Value == strings.ToLower(node.Value)
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func parseYAML(content []byte) (*yaml.Node, error) {
	root := null()
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case isNull(root):
			root = document.Content[0]
		case !isNull(document.Content[0]):
			return nil, fmt.Errorf("line %d: a second document starts here", document.Line)
		}
	}
}

func parseJSON(content []byte) (*yaml.Node, error) {
	line := func(offset int64) int { return 1 + bytes.Count(content[:offset], []byte("\n")) }
	if err := json.Unmarshal(content, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", line(syntax.Offset), err)
		}
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	return nextJSON(decoder)
}

// nextJSON reads one value token by token, so that a repeated key is kept and
// can be refused.
func nextJSON(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return null(), err
	}
	opening, nests := token.(json.Delim)
	if !nests {
		return scalar(fmt.Sprint(token)), nil
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if opening == '{' {
		node.Kind = yaml.MappingNode
	}
	for decoder.More() {
		child, err := nextJSON(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.Token()
	return node, err
}

func parseTOML(content []byte) (*yaml.Node, error) {
	var root map[string]any
	err := toml.Unmarshal(content, &root)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return fromTOML(root), err
}

func fromTOML(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for name, child := range value {
			node.Content = append(node.Content, scalar(name), fromTOML(child))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, child := range value {
			node.Content = append(node.Content, fromTOML(child))
		}
		return node
	case string, bool, int64:
		return scalar(fmt.Sprint(value))
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: respelled, Value: fmt.Sprint(value)}
}
