package pytool

import "strings"

// Normalize gives the source that runs: no byte order mark, LF line ends, and no common indentation.
// It is idempotent and keeps line numbers. Valid, unindented source with LF line ends comes back unchanged.
//
// Indented source, which Python would refuse, loses its margin on every line, as a <<- heredoc does.
func Normalize(source string) string {
	source = strings.TrimLeft(source, "\uFEFF")
	source = strings.ReplaceAll(source, "\r\n", "\n")
	source = strings.ReplaceAll(source, "\r", "\n")
	margin := commonMargin(source)
	if margin == "" {
		return source
	}
	var out strings.Builder
	for line := range strings.Lines(source) {
		out.WriteString(strings.TrimPrefix(line, margin))
	}
	return out.String()
}

// commonMargin is the first statement's indentation, if all statements have it. Comments, and the
// further lines of strings and brackets, may be indented in any way.
func commonMargin(source string) string {
	margin := firstIndent(source)
	if margin == "" || len(source) > MaxSourceBytes {
		return ""
	}
	// After a syntax error the lines before it decide, so that the error is reported and not the margin.
	lines, _ := scan(source)
	for _, line := range lines {
		if !strings.HasPrefix(line.indent, margin) {
			return ""
		}
	}
	return margin
}

func firstIndent(source string) string {
	for line := range strings.Lines(source) {
		code := strings.TrimLeft(line, blanks)
		if code == "" || code[0] == '\n' || code[0] == '#' {
			continue
		}
		indent := line[:len(line)-len(code)]
		if width, _ := indentWidth(indent); width == 0 || strings.HasPrefix(code, "\uFEFF") {
			return ""
		}
		return indent
	}
	return ""
}
