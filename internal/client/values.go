package client

import (
	"encoding/json"
	"reflect"
	"slices"
)

// SameJSON compares two documents by value. Nothing, null and {} are all the same, as to Letta.
func SameJSON(a, b json.RawMessage) bool {
	return reflect.DeepEqual(decoded(a), decoded(b))
}

func decoded(document json.RawMessage) any {
	var value any
	if len(document) > 0 && json.Unmarshal(document, &value) != nil {
		return string(document)
	}
	if object, ok := value.(map[string]any); ok && len(object) == 0 {
		return nil
	}
	return value
}

// jsonOf encodes a value of a type that cannot fail to encode.
func jsonOf[T string | []string | ToolRule](value T) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// ifChanged gives the value for a PATCH, in which nil means "keep".
func ifChanged[T comparable](live, wanted T) *T {
	if live == wanted {
		return nil
	}
	return &wanted
}

// orEmpty gives the value for a PATCH, in which [] means "clear" and null "keep".
func orEmpty[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}

func sameSet(a, b []string) bool {
	return len(without(a, b)) == 0 && len(without(b, a)) == 0
}

// without returns the values that are not among the excluded, in their order.
func without(values, excluded []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(excluded, value) })
}

func idsOf[T Identified](objects []T) []string {
	ids := make([]string, len(objects))
	for i, object := range objects {
		ids[i] = object.ObjectID()
	}
	return ids
}

// valueOr reads an optional value.
func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}
