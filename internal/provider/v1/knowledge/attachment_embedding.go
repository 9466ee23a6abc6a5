package knowledge

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/provider/kit"
	"terraform-provider-letta/internal/provider/v1/base"
)

// embeddingOfLinked gives the embedding that the link's agent will have. It is unknown while either ID is,
// and the apply then checks the link.
func embeddingOfLinked(ctx context.Context, d *base.Data, l base.Link, diags *diag.Diagnostics) types.String {
	if l.AgentID == "" || l.ObjectID == "" {
		return types.StringUnknown()
	}
	if embedding, changes := d.Declared.NewEmbedding(l.AgentID); changes {
		return embedding
	}
	agent, err := d.Client.Agent(ctx, l.AgentID)
	if err != nil {
		diags.Append(base.Report.PlanError("read agent", l.AgentID, api.IgnoreNotFound(err)))
		return types.StringUnknown()
	}
	return kit.NullIfEmpty(agent.Embedding.HandleOrName())
}

// onNewEmbedding checks a link that stays only when its agent's embedding changes, so an import plans as it is.
func onNewEmbedding(check base.LinkCheck) base.LinkCheck {
	return func(ctx context.Context, d *base.Data, l base.Link, diags *diag.Diagnostics) {
		if _, changes := d.Declared.NewEmbedding(l.AgentID); changes {
			check(ctx, d, l, diags)
		}
	}
}
