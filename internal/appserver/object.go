package appserver

import (
	"encoding/json"
	"maps"

	"terraform-provider-letta/internal/api"
)

// rawObject is a JSON object that others write too. Their keys pass through it unread.
type rawObject map[string]json.RawMessage

// clone is never nil.
func (o rawObject) clone() rawObject {
	cloned := rawObject{}
	maps.Copy(cloned, o)
	return cloned
}

// set writes a key, or removes it unless present.
func (o rawObject) set(key string, value any, present bool) {
	if o[key] = encode(value); !present {
		delete(o, key)
	}
}

// changeKey writes a key if the two values differ. Nil removes it.
func changeKey[T comparable](o rawObject, key string, from, to *T) {
	switch {
	case api.Same(from, to):
	case to == nil:
		delete(o, key)
	default:
		o[key] = encode(to)
	}
}

// decode leaves a field unset if its value has another type, which the server ignores too.
func decode[T any](o rawObject) (decoded T) {
	_ = json.Unmarshal(encode(o), &decoded)
	return decoded
}

// encode is for values that are always valid JSON.
func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// ifChanged is nil for a value that is not to be written.
func ifChanged[T comparable](from, to T) *T {
	if from == to {
		return nil
	}
	return &to
}
