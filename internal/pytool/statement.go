package pytool

import "iter"

// statement is a simple statement, or the header of a block without its colon.
type statement struct {
	tokens tokens
	depth  int // how many blocks it is in
}

// keyword is the statement's first word, after any `async`.
func (s statement) keyword() string {
	return s.afterAsync().at(0)
}

func (s statement) afterAsync() tokens {
	if s.tokens.at(0) == "async" {
		return s.tokens[1:]
	}
	return s.tokens
}

func (s statement) isDefinition() bool {
	return s.keyword() == "def" || s.keyword() == "class"
}

// scopes yields the statements of one scope. Each def and class comes with its body.
func scopes(statements []statement) iter.Seq2[statement, []statement] {
	return func(yield func(statement, []statement) bool) {
		for len(statements) > 0 {
			first, size := statements[0], 1
			for first.isDefinition() && size < len(statements) && statements[size].depth > first.depth {
				size++
			}
			if !yield(first, statements[1:size]) {
				return
			}
			statements = statements[size:]
		}
	}
}

// readStatements lays lines out in blocks, and checks their colons and indentation.
func readStatements(lines []logicalLine) ([]statement, error) {
	statements := make([]statement, 0, len(lines))
	blocks := indentation{levels: []indentLevel{{}}}
	for _, line := range lines {
		depth, err := blocks.enter(line)
		if err != nil {
			return nil, err
		}
		header, body, err := cutHeader(line.tokens)
		if err != nil {
			return nil, err
		}
		if len(header) > 0 {
			statements = append(statements, statement{header, depth})
			depth++
			if len(body) == 0 {
				blocks.header = header.line()
			}
		}
		for _, simple := range body.split(";") {
			if len(simple) > 0 {
				statements = append(statements, statement{simple, depth})
			}
		}
	}
	if blocks.header != 0 {
		return nil, syntaxError(blocks.header, "the block that starts here is empty. Add an indented body.")
	}
	return statements, nil
}

func cutHeader(line tokens) (header, body tokens, err error) {
	switch line.at(0) {
	case "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async":
		header, body, found := line.cut(":")
		if !found {
			return nil, nil, syntaxError(int(line[len(line)-1].line), "this `%s` statement has no colon. Add `:` at its end.", line.at(0))
		}
		return header, body, nil
	}
	// `match` and `case` are ordinary names, except in a line that ends with a colon.
	if last := len(line) - 1; line.at(last) == ":" {
		return line[:last], nil, nil
	}
	return nil, line, nil
}

// indentLevel holds a width with tabs as 8 columns and as 1. Python wants both to tell the same story.
type indentLevel struct{ wide, narrow int }

type indentation struct {
	levels []indentLevel
	header int // the line of the header that still waits for its body, or 0
}

func indentWidth(indent string) (wide, narrow int) {
	for _, c := range indent {
		switch c {
		case '\t':
			wide, narrow = wide+8-wide%8, narrow+1
		case '\f':
			wide, narrow = 0, 0
		default:
			wide, narrow = wide+1, narrow+1
		}
	}
	return wide, narrow
}

// enter gives the depth of the next line.
func (in *indentation) enter(line logicalLine) (int, error) {
	wide, narrow := indentWidth(line.indent)
	number, header, depth := line.tokens.line(), in.header, len(in.levels)-1
	in.header = 0
	deeper := wide > in.levels[depth].wide
	for wide < in.levels[depth].wide {
		depth--
	}
	level := in.levels[depth]
	switch {
	case !deeper && wide != level.wide:
		return 0, syntaxError(number, "the indentation matches no outer block. Line it up with the block that it belongs to.")
	case deeper && narrow <= level.narrow, !deeper && narrow != level.narrow:
		return 0, syntaxError(number, "the indentation mixes tabs and spaces. Use only one of them.")
	case deeper && header == 0:
		return 0, syntaxError(number, "this line is indented, but no block starts before it. Line it up with its neighbours.")
	case !deeper && header != 0:
		return 0, syntaxError(number, "the block that starts on line %d is empty. Indent its body.", header)
	case deeper && len(in.levels) == maxBlocks:
		return 0, problemAt(number, "Source is nested too deeply",
			"blocks are nested %d deep, which Python refuses too. Move the inner ones into functions.", maxBlocks)
	}
	in.levels = in.levels[:depth+1]
	if deeper {
		in.levels = append(in.levels, indentLevel{wide, narrow})
	}
	return len(in.levels) - 1, nil
}
