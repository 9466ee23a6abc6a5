package provider_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/provider"
)

func providerSchemas(t *testing.T) *tfprotov6.GetProviderSchemaResponse {
	t.Helper()
	schemas, err := providerserver.NewProtocol6(provider.New("test")())().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(schemas.Diagnostics) > 0 {
		t.Fatalf("the schemas are not valid: %v %v", err, schemas.Diagnostics)
	}
	return schemas
}

// documentedTypes gives each type's schema, by the file that must hold its example.
func documentedTypes(t *testing.T) map[string]*tfprotov6.Schema {
	t.Helper()
	schemas := providerSchemas(t)
	types := map[string]*tfprotov6.Schema{"provider/provider.tf": schemas.Provider}
	for name, schema := range schemas.ResourceSchemas {
		types["resources/"+name+"/resource.tf"] = schema
	}
	for name, schema := range schemas.DataSourceSchemas {
		types["data-sources/"+name+"/data-source.tf"] = schema
	}
	for name, schema := range schemas.ListResourceSchemas {
		types["list-resources/"+name+"/list-resource.tfquery.hcl"] = schema
	}
	for name, action := range schemas.ActionSchemas {
		types["actions/"+name+"/action.tf"] = action.Schema
	}
	return types
}

func TestEverythingIsDocumented(t *testing.T) {
	for example, schema := range documentedTypes(t) {
		files := []string{filepath.Base(example)}
		// A fleet is no object on the server.
		if strings.HasPrefix(example, "resources/") && !strings.Contains(example, "_fleet/") {
			files = append(files, "import.sh", "import-by-string-id.tf", "import-by-identity.tf")
		}
		for _, file := range files {
			if _, err := os.Stat(acctest.InRepository("examples", filepath.Dir(example), file)); err != nil {
				t.Error(err)
			}
		}
		if schema.Block.Description == "" {
			t.Errorf("%s has no description", filepath.Dir(example))
		}
		expectDescribed(t, filepath.Dir(example), schema.Block.Attributes)
	}
}

var saysUnset = regexp.MustCompile(`(?i)default|unset|needs? (it|this)|set either|required(,| for)`)

func expectDescribed(t *testing.T, owner string, attributes []*tfprotov6.SchemaAttribute) {
	t.Helper()
	for _, attribute := range attributes {
		if attribute.Description == "" || (attribute.Optional && !saysUnset.MatchString(attribute.Description)) {
			t.Errorf("%s: %s must say what it is, and what happens when it is unset: %q", owner, attribute.Name, attribute.Description)
		}
		if attribute.NestedType != nil {
			expectDescribed(t, owner+"."+attribute.Name, attribute.NestedType.Attributes)
		}
	}
}

func TestAccExamplesAreValid(t *testing.T) {
	t.Parallel()
	cli := acctest.NewBareWorkspace(t)
	cli.CopyExample(".")
	cli.Expect(0, "fmt", "-check", "-diff", "-recursive")
	recent := acctest.HasActionsAndQueries(t)
	for example := range documentedTypes(t) {
		folder := filepath.Dir(example)
		t.Run(folder, func(t *testing.T) {
			ws := acctest.NewBareWorkspace(t)
			validate := []string{"validate"}
			if strings.HasPrefix(folder, "actions/") || strings.HasPrefix(folder, "list-resources/") {
				if !recent {
					t.Skip("this CLI has no actions and no queries")
				}
				validate = append(validate, "-query")
			}
			if ws.CopyExample(folder); folder != "provider" {
				ws.Write("")
			}
			// Two imports of one resource cannot stand together, and the one by identity has more to get wrong.
			if recent {
				ws.Remove("import-by-string-id.tf")
			} else {
				ws.Remove("import-by-identity.tf")
			}
			ws.Expect(0, validate...)
		})
	}
}
