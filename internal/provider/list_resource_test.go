package provider

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// query gives the display names that each list block finds, by its address, and all that was printed.
func (w *workspace) query(config string) (map[string][]string, output) {
	w.t.Helper()
	w.writeFile("main.tfquery.hcl", config)
	out := w.expect(0, "query", "-json")
	found := map[string][]string{}
	for line := range strings.Lines(out.text) {
		var event struct {
			Found *struct {
				Address string
				Name    string `json:"display_name"`
			} `json:"list_resource_found"`
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Found != nil {
			address := strings.TrimPrefix(event.Found.Address, "list.letta_")
			found[address] = append(found[address], strings.ReplaceAll(event.Found.Name, string(w.uniqueNames), "UNIQ"))
		}
	}
	return found, out
}

func checkFound(t *testing.T, found, want map[string][]string) {
	t.Helper()
	for address, names := range want {
		if !slices.Equal(found[address], names) {
			t.Errorf("%s found %q, want %q", address, found[address], names)
		}
	}
}

func TestAccListFilters(t *testing.T) {
	ws := newRecentWorkspace(t)
	const both = `"tags": ["UNIQ", "prod"]`
	ws.api.newTool("b_UNIQ", tagged)
	ws.api.newTool("a_UNIQ", both)
	block := func(label, tags string) string {
		return ws.api.post("/blocks/", fmt.Sprintf(`{"label": %q, "value": "", %s}`, label, tags)).text("id")
	}
	shared, own := block("shared UNIQ", both), block("own", tagged)
	block("loose", tagged)
	ws.api.newAgent(`"name": "a_UNIQ"`, both, `"block_ids": `+jsonList(shared))
	// The companion holds these blocks too, which does not make them shared.
	ws.api.newAgent(`"name": "b_UNIQ", "enable_sleeptime": true`, withEmbedding, tagged, `"block_ids": `+jsonList(shared, own))

	ws.write("")
	const mine, prod = `tags = ["UNIQ"]`, `tags = ["UNIQ", "prod", "prod"]`
	found, _ := ws.query(listConfig("agent", "tag", mine) + listConfig("agent", "tags", prod) + listConfig("agent", "name", `name = "b_UNIQ"`) +
		listConfig("agent", "companion", `name = "b_UNIQ-sleeptime"`) +
		listConfig("tool", "tag", mine) + listConfig("tool", "tags", prod) + listConfig("tool", "name", `name = "b_UNIQ"`) +
		listConfig("tool", "builtin", `name = "web_search"`) +
		listConfig("block", "tags", prod) + listConfig("block", "label", `label = "shared UNIQ"`) +
		listConfig("block", "private", mine, "private = true") + listConfig("block", "others", mine, "private = false") +
		"list \"letta_tool\" \"unfiltered\" {\n  provider = letta\n  limit = 1\n}\n")
	checkFound(t, found, map[string][]string{
		"agent.tag": {"a_UNIQ", "b_UNIQ"}, "agent.tags": {"a_UNIQ"}, "agent.name": {"b_UNIQ"}, "agent.companion": nil,
		"tool.tag": {"a_UNIQ", "b_UNIQ"}, "tool.tags": {"a_UNIQ"}, "tool.name": {"b_UNIQ"}, "tool.builtin": nil,
		"block.tags": {"shared UNIQ (2 agents)"}, "block.label": {"shared UNIQ (2 agents)"},
		"block.private": {"own (of b_UNIQ)"}, "block.others": {"loose (0 agents)", "shared UNIQ (2 agents)"},
	})
	if len(found["tool.unfiltered"]) != 1 {
		t.Errorf("a list with no config found %q", found["tool.unfiltered"])
	}

	ws.writeFile("main.tfquery.hcl", listConfig("agent", "tag", mine))
	ws.env = append(ws.env, "LETTA_SERVER_PASSWORD=wrong")
	ws.expect(1, "query").has("Letta refused the password")
}

func TestAccListLeavesOutWhatWouldNotValidate(t *testing.T) {
	ws := newRecentWorkspace(t)
	ws.api.newTool("sound_UNIQ", tagged)
	uncallable := ws.api.newTool("uncallable_UNIQ", tagged, `"json_schema": {"name": "uncallable_UNIQ", "description": "Fails.",
		"parameters": {"type": "object", "properties": {"a": {"anyOf": [{"type": "string"}]}}, "required": []}}`)
	lost := ws.api.newAgent(tagged)
	ws.api.patch("/agents/"+lost, `{"timezone": "Mars/Olympus"}`)
	ws.api.newAgent(tagged, `"tool_ids": `+jsonList(uncallable))

	ws.write("")
	ws.writeFile("main.tfquery.hcl", listConfig("tool", "all", `tags = ["UNIQ"]`)+listConfig("agent", "all", `tags = ["UNIQ"]`))
	ws.expect(0, "query", "-generate-config-out=generated.tf").
		has("Some tools are left out", uncallable, "needs a single `type`", "Some agents are left out", lost, "Unknown time zone")
	ws.adopt(2)
}

// It is not parallel, so that its agents are not in the first page when other tests count their requests.
func TestAccListManyAgents(t *testing.T) {
	ws := newWorkspace(t)
	var ids, names []string
	for i := range 250 {
		names = append(names, fmt.Sprintf("agent_%03d", i))
		ids = append(ids, ws.api.newAgent(fmt.Sprintf(`"name": %q`, names[i]), tagged, `"include_base_tools": false, "system": "Hi.", "initial_message_sequence": []`))
	}
	ws.write(`data "letta_agents" "all" { tags = ["UNIQ"] }`)
	ws.expect(0, "apply", "-auto-approve")
	ws.resource("data.letta_agents.all").holds("ids", ids...).is("agents.name", jsonList(names...))
	if !hasActionsAndQueries(t) {
		return
	}
	all := listConfig("agent", "all", `tags = ["UNIQ"]`)
	found, out := ws.query(all + strings.Replace(listConfig("agent", "some", `tags = ["UNIQ"]`), "limit = 1000", "", 1))
	checkFound(t, found, map[string][]string{"agent.all": names, "agent.some": names[150:]})
	out.has("More agents match than the limit of 100.").lacks("limit of 1000")
}
