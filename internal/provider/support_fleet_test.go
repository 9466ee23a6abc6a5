package provider

import (
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver"
)

func TestAccSupportFleet(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.copyExample("support-fleet")
	// Tools and folders have names that are unique on a server.
	ws.writeFile("main.tf", strings.NewReplacer(`"lookup_order"`, `"lookup_UNIQ"`, `"issue_refund"`, `"refund_UNIQ"`, "support-handbook", "handbook_UNIQ").Replace(ws.readFile("main.tf")))
	ws.writeFile("tests/fleet.tftest.hcl", strings.ReplaceAll(ws.readFile("tests/fleet.tftest.hcl"), "issue_refund", "refund_UNIQ"))
	for old, name := range map[string]string{"lookup_order": "lookup_UNIQ", "issue_refund": "refund_UNIQ"} {
		ws.writeFile(ws.unique("tools/"+name+".py"), strings.Replace(ws.readFile("tools/"+old+".py"), "def "+old, "def "+name, 1))
		ws.remove("tools/" + old + ".py")
	}
	ws.env = append(ws.env, "E2B_SANDBOX_TEMPLATE_ID="+devserver.TemplateID, "TF_VAR_shop_token=shop-secret")
	ws.expect(0, "get")
	ws.repair().has("8 added").lacks("Warning: Argument", "shop-secret")
	ws.expect(0, "test").has("2 passed, 0 failed")

	billing := ws.id(`module.agent["billing"].letta_agent.this`)
	ws.api.promptHas(billing, "invoices and refunds", "Never refund more than was paid.", "damaged-goods.md")
	if got := ws.api.toolReturn(billing, `lookup_UNIQ {"order_id": "../admin"}`); !strings.Contains(got, "looks like A-1042") {
		t.Fatalf("the tool returned %q", got)
	}
	if got := ws.sandboxThatRan("lookup_UNIQ").Env["SHOP_TOKEN"]; got != "shop-secret" {
		t.Fatalf("the sandbox got the token %q", got)
	}
	ws.api.learn(billing, "notes", "Gift cards take a day longer.")
	ws.api.say(billing, `call refund_UNIQ {"order_id": "A-1", "cents": 0, "reason": "late"}`).is("stop_reason.stop_reason", `"requires_approval"`)
	ws.planIsEmpty()

	ws.expect(1, "destroy", "-auto-approve").has("Protected from deletion")
	ws.expect(0, "apply", "-auto-approve", "-var", "deletion_protection=false").has("2 changed")
	ws.destroy()
	ws.api.isGone("/agents/" + billing)
}
