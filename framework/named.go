package framework

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// Named is a map that keeps the order in which it was written.
type Named[T any] []Entry[T]

// Entry is one item of a Named.
type Entry[T any] struct {
	Name  string
	Value T
}

// Add appends an entry.
func (n *Named[T]) Add(name string, value T) { *n = append(*n, Entry[T]{name, value}) }

// Names lists the entries' names.
func (n Named[T]) Names() []string {
	names := make([]string, len(n))
	for i, entry := range n {
		names[i] = entry.Name
	}
	return names
}

// Values lists the entries' values.
func (n Named[T]) Values() []T {
	values := make([]T, len(n))
	for i, entry := range n {
		values[i] = entry.Value
	}
	return values
}

// Get returns the value that has a name.
func (n Named[T]) Get(name string) (value T, found bool) {
	for _, entry := range n {
		if entry.Name == name {
			return entry.Value, true
		}
	}
	return value, false
}

// MarshalJSON writes an object in the entries' order.
func (n Named[T]) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(n))
	for i, entry := range n {
		object, err := json.Marshal(map[string]T{entry.Name: entry.Value})
		if err != nil {
			return nil, err
		}
		members[i] = object[1 : len(object)-1]
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}

// UnmarshalJSON reads an object, and keeps its order.
func (n *Named[T]) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	*n = Named[T]{}
	for err == nil && decoder.More() {
		var name json.Token
		var value T
		name, err = decoder.Token()
		if err == nil {
			err = decoder.Decode(&value)
		}
		*n = append(*n, Entry[T]{fmt.Sprint(name), value})
	}
	return err
}
