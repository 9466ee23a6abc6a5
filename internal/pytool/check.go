package pytool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const schemaShape = `{"name": "FUNCTION", "description": "...", "parameters": {"type": "object", "properties": {...}, "required": [...]}}`

type givenSchema struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  *struct {
		Type       string           `json:"type"`
		Properties *givenProperties `json:"properties"`
		Required   []string         `json:"required"`
	} `json:"parameters"`

	properties givenProperties
	required   []string
}

type givenProperty struct {
	name string
	typ  string // "" unless it is a single name
}

// givenProperties keeps the order of a JSON object, in which Letta passes TypeScript's arguments.
type givenProperties []givenProperty

func (ps *givenProperties) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("`parameters.properties` is not an object")
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value struct {
			Type string `json:"type"`
		}
		// The syntax is known to be right. Any other shape leaves the type empty, and is reported by name.
		_ = decoder.Decode(&value)
		*ps = append(*ps, givenProperty{fmt.Sprint(key), value.Type})
	}
	return nil
}

// CheckSchema checks a schema that the user wrote against the source: its shape, that its function
// exists and that Letta can call it. The Tool holds the schema as given. Any error is a *Problem.
func CheckSchema(source string, schema []byte, typeScript bool) (Tool, error) {
	given, warnings, err := readGivenSchema(schema)
	if err != nil {
		return Tool{}, err
	}
	check := checkPython
	if typeScript {
		check = checkTypeScript
	}
	more, err := check(source, given)
	if err != nil {
		return Tool{}, err
	}
	return Tool{Name: given.Name, Description: given.Description, Schema: schema, Warnings: append(warnings, more...)}, nil
}

func invalidSchema(fault string) error {
	return schemaProblem("Invalid json_schema", "The schema cannot be used: %s. Give it this shape:\n\n    %s", fault, schemaShape)
}

func readGivenSchema(schema []byte) (given givenSchema, warnings []Problem, err error) {
	var mismatch *json.UnmarshalTypeError
	switch err := json.Unmarshal(schema, &given); {
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return given, nil, invalidSchema("it is not a JSON object")
	case errors.As(err, &mismatch):
		return given, nil, invalidSchema(fmt.Sprintf("`%s` cannot hold a JSON %s", mismatch.Field, mismatch.Value))
	case err != nil:
		return given, nil, invalidSchema(err.Error())
	case given.Name == "":
		return given, nil, invalidSchema("it has no `name`")
	case given.Parameters == nil:
		return given, nil, invalidSchema("it has no `parameters`")
	case given.Parameters.Type != typeObject:
		return given, nil, invalidSchema("`parameters.type` is not \"object\"")
	}
	if given.Parameters.Properties != nil {
		given.properties = *given.Parameters.Properties
	}
	given.required = given.Parameters.Required
	if given.Parameters.Properties == nil || given.required == nil {
		warnings = append(warnings, *schemaProblem("json_schema is incomplete",
			"For the MemGPT agent types, Letta adds to `parameters.properties` and `parameters.required`, "+
				"and fails when one is missing. Give both, even if they are empty."))
	}
	names := nameSet(given.names())
	for _, name := range given.required {
		if !names[name] {
			return given, nil, schemaProblem("Invalid json_schema", "`%s` is required, but is not among the properties. Add it, or take it out of `required`.", name)
		}
	}
	return given, warnings, nil
}

func (g givenSchema) names() []string {
	names := make([]string, len(g.properties))
	for i, p := range g.properties {
		names[i] = p.name
	}
	return names
}

