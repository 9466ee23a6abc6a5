package client

import (
	"encoding/json"
	"errors"
	"strings"
)

// ErrModel means that Letta works, and the model's provider refused or failed.
var ErrModel = errors.New("the model failed")

// blamesModel spots a model's failure. Letta passes on its status, so a 401 is then not about
// Letta's password, and a 429 can come after tools have run.
func (b errorBody) blamesModel() bool {
	var failure struct {
		Type string `json:"type"`
	}
	return json.Unmarshal(b.Error, &failure) == nil && strings.HasPrefix(failure.Type, "llm_")
}
