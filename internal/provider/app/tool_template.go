package app

import (
	"context"
	"errors"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-letta/internal/appserver"
	"terraform-provider-letta/internal/provider/kit"
)

// templateNote holds the run's one check of the template.
type templateNote struct{}

// checkTemplateAtPlan leaves the check to apply while the server lacks the provider's mod, which a plan may not install.
func (d *Data) checkTemplateAtPlan(ctx context.Context, refuse bool) diag.Diagnostic {
	if !d.sandbox.Required || d.sandbox.Unknown {
		return nil
	}
	if installed, err := d.app.HasMod(ctx); !installed {
		return report.PlanError("check the E2B template", "", err)
	}
	found := d.checkTemplate(ctx)
	switch {
	case found == nil || found.Severity() != diag.SeverityError:
		return found
	case refuse:
		return diag.NewErrorDiagnostic(found.Summary(), kit.Paragraphs(found.Detail(), kit.DestroyAnyway))
	}
	return diag.NewWarningDiagnostic(found.Summary(), kit.Paragraphs(found.Detail(), "Until then, apply changes no tool. Destroy still works."))
}

// checkTemplate keeps a tool from being written when every call of it would fail. It starts one sandbox for the whole run.
func (d *Data) checkTemplate(ctx context.Context) diag.Diagnostic {
	if !d.sandbox.Required {
		return nil
	}
	noted, _ := d.owners.LoadOrStore(templateNote{}, sync.OnceValue(func() error { return d.app.CheckTemplate(ctx, d.sandbox.Template) }))
	check, _ := noted.(func() error)
	err := check()
	failure, ok := errors.AsType[*appserver.SandboxError](err)
	switch {
	case !ok:
		return report.APIError("check the E2B template", "", err)
	case !failure.Lasting:
		return diag.NewWarningDiagnostic("The E2B template was not checked", kit.Sentence(failure.Reason))
	}
	return diag.NewErrorDiagnostic(kit.SandboxSummary, kit.Paragraphs(kit.Sentence(failure.Reason),
		"Start the server with a valid E2B_API_KEY, and set e2b_template_id to a template that the key can use and that is built on code-interpreter-v1. "+
			"To write tools without this check, set require_e2b = false."))
}
