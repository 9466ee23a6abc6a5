package appserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/devserver"
)

func TestSettingsKeepWhatIsNotOurs(t *testing.T) {
	for _, tt := range []struct {
		name, before string
		from, to     []string
		want         string
		broken       bool
	}{
		{"a first rule", `{"n": 12345678901234567890, "permissions": {"allow": ["A"], "deny": ["X"]}}`, nil, []string{"X", "Y"},
			`{"n": 12345678901234567890, "permissions": {"allow": ["A"], "deny": ["X", "Y"]}, "terraformDeny": ["Y"]}`, false},
		{"a rule that was there before", `{"permissions": {"deny": ["X", "Y"]}, "terraformDeny": ["Y"]}`, []string{"X", "Y"}, []string{},
			`{"permissions": {"deny": ["X"]}, "terraformDeny": []}`, false},
		{"an imported rule", `{"permissions": {"deny": ["X", "Y"]}}`, []string{"X", "Y"}, []string{"Y"},
			`{"permissions": {"deny": ["Y"]}, "terraformDeny": ["Y"]}`, false},
		{"a rule that left after the plan", `{"terraformDeny": ["X"]}`, []string{"X"}, []string{"X", "Y"},
			`{"permissions": {"deny": ["Y"]}, "terraformDeny": ["X", "Y"]}`, false},
		{"a delete", `{"a": 1, "permissions": {"deny": ["X", "Y"]}, "terraformDeny": ["X", "Y"]}`, []string{"X"}, nil, `{"a": 1}`, false},
		{"a byte order mark", "\uFEFF{\"a\": 1,\r\n\"permissions\": {\"deny\": [\"X\"]}}", nil, []string{"Y"},
			`{"a": 1, "permissions": {"deny": ["X", "Y"]}, "terraformDeny": ["Y"]}`, true},
		{"a list of another type", `{"a": 1, "permissions": {"allow": 5, "deny": ["Y"]}}`, nil, []string{"Y"},
			`{"a": 1, "permissions": {"deny": ["Y"]}, "terraformDeny": ["Y"]}`, true},
		{"an empty file", "", nil, []string{"Y"}, `{"permissions": {"deny": ["Y"]}, "terraformDeny": ["Y"]}`, true},
		{"no JSON", `{"a": 1,}`, nil, []string{"Y"}, `{"permissions": {"deny": ["Y"]}, "terraformDeny": ["Y"]}`, true},
	} {
		s := parseSettings([]byte(tt.before))
		got := s.withRules(api.Change[[]string]{From: tt.from, To: tt.to}, tt.to != nil).encode()
		if string(encode(json.RawMessage(got))) != string(encode(json.RawMessage(tt.want))) || s.broken != tt.broken {
			t.Errorf("%s: it became %s", tt.name, got)
		}
	}
}

func TestCheckRule(t *testing.T) {
	for rule, problem := range map[string]string{
		"Skill": "<nil>", "Bash(git push:*)": "<nil>", "my-tool": "<nil>", "Read(//etc/**)": "<nil>", "Bash(touch *)": `Write "Bash(touch:*)"`,
		"bash(rm:*)": `Write "Bash(rm:*)"`, "Bash ": "must be a tool's name", "Bash(": "must be a tool's name", "": "must be a tool's name",
	} {
		if got := fmt.Sprint(CheckRule(rule)); !strings.Contains(got, problem) {
			t.Errorf("%q gave %s, want %s", rule, got, problem)
		}
	}
}

// The server rewrites the file for each agent whose memory it first opens.
func testPermissionsHoldBesideOtherWriters(t *testing.T, server *devserver.AppServer) {
	ctx := t.Context()
	var writers errgroup.Group
	var want []string
	for i := range 4 {
		c, rule := clientFor(t, server.URL, server.Token), fmt.Sprint("rule_", i)
		id := newAgent(t, c)
		want = append(want, rule)
		writers.Go(func() error { return c.CreateFile(ctx, FileSpec{AgentID: id, Path: "a.txt", Text: "a"}) })
		writers.Go(func() error {
			return c.UpdatePermissions(ctx, api.Change[PermissionsSpec]{To: PermissionsSpec{Deny: []string{rule}}})
		})
	}
	check(t, writers.Wait())
	s := must(clientFor(t, server.URL, server.Token).settings(ctx))(t)
	if slices.Sort(s.deny); !slices.Equal(s.deny, want) || s.top["deviceId"] == nil {
		t.Fatalf("the settings are %s", s.text)
	}
}
