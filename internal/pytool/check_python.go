package pytool

import (
	"slices"
	"strings"
)

func (p givenProperty) checkPython() error {
	callable := []string{typeString, typeInteger, typeNumber, typeBoolean, typeArray, typeObject}
	if !slices.Contains(callable, p.typ) {
		return schemaProblem(cannotPass, "The property `%s` needs a single `type`: one of %s. With anything else, such as a list of types "+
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
	fn := mod.function(given.Name)
	var line int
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
	return slices.Concat(warnings, clashes, nameWarnings(source, "def", given.Name, line), mod.scriptWarnings()), err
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
			return nil, schemaProblem(cannotPass,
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
