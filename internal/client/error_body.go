package client

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// errorBody is Letta's error. Model failures and Letta Cloud use `error`, all else `detail`.
// Each is a string or an object.
type errorBody struct {
	Detail  json.RawMessage `json:"detail"`
	Error   json.RawMessage `json:"error"`
	Message json.RawMessage `json:"message"`
}

// parseErrorBody gives an empty result for a body that is not JSON.
func parseErrorBody(data []byte) errorBody {
	var body errorBody
	_ = json.Unmarshal(data, &body)
	return body
}

func (b errorBody) text() string {
	var parts []string
	for _, field := range []json.RawMessage{b.Message, b.Error, b.Detail} {
		var text string
		if json.Unmarshal(field, &text) != nil && field != nil {
			text = parseErrorBody(field).text()
		}
		if text != "" && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ": ")
}

var missingWords = regexp.MustCompile(`(?i)\bnot found\b|^No [\w ]+ with id\b`)

// saysMissing reports whether Letta said that one of the objects does not exist. The status cannot
// tell: a wrong path, a proxy and an unknown model give 404 too. Only Letta names the object.
func (b errorBody) saysMissing(ids []string) bool {
	text := errorBody{Detail: b.Detail}.text()
	return missingWords.MatchString(text) && slices.ContainsFunc(ids, func(id string) bool {
		echoesPath := strings.Contains(text, "/"+id)
		return (strings.Contains(text, id) && !echoesPath) || (text == "Agent not found" && strings.HasPrefix(id, "agent-"))
	})
}

const (
	maxDetailRunes = 600
	// Masking a shorter value would garble the message, and show the value by where the gaps fall.
	shortestSecret = 4
)

var (
	// A 422 is the Python repr of a list of faults, each with the input that caused it.
	validationFault = regexp.MustCompile(`\{'type': '[\w.]+', 'loc': \(([^)]*)\), 'msg': (?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")`)
	// Pydantic's own errors quote the input, and a constraint's error the SQL parameters.
	echoedInput = regexp.MustCompile(`(?m) ?\[type=\w+, input_value=.*$|(?s:\s*(DETAIL:|\[SQL:|\[parameters:).*)`)
)

// Redact makes a server's message safe to show: no echoed input, secret or control character.
func Redact(text string, secrets []string) string {
	if strings.HasPrefix(text, "[{") {
		var faults []string
		for _, fault := range validationFault.FindAllStringSubmatch(text, -1) {
			field := strings.NewReplacer("'", "", ", ", ".", ",", "").Replace(fault[1])
			faults = append(faults, field+": "+fault[2]+fault[3])
		}
		text = cmp.Or(strings.Join(faults, "; "), "the request is not valid")
	}
	text = echoedInput.ReplaceAllString(text, "")

	// The longest first, since one secret may be a part of another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= shortestSecret {
			escaped := strings.Trim(strconv.Quote(secret), `"`)
			text = strings.NewReplacer(secret, "***", escaped, "***").Replace(text)
		}
	}

	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if runes := []rune(text); len(runes) > maxDetailRunes {
		return string(runes[:maxDetailRunes]) + "..."
	}
	return text
}
