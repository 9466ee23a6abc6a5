package v1_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccNoDestroyOrRollbackTakesALinkThatStands(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	const embedding = `embedding = "openai/text-embedding-3-small"`
	objects := acctest.BlockConfig("block", "policy", `value = "Be kind."`) + "resource \"letta_folder\" \"docs\" {\nname = \"docs_UNIQ\"\n" + embedding + "\n}\n"
	agent := acctest.AgentConfig("agent", embedding)
	link := acctest.AttachmentConfig("block", "agent", "block")
	twin := strings.Replace(link, `"block"`, `"twin"`, 1)
	ws.Apply(objects + agent + link + twin)
	id, folder := ws.ID("letta_agent.agent"), ws.ID("letta_folder.docs")

	// The apply would see only the attachment that goes.
	ws.PlanFails(objects+agent+link).Has("would remove another's link", "terraform state rm")
	ws.PlanFails(strings.Replace(objects, `"docs"`, `"again"`, 1) + agent + link + twin + acctest.ImportConfig("letta_folder.again", folder)).Has("would remove another's folder")
	ws.Expect(0, "state", "rm", "letta_agent_block_attachment.twin")

	// This attachment is destroyed after the agent has taken its link over.
	ws.Apply(objects + agent + strings.Replace(link, "\n}", "\nlifecycle { create_before_destroy = true }\n}", 1))
	objects += acctest.AgentConfig("agent", embedding, "block_ids = [letta_block.block.id]")
	ws.Apply(objects)
	ws.API.PromptHas(id, "Be kind.")

	ws.API.Patch("/agents/"+id+"/folders/attach/"+folder, "")
	proxy.Fail("/folders/attach/", http.StatusInternalServerError)
	ws.ApplyFails(objects + acctest.AttachmentConfig("folder", "agent", "docs"))
	ws.API.Agent(id).Holds("sources.id", folder)
}

func TestAccAnAgentIsDestroyedThoughItsCompanionsBlockIsGone(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	proxy := ws.ThroughProxy()
	ws.Apply(acctest.AgentConfig("agent", `embedding = "openai/text-embedding-3-small"`, "enable_sleeptime = true"))
	agent := ws.Resource("letta_agent.agent")
	block := ws.API.Agent(agent.Text("sleeptime_agent_id")).Where("blocks", "label", "memory_persona").Text("id")
	proxy.BeforeFirst(fmt.Sprintf("GET /v1/blocks/%s/agents", block), func() { ws.API.Delete("/blocks/" + block) })
	ws.Destroy()
	ws.API.IsGone("/blocks/" + block)
	ws.API.IsGone("/agents/" + agent.Text("id"))
}
