package config

import (
	"bytes"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/candlebench/candlebench/framework"
)

// YAML returns the config as one file with absolute paths, which gives the same numbers when run again.
func (c *Config) YAML() ([]byte, error) {
	text, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	// JSON is YAML, and a yaml.Node keeps the order of its keys.
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	restyle(&root, "")
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&root); err != nil {
		return nil, err
	}
	return out.Bytes(), encoder.Close()
}

// restyle drops JSON's quotes and braces, and the keys that are not set. It is given the node's own key.
func restyle(node *yaml.Node, name string) {
	node.Style = 0
	if node.Kind != yaml.MappingNode {
		if node.Kind == yaml.SequenceNode {
			node.Style = yaml.FlowStyle
		}
		for _, child := range node.Content {
			restyle(child, "")
		}
		return
	}
	var set []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		value := pair[1]
		isBlank := value.Tag == "!!null" || value.Value == "" && name != headingsKey
		if value.Kind != yaml.ScalarNode || !isBlank {
			restyle(pair[0], "")
			restyle(value, pair[0].Value)
			set = append(set, pair...)
		}
	}
	node.Content = set
}

// MarshalJSON writes use, the parameters and the harness's settings as one object.
func (p Part[H]) MarshalJSON() ([]byte, error) {
	harness, err := json.Marshal(p.Harness)
	if err != nil {
		return nil, err
	}
	out, err := json.Marshal(map[string]string{"use": p.Use})
	for _, object := range [][]byte{p.Params, harness} {
		if len(object) > len("{}") {
			out = slices.Concat(out[:len(out)-1], []byte(","), object[1:])
		}
	}
	return out, err
}

// MarshalJSON leaves out the settings for training where nothing is trained.
func (m Model) MarshalJSON() ([]byte, error) {
	if !m.Trained() || m.Broken != nil {
		return json.Marshal(Part[struct{}]{Use: m.Use, Params: m.Params})
	}
	type harness struct {
		Fitting
		Search framework.Named[any] `json:"search,omitempty"`
	}
	written := Part[harness]{m.Use, m.Params, harness{Fitting: m.Harness}}
	if m.Search != nil {
		written.Harness.Search = m.Search.written
	}
	return json.Marshal(written)
}
