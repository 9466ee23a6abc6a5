package provider_test

import (
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestAccValidateAndPlanWarnOfEachResource(t *testing.T) {
	t.Parallel()
	ws := acctest.NewWorkspace(t)
	ws.Write(`variable "text" { default = "too long" }
` + acctest.BlockConfig("literal", "a", `value = "too long"`, "limit = 2") + acctest.BlockConfig("variable", "b", "value = var.text", "limit = 2"))
	ws.Expect(0, "validate").Has("The text is longer than its limit", "with letta_block.literal,")
	// Only this form of the output lists each warning.
	ws.Expect(0, "plan", "-json").Has(`"address":"letta_block.literal"`, `"address":"letta_block.variable"`)
}