func nameSet(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func isIdentifier(name string) bool {
	return name != "" && !unicode.IsDigit(rune(name[0])) && strings.TrimLeftFunc(name, isWordRune) == ""
}

func unusableName(name string) error {
	return schemaProblem("Letta cannot pass this argument",
		"Letta makes a variable of each argument, and `%s` cannot be a variable's name. Rename the property.", name)
}

func (p givenProperty) checkPython() error {
	const summary = "Letta cannot pass this argument"
	callable := []string{typeString, typeInteger, typeNumber, typeBoolean, typeArray, typeObject}
	if !slices.Contains(callable, p.typ) {
		return schemaProblem(summary, "The property `%s` needs a single `type`: one of %s. With anything else, such as a list of types "+
			"or `anyOf` alone, every call fails. To make it optional, leave it out of `required`.", p.name, strings.Join(callable, ", "))
	}
	if !isIdentifier(p.name) || isKeyword(p.name) {
		return unusableName(p.name)
	}
	return nil
}

func checkPython(source string, given givenSchema) ([]Problem, error) {
	for _, p := range given.properties {
		if err := p.checkPython(); err != nil {
			return nil, err
		}
	}
	mod, err := readModule(source)
	if err != nil {
		return nil, err
	}
	fn, line := mod.function(given.Name), 0
	var warnings []Problem
	if fn != nil {
		line = fn.line
		if warnings, err = compareSignature(fn, given); err != nil {
			return nil, err
		}
	} else if i := slices.IndexFunc(mod.bindings, func(b binding) bool { return b.name == given.Name }); i >= 0 {
		// It is imported or assigned, so there is no signature to read.
		line = mod.bindings[i].line
	} else {
		return nil, missingFunction(given.Name, mod.allFunctionNames())
	}
	arguments := make([]parameter, len(given.properties))
	for i, p := range given.properties {
		arguments[i] = parameter{name: p.name, line: line}
	}
	clashes, err := mod.checkGlobals(fn, arguments)
	return slices.Concat(warnings, clashes, nameWarnings(given.Name, line), mod.scriptWarnings()), err
}

func missingFunction(name string, functions []string) error {
	return schemaProblem("Tool function not found",
		"The schema's name is `%s`, but the source has no top-level function of that name. Letta calls the function by "+
			"that name, so change one of the two. Top-level functions: %s.", name, listNames(functions))
}

func compareSignature(fn *function, given givenSchema) ([]Problem, error) {
	params, err := readParameters(fn.header)
	if err != nil {
		return nil, err
	}
	inSchema, required := nameSet(given.names()), nameSet(given.required)
	var absent, optional []string
	accepted, takesAny := map[string]bool{}, false
	for _, param := range params {
		accepted[param.name] = param.kind == ordinary || param.kind == keywordOnly
		switch {
		case param.injected() && inSchema[param.name]:
			return nil, schemaProblem("Letta cannot pass this argument",
				"Letta passes `%s` itself, and a call fails when the model gives it too. Take it out of the schema, "+
					"or rename it in both the schema and the function.", param.name)
		case param.kind == extraKeywords:
			takesAny = true
		case param.injected() || param.kind == extraPositional:
		case !inSchema[param.name]:
			absent = append(absent, param.name)
		case !required[param.name] && !param.hasDefault:
			optional = append(optional, param.name)
		}
	}
	unknown := slices.DeleteFunc(given.names(), func(name string) bool { return takesAny || accepted[name] })
	var faults []string
	if len(unknown) > 0 {
		faults = append(faults, "It does not take these properties by name: "+listNames(unknown)+".")
	}
	if len(absent) > 0 {
		faults = append(faults, "The schema lacks these parameters, so they are never passed: "+listNames(absent)+".")
	}
	if len(optional) > 0 {
		faults = append(faults, "These have no default, but the schema does not require them: "+listNames(optional)+".")
	}
	if len(faults) == 0 {
		return nil, nil
	}
	return []Problem{signatureWarning(fn.line, fn.name, strings.Join(faults, " "))}, nil
}

func signatureWarning(line int, name, faults string) Problem {
	warning := problemAt(line, "json_schema differs from the function",
		"the parameters of `%s` are not those of the schema. %s Change one to match the other.", name, faults)
	warning.InSchema = true
	return *warning
}
