package config

import (
	"bytes"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"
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
	type searched struct {
		Search *Search `json:"search,omitempty"`
	}
	if !m.Trained() || m.Broken != nil {
		return json.Marshal(Part[searched]{m.Use, m.Params, searched{m.Search}})
	}
	type harness struct {
		Fitting
		searched
	}
	return json.Marshal(Part[harness]{m.Use, m.Params, harness{m.Harness, searched{m.Search}}})
}

// MarshalJSON adds the search, which is not a declared parameter.
func (m Members) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Of     []string `json:"of"`
		Search *Search  `json:"search,omitempty"`
	}(m))
}

// MarshalJSON writes the search as a config gives it.
func (s *Search) MarshalJSON() ([]byte, error) { return json.Marshal(s.written) }
