package client

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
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

// isLettas reports whether Letta, and not a gateway, wrote the error.
func (b errorBody) isLettas(status int) bool {
	return b.Detail != nil || b.blamesModel() || (b.Error != nil && status < http.StatusInternalServerError)
}

var missingWords = regexp.MustCompile(`(?i)\bnot found\b|^No [\w ]+ with id\b`)

// missing gives the one of the objects that Letta said does not exist, or "". The status cannot
// tell: a wrong path, a proxy and an unknown model give 404 too. Only Letta names the object.
// It names both of a link that does not exist, and then the last is taken.
func (b errorBody) missing(ids []string) string {
	text := errorBody{Detail: b.Detail}.text()
	if !missingWords.MatchString(text) {
		return ""
	}
	for _, id := range slices.Backward(ids) {
		echoesPath := strings.Contains(text, "/"+id)
		if (strings.Contains(text, id) && !echoesPath) || (text == "Agent not found" && strings.HasPrefix(id, "agent-")) {
			return id
		}
	}
	return ""
}

var (
	// A 422 is the Python repr of a list of faults, each with the input that caused it.
	validationFault = regexp.MustCompile(`\{'type': '[\w.]+', 'loc': \(([^)]*)\), 'msg': (?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")`)
	// Pydantic's own errors quote the input, and a constraint's error the SQL parameters.
	echoedInput = regexp.MustCompile(`(?m) ?\[type=\w+, input_value=.*$|(?s:\s*(DETAIL:|\[SQL:|\[parameters:).*)`)
)

// redact is api.Redact, without the input that Letta echoes.
func redact(text string, secrets []string) string {
	if strings.HasPrefix(text, "[{") {
		var faults []string
		for _, fault := range validationFault.FindAllStringSubmatch(text, -1) {
			field := strings.NewReplacer("'", "", ", ", ".", ",", "").Replace(fault[1])
			faults = append(faults, field+": "+fault[2]+fault[3])
		}
		text = cmp.Or(strings.Join(faults, "; "), "the request is not valid")
	}
	return api.Redact(echoedInput.ReplaceAllString(text, ""), secrets)
}
