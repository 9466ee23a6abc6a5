package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"terraform-provider-letta/internal/provider"
	"terraform-provider-letta/internal/provider/kit"
)

// driver makes the calls that Terraform would make, so that no mapping and no rule is written twice.
type driver struct {
	*provider.InProcess
	types map[string]resourceType
}

type resourceType struct {
	cty.Type
	wire       tftypes.Type
	attributes attributes
}

func newDriver(ctx context.Context, version string) (*driver, error) {
	d := &driver{InProcess: provider.NewInProcess(version), types: map[string]resourceType{}}
	schemas, err := d.Server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	for _, newResource := range d.Resources(ctx) {
		r := newResource()
		name := answer(ctx, r.Metadata).TypeName
		if d.types[name], err = describe(ctx, r, schemas.ResourceSchemas[name]); err != nil {
			return nil, err
		}
	}
	return d, d.configure(ctx, schemas.Provider)
}

func describe(ctx context.Context, r resource.Resource, wire *tfprotov6.Schema) (described resourceType, err error) {
	described.wire = wire.ValueType()
	if described.Type, err = typeOf(described.wire); err == nil {
		described.attributes, err = attributesOf(ctx, answer(ctx, r.Schema).Schema.Attributes)
	}
	return described, err
}

// configure leaves the settings to the environment. It waives E2B, so that an object is exported wherever its tools run.
func (d *driver) configure(ctx context.Context, wire *tfprotov6.Schema) error {
	ty, err := typeOf(wire.ValueType())
	if err != nil {
		return err
	}
	settings := map[string]cty.Value{}
	for name, of := range ty.AttributeTypes() {
		settings[name] = cty.NullVal(of)
	}
	settings["require_e2b"] = cty.False
	resp, err := d.Server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: encoded(cty.ObjectVal(settings))})
	if err != nil {
		return err
	}
	return errorIn(resp.Diagnostics)
}

// imported is an object's state after an import.
type imported struct {
	typeName string
	state    cty.Value
	// exact is the state before its texts were normalized.
	exact    tftypes.Value
	private  []byte
	identity *tfprotov6.ResourceIdentityData
}

// read imports an object. Its state is null if the object has gone since it was listed.
func (d *driver) read(ctx context.Context, object *kit.Object) (imported, error) {
	if object.ImportID == "" {
		given, err := tfprotov6.NewDynamicValue(object.State.Type(), object.State)
		if err != nil {
			return imported{}, err
		}
		state, err := msgpack.Unmarshal(given.MsgPack, d.types[object.Type].Type)
		return imported{typeName: object.Type, state: state, exact: object.State}, err
	}
	found, err := d.Server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: object.Type, ID: object.ImportID})
	if err == nil {
		err = errorIn(found.Diagnostics)
	}
	if err != nil {
		return imported{}, err
	}
	stub := found.ImportedResources[0]
	resp, err := d.Server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: object.Type, CurrentState: stub.State, Private: stub.Private, CurrentIdentity: stub.Identity,
	})
	if err == nil {
		err = errorIn(resp.Diagnostics)
	}
	if err != nil {
		return imported{}, err
	}
	exact, err := resp.NewState.Unmarshal(d.types[object.Type].wire)
	if err != nil {
		return imported{}, err
	}
	state, err := msgpack.Unmarshal(resp.NewState.MsgPack, d.types[object.Type].Type)
	return imported{object.Type, state, exact, resp.Private, resp.NewIdentity}, err
}

func (d *driver) validate(ctx context.Context, typeName string, config cty.Value) error {
	resp, err := d.Server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: typeName, Config: encoded(config)})
	if err != nil {
		return err
	}
	return errorIn(resp.Diagnostics)
}

// plan names the attributes that a first apply of the configuration would change, or says why it would not plan.
func (d *driver) plan(ctx context.Context, prior imported, config cty.Value) (changes []string, err error) {
	if err := d.validate(ctx, prior.typeName, config); err != nil {
		return nil, err
	}
	kind := d.types[prior.typeName]
	resp, err := d.Server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: prior.typeName, Config: encoded(config), ProposedNewState: encoded(kind.proposed(prior.state, config)),
		PriorState: encoded(prior.state), PriorPrivate: prior.private, PriorIdentity: prior.identity,
	})
	if err == nil {
		err = errorIn(resp.Diagnostics)
	}
	if err != nil {
		return nil, err
	}
	planned, err := msgpack.Unmarshal(resp.PlannedState.MsgPack, kind.Type)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(kind.attributes)), func(name string) bool {
		return planned.GetAttr(name).RawEquals(prior.state.GetAttr(name))
	}), nil
}

// proposed lays a configuration over the state that it was made from. Nested objects are the same in both.
func (t resourceType) proposed(state, config cty.Value) cty.Value {
	values := state.AsValueMap()
	for name, value := range config.AsValueMap() {
		a := t.attributes[name]
		if (value.IsNull() && !a.IsComputed()) || (!value.IsNull() && len(a.nested) == 0) {
			values[name] = value
		}
	}
	return cty.ObjectVal(values)
}

func encoded(value cty.Value) *tfprotov6.DynamicValue {
	// A known value of its own type always encodes.
	data, _ := msgpack.Marshal(value, value.Type())
	return &tfprotov6.DynamicValue{MsgPack: data}
}

func errorIn(diagnostics []*tfprotov6.Diagnostic) error {
	var faults []error
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			faults = append(faults, fault(d.Summary, d.Detail))
		}
	}
	return errors.Join(faults...)
}

func fault(summary, detail string) error {
	return fmt.Errorf("%s. %s", strings.TrimSuffix(summary, "."), detail)
}
