package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

const unblockAgent = "Approve or deny the call through Letta's API, or clear the history with the letta_reset_messages action."

type sendMessageAction struct{ base.Action }

type sendMessageModel struct {
	kit.Message
	AgentID  types.String `tfsdk:"agent_id"`
	MaxSteps types.Int64  `tfsdk:"max_steps"`
	Scratch  types.Bool   `tfsdk:"scratch_conversation"`
}

func NewSendMessageAction() action.Action {
	return &sendMessageAction{base.Action{Name: "send_message"}}
}

func (a *sendMessageAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Sends an agent a message, and waits up to the provider's `request_timeout` for its turn to end. It fails if the model fails, " +
			"or the agent stops for approval or runs out of steps. A message that may have arrived is never sent again. " +
			"If the provider requires E2B and cannot prove it, an agent with tools of your own is sent nothing." + kit.ActionsNeed,
		Attributes: kit.WithMessageAttributes(map[string]schema.Attribute{
			"agent_id": actionAgentAttribute(),
			"max_steps": schema.Int64Attribute{
				MarkdownDescription: fmt.Sprintf("How often the model may be called. Allow one step more than the agent needs: "+
					"older agent types report the limit when they reach it. Defaults to %d.", client.DefaultMaxSteps),
				Optional:   true,
				Validators: []validator.Int64{int64validator.Between(1, 1000)},
			},
			"scratch_conversation": schema.BoolAttribute{
				MarkdownDescription: "Talk in a new conversation, with copies of the agent's blocks, and delete it afterwards. The agent's history and " +
					"blocks stay as they were, unless a sleeptime companion learns from the exchange. What its tools do elsewhere, as in archival memory, still happens. " +
					"Agent types older than `letta_v1_agent` cannot do this, and are refused. Defaults to false: the message joins the agent's history.",
				Optional: true,
			},
		}),
	}
}

func (a *sendMessageAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var config sendMessageModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	agent, err := a.Client.Agent(ctx, config.AgentID.ValueString())
	if resp.Diagnostics.Append(base.Report.APIError("read agent", config.AgentID.ValueString(), err)); err != nil {
		return
	}
	if len(agent.ToolIDs()) > 0 {
		resp.Diagnostics.Append(a.RequireToolsInSandbox(ctx, "send a message to agent", agent.Name, agent.ToolIDs()...))
	}
	if resp.Diagnostics.Append(config.checkToolIsHeld(agent)); resp.Diagnostics.HasError() {
		return
	}

	turn, err := a.send(ctx, agent, config, resp)
	if err != nil {
		resp.Diagnostics.Append(messageError(agent, err))
		return
	}
	secrets, err := a.Client.ExposedSecrets(ctx, agent)
	check := config.turnCheck(agent.Name, turn, kit.ScreenFor(secrets, err, &resp.Diagnostics))
	check.Report(resp, config.checkStop(check, turn))
}

// checkToolIsHeld spares a model call that could not pass.
func (m sendMessageModel) checkToolIsHeld(agent *client.Agent) diag.Diagnostic {
	var held []string
	for _, tool := range agent.Tools {
		held = append(held, tool.Name)
	}
	if m.ExpectedTool.IsNull() || slices.Contains(held, m.ExpectedTool.ValueString()) {
		return nil
	}
	detail := "No message was sent. Attach the tool first, or correct the name."
	if len(held) > 0 {
		detail += " The nearest that it holds are: " + kit.Nearest(m.ExpectedTool.ValueString(), held) + "."
	}
	return diag.NewAttributeErrorDiagnostic(path.Root("expected_tool"), fmt.Sprintf("Agent %q has no tool %s", agent.Name, m.ExpectedTool), detail)
}

func (a *sendMessageAction) send(ctx context.Context, agent *client.Agent, config sendMessageModel, resp *action.InvokeResponse) (client.Turn, error) {
	message := client.Message{Text: config.Text.ValueString(), MaxSteps: config.MaxSteps.ValueInt64()}
	if !config.Scratch.ValueBool() {
		kit.Progress(resp, "Sending a message to the agent %q", agent.Name)
		return a.Client.SendMessage(ctx, agent.ID, message)
	}
	scratch, err := a.Client.NewScratch(ctx, agent)
	if err != nil {
		return client.Turn{}, err
	}
	kit.Progress(resp, "Sending a message to the agent %q, in a scratch conversation", agent.Name)
	turn, sendErr := scratch.Send(ctx, message)
	if err := scratch.Close(ctx); err != nil {
		resp.Diagnostics.AddWarning("The scratch conversation was not deleted",
			kit.Paragraphs(kit.Sentence(err.Error()), "It does not affect the agent. To remove it, send DELETE /v1/conversations/"+scratch.ID+"."))
	}
	return turn, sendErr
}

func messageError(agent *client.Agent, err error) diag.Diagnostic {
	var failure *client.APIError
	switch {
	case errors.Is(err, client.ErrPendingApproval):
		return diag.NewErrorDiagnostic(fmt.Sprintf("Agent %q is waiting for an approval", agent.Name),
			"It takes no message until an earlier tool call is decided. "+unblockAgent+" A scratch_conversation is not held up.")
	case !errors.As(err, &failure):
	case errors.Is(err, client.ErrModel):
		return diag.NewErrorDiagnostic(fmt.Sprintf("The model of agent %q failed", agent.Name), kit.Paragraphs("The error was:", kit.NewScreen(nil).Quote(failure.Detail),
			fmt.Sprintf("Check the agent's model (%s) and its settings, and the key and limits at the model's provider.", agent.LLMConfig.HandleOrName())))
	case failure.Status == http.StatusInternalServerError:
		return diag.NewErrorDiagnostic(fmt.Sprintf("Agent %q failed", agent.Name), kit.Paragraphs(kit.Sentence(err.Error()),
			"Older agent types report a failure of the model in this way. The server's log has the cause."))
	}
	// A conversation whose creation is in doubt is not in the state, so no later apply looks for it.
	if unconfirmed := new(*api.UnconfirmedError); errors.As(err, unconfirmed) {
		err = (*unconfirmed).Err
	}
	return base.Report.APIError("send a message to agent", agent.Name, err)
}

func actionAgentAttribute() schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: "The agent's ID.", Required: true, Validators: []validator.String{kit.ValidID("agent")}}
}
