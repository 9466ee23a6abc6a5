package pytool

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TypeScript is searched, not parsed, as Letta does it. So whatever is in doubt is only a warning.
var (
	tsDeclaration = regexp.MustCompile(`\b(export\s+)?(async\s+)?(?:function\b[\s*]*|(?:const|let|var)\s+)([\pL\pN_$]+)(\s*=\s*async\b)?`)
	tsListStart   = regexp.MustCompile(`^\s*(?:=\s*)?(?:function\s*)?\(`)
	tsNoise       = regexp.MustCompile("(?s)//[^\n]*|/\\*.*?\\*/|=>|\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`")
	tsParameter   = regexp.MustCompile(`^\s*([\pL\pN_$]*)`)
)

func checkTypeScript(source string, given givenSchema) ([]Problem, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	for _, p := range given.properties {
		if !isIdentifier(strings.ReplaceAll(p.name, "$", "_")) {
			return nil, unusableName(p.name)
		}
		if p.name == "client" {
			return nil, schemaProblem(cannotPass,
				"Letta makes a constant of each argument, and already has one named `client`. Rename the property.")
		}
	}
	var functions []string
	for _, match := range tsDeclaration.FindAllStringSubmatchIndex(source, -1) {
		declaration, name := source[match[0]:match[1]], source[match[6]:match[7]]
		if name != given.Name {
			if strings.Contains(declaration, "function") {
				functions = append(functions, name)
			}
			continue
		}
		line := 1 + strings.Count(source[:match[0]], "\n")
		warnings := nameWarnings(name, line)
		if !strings.Contains(source, "function "+name) {
			warnings = append(warnings, *problemAt(line, "Letta will refuse updates to this tool",
				"on an update, Letta looks for the exact text `function %s` in the source. Define the function that way.", name))
		}
		if exported, async := match[2] >= 0, match[4] >= 0 || match[8] >= 0; async && !exported {
			warnings = append(warnings, *problemAt(line, "Async tool is not awaited",
				"Letta waits for the result of `%s` only if it is exported. Put `export` before it.", name))
		}
		return append(warnings, compareOrder(source[match[1]:], given, line)...), nil
	}
	return nil, missingFunction(given.Name, functions)
}

// compareOrder matters because Letta passes TypeScript's arguments by position.
func compareOrder(afterName string, given givenSchema, line int) []Problem {
	params, ok := typeScriptParameters(afterName)
	required := nameSet(given.required)
	optional := slices.DeleteFunc(given.names(), func(name string) bool { return required[name] })
	passed := slices.Concat(given.required, optional)
	var warnings []Problem
	if ok && !slices.Equal(params, passed) {
		warnings = append(warnings, signatureWarning(line, given.Name, fmt.Sprintf(
			"Letta passes arguments by position, first those in `required` and then the other properties: %s. The function takes: %s.",
			listNames(passed), listNames(params))))
	}
	if len(optional) > 1 {
		warnings = append(warnings, *schemaProblem("Optional arguments can shift",
			"Letta passes TypeScript's arguments by position and skips those that the model leaves out, so one of %s "+
				"can arrive in another's place. Require all but the last.", listNames(optional)))
	}
	return warnings
}

// typeScriptParameters names the parameters of the list that text starts with.
func typeScriptParameters(text string) (names []string, ok bool) {
	start := tsListStart.FindString(text)
	if start == "" {
		return nil, false
	}
	const longestList = 4096
	text = tsNoise.ReplaceAllString(text[len(start):min(len(text), len(start)+longestList)], " ")
	depth, from := 0, 0
	for i, c := range text {
		if depth == 0 && (c == ',' || c == ')') {
			if name := tsParameter.FindStringSubmatch(text[from:i])[1]; name != "" {
				names = append(names, name)
			} else if strings.TrimSpace(text[from:i]) != "" {
				names = append(names, "a destructured or rest parameter")
			}
			if c == ')' {
				return names, true
			}
			from = i + 1
		} else if strings.ContainsRune("([{<", c) {
			depth++
		} else if strings.ContainsRune(")]}>", c) {
			depth--
		}
	}
	return nil, false
}
