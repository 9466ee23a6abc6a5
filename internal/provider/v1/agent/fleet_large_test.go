package agent_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

const crowdPrefix = "agent-00000000-0000-4000-8000-"

// crowd answers for more members than the real server can make in good time. Each is a copy of one
// real agent. All other requests, such as those for notes, go on to the server.
type crowd struct {
	// template is that agent's JSON, without its opening brace, its ID and its prompt.
	template []byte

	mu sync.Mutex
	// stored and compiled have each member's prompt.
	stored, compiled []string
	longestNote      int
}

func newCrowd(ws *acctest.Workspace, proxy *acctest.Proxy, members, memoryBytes int) *crowd {
	ws.T.Helper()
	id := newMember(ws, "member", fmt.Sprintf(`"memory_blocks": [{"label": "human", "value": %q}]`, strings.Repeat("x", memoryBytes)))
	fields, _ := ws.API.Agent(id).Value.(map[string]any)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return key == "id" || key == "system" })
	template, _ := json.Marshal(fields)
	c := &crowd{template: template[1:], stored: make([]string, members), compiled: make([]string, members)}
	proxy.SpoilWith(c.answer)
	return c
}

func (c *crowd) answer(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	var body struct{ System, Value string }
	_ = json.Unmarshal(acctest.BodyOf(r), &body)
	_, rest, ofMember := strings.Cut(r.URL.String(), crowdPrefix)
	member, _ := strconv.Atoi(rest[:min(12, len(rest))])
	switch operation := acctest.OperationOf(r); {
	case operation == "GET /v1/agents/":
		if ofMember {
			member++
		}
		limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
		c.writePage(w, member, min(member+limit, len(c.stored)))
	case !ofMember:
		c.longestNote = max(c.longestNote, strings.Count(body.Value, crowdPrefix))
		return false
	case r.Method == http.MethodPatch:
		c.stored[member] = body.System
		c.writeMember(w, member)
	case r.Method == http.MethodPost:
		c.compiled[member] = c.stored[member]
	case operation == "GET /v1/conversations/":
		fmt.Fprint(w, "[]")
	default:
		c.writeMember(w, member)
	}
	return true
}

func (c *crowd) writePage(w http.ResponseWriter, first, end int) {
	fmt.Fprint(w, "[")
	for member := first; member < end; member++ {
		if member > first {
			fmt.Fprint(w, ",")
		}
		c.writeMember(w, member)
	}
	fmt.Fprint(w, "]")
}

func (c *crowd) writeMember(w http.ResponseWriter, member int) {
	fmt.Fprintf(w, `{"id": "%s%012d", "system": %q, %s`, crowdPrefix, member, c.stored[member], c.template)
}

func (c *crowd) allHave(t testing.TB, system string) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.compiled, func(text string) bool { return text != system }); i >= 0 {
		t.Fatalf("member %d is sent %q", i, c.compiled[i])
	}
	if c.longestNote > 200 {
		t.Fatalf("a note names %d members", c.longestNote)
	}
}

func TestAccFleetOfSeveralPages(t *testing.T) {
	t.Parallel()
	const members = 450
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	crowd := newCrowd(ws, proxy, members, 10)
	ws.Write(fleetOf(`system = "First."`, "rollout_percent = 0"))
	ws.Expect(0, "apply", "-auto-approve")
	stateSize := len(ws.ReadFile("terraform.tfstate"))
	proxy.Take()

	ws.Write(fleetOf(`system = "Later."`))
	ws.Expect(0, "apply", "-auto-approve").Has("changes 450 of its 450 members", "and 445 more")
	proxy.AtMost(t, 4*members+50, "a prompt's rollout")
	crowd.allHave(t, "Later.")
	// An update adds two flags to the private state.
	if size := len(ws.ReadFile("terraform.tfstate")); size > stateSize+members/2 {
		t.Fatalf("the state grew from %d to %d bytes", stateSize, size)
	}
	ws.PlanIsEmpty()
	proxy.AtMost(t, members/200+3, "a plan with no changes")

	// Drift in more members than the state lists is repaired in all of them.
	crowd.mu.Lock()
	crowd.stored, crowd.compiled = make([]string, members), make([]string, members)
	crowd.mu.Unlock()
	ws.Expect(0, "apply", "-auto-approve").Has("out_of_date = 450 -> 0")
	crowd.allHave(t, "Later.")
}
