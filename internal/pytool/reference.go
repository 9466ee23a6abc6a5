package pytool

// noteReferences adds the global names that decorators, functions and classes use. A function's
// own name does not count, and nor does what other top-level code uses.
func noteReferences(referred map[string]bool, statements []statement) {
	for first, body := range scopes(statements) {
		switch first.keyword() {
		case "@":
			first.addUses(referred, nil)
		case "def":
			noteScope(referred, map[string]bool{first.afterAsync().at(1): true}, first, body)
		case "class":
			// A class's members do not hide globals from its methods.
			for member, memberBody := range scopes(body) {
				noteScope(referred, map[string]bool{}, member, memberBody)
			}
		}
	}
}

func noteScope(referred, locals map[string]bool, header statement, body []statement) {
	header.addParameters(locals)
	for _, s := range body {
		s.addLocals(locals)
	}
	header.addUses(referred, locals)
	for _, s := range body {
		s.addUses(referred, locals)
	}
}

// addUses leaves out the name in `a.name`, `f(name=1)`, `def name` and `name: int`.
func (s statement) addUses(referred, locals map[string]bool) {
	ts := s.tokens
	for i, t := range ts {
		before, after := ts.at(i-1), ts.at(i+1)
		declared := before == "def" || before == "class" || i == 0 && after == ":"
		if t.kind == nameToken && before != "." && after != "=" && !declared && !locals[t.text] {
			referred[t.text] = true
		}
	}
}

func (s statement) addParameters(locals map[string]bool) {
	if s.keyword() != "def" {
		return
	}
	// A fault in another function's signature is for Python to report.
	params, _ := readParameters(s)
	for _, param := range params {
		locals[param.name] = true
	}
}

// addLocals adds the names that a statement inside a function binds. It does not tell inner scopes
// apart: a name too many can only make the tool ambiguous, where one too few could pick the wrong one.
func (s statement) addLocals(locals map[string]bool) {
	for _, b := range s.bindings() {
		locals[b.name] = true
	}
	s.addParameters(locals)
	inTargets := false
	for i, t := range s.tokens {
		switch {
		case t.text == "for" || t.text == "lambda":
			inTargets = true
		case t.text == "in" || t.text == ":":
			inTargets = false
		case t.kind == nameToken && (inTargets || s.tokens.at(i-1) == "as" || s.tokens.at(i+1) == ":="):
			locals[t.text] = true
		}
	}
}
