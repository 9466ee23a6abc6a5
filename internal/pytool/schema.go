package pytool

import "encoding/json"

const (
	typeString  = "string"
	typeInteger = "integer"
	typeNumber  = "number"
	typeBoolean = "boolean"
	typeArray   = "array"
	typeObject  = "object"
	typeNull    = "null"
)

type toolSchema struct {
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Parameters  parametersSchema `json:"parameters"`
}

type parametersSchema struct {
	Type       string     `json:"type"`
	Properties properties `json:"properties"`
	Required   []string   `json:"required"`
}

// typeSchema describes one value. Its zero value allows anything.
type typeSchema struct {
	Type        string            `json:"type,omitempty"`
	Description string            `json:"description,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"`
	Items       *typeSchema       `json:"items,omitempty"`
	Values      *typeSchema       `json:"additionalProperties,omitempty"`
	AnyOf       []typeSchema      `json:"anyOf,omitempty"`

	// nullable is kept apart, because Letta cannot call an argument whose type mentions null.
	nullable bool
}

func (t typeSchema) isAny() bool {
	return t.Type == "" && t.AnyOf == nil
}

// nested gives the schema for use inside a list or a dict, where null can be spelled out.
func (t typeSchema) nested() *typeSchema {
	if !t.nullable || t.isAny() || t.Type == typeNull {
		return &t
	}
	return &typeSchema{AnyOf: append(t.alternatives(), typeSchema{Type: typeNull})}
}

func (t typeSchema) alternatives() []typeSchema {
	if t.AnyOf != nil {
		return t.AnyOf
	}
	return []typeSchema{t}
}

// union joins types, into a single JSON type wherever one covers them all.
func union(members []typeSchema) typeSchema {
	var merged []typeSchema
	scalars := map[string]int{}
	nullable := false
	for _, member := range members {
		nullable = nullable || member.nullable
		for _, t := range member.alternatives() {
			at, seen := scalars[t.Type]
			switch {
			case t.isAny():
				return typeSchema{}
			case t.Type == typeNull:
			case !seen || t.Type == typeArray || t.Type == typeObject:
				scalars[t.Type] = len(merged)
				merged = append(merged, t)
			case t.Enum == nil || merged[at].Enum == nil:
				merged[at].Enum = nil
			default:
				merged[at].Enum = append(merged[at].Enum, t.Enum...)
			}
		}
	}
	for i := range merged {
		merged[i].Enum = distinct(merged[i].Enum)
	}
	result := typeSchema{AnyOf: merged}
	number, hasNumber := scalars[typeNumber]
	_, hasInteger := scalars[typeInteger]
	switch {
	case len(merged) == 0:
		result = typeSchema{Type: typeNull}
	case len(merged) == 1:
		result = merged[0]
	case len(merged) == 2 && hasNumber && hasInteger:
		result = merged[number]
	}
	result.nullable = nullable
	return result
}

func distinct(values []json.RawMessage) []json.RawMessage {
	var kept []json.RawMessage
	seen := map[string]bool{}
	for _, value := range values {
		if !seen[string(value)] {
			seen[string(value)] = true
			kept = append(kept, value)
		}
	}
	return kept
}

type property struct {
	name   string
	schema typeSchema
}

// properties is a JSON object that keeps its order: models fill in arguments in the order that they see.
type properties []property

func (ps properties) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, p := range ps {
		if i > 0 {
			out = append(out, ',')
		}
		value, err := json.Marshal(p.schema)
		if err != nil {
			return nil, err
		}
		// A Python identifier needs no escaping.
		out = append(out, `"`+p.name+`":`...)
		out = append(out, value...)
	}
	return append(out, '}'), nil
}
