package client

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-letta/internal/devserver"
	"terraform-provider-letta/internal/devserver/devtest"
)

// spec is as much of OpenAPI as the contract needs.
type spec struct {
	Paths map[string]map[string]struct {
		Parameters  []struct{ Name, In string }
		RequestBody content
		Responses   map[string]content
	}
	Components struct{ Schemas map[string]*specSchema }
}

type content struct {
	Content map[string]struct{ Schema *specSchema }
}

type specSchema struct {
	Ref          string `json:"$ref"`
	Type         string
	Properties   map[string]*specSchema
	Items        *specSchema
	AnyOf, OneOf []*specSchema
}

func serverSpec(server *devserver.Server) (*spec, error) {
	req, err := http.NewRequest(http.MethodGet, server.URL+"/openapi.json", nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+server.Password)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var loaded spec
	return &loaded, json.NewDecoder(resp.Body).Decode(&loaded)
}

// contract is any endpoint.
type contract interface {
	check(t *testing.T, s *spec)
}

// checkContract holds endpoints' paths, query keys and fields against the running server's spec.
func checkContract(t *testing.T, endpoints ...contract) {
	t.Helper()
	loaded, err := serverSpec(devtest.Server(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range endpoints {
		e.check(t, loaded)
	}
}

func (e endpoint[In, Out]) check(t *testing.T, s *spec) {
	t.Helper()
	name := e.method + " " + e.path
	operation, found := s.Paths["/v1"+e.path][strings.ToLower(e.method)]
	if !found {
		t.Errorf("%s is not in the spec", name)
		return
	}
	for key := range e.query {
		if !slices.Contains(operation.Parameters, struct{ Name, In string }{key, "query"}) {
			t.Errorf("%s takes no query parameter %q", name, key)
		}
	}
	s.checkType(t, name+" request", reflect.TypeFor[In](), operation.RequestBody.Content["application/json"].Schema)
	s.checkType(t, name+" answer", reflect.TypeFor[Out](), operation.Responses["200"].Content["application/json"].Schema)
}

// alternatives resolves references and unions.
func (s *spec) alternatives(schemas ...*specSchema) []*specSchema {
	var resolved []*specSchema
	for _, schema := range schemas {
		switch {
		case schema == nil || schema.Type == "null":
		case schema.Ref != "":
			resolved = append(resolved, s.alternatives(s.Components.Schemas[filepath.Base(schema.Ref)])...)
		case schema.AnyOf != nil || schema.OneOf != nil:
			resolved = append(resolved, s.alternatives(slices.Concat(schema.AnyOf, schema.OneOf)...)...)
		default:
			resolved = append(resolved, schema)
		}
	}
	return resolved
}

func (s *spec) checkType(t *testing.T, at string, goType reflect.Type, schemas ...*specSchema) {
	t.Helper()
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType == reflect.TypeFor[time.Time]() {
		goType = reflect.TypeFor[string]()
	}
	unchecked := []reflect.Type{reflect.TypeFor[none](), reflect.TypeFor[stream](), reflect.TypeFor[mcpFetch]()}
	if slices.Contains(unchecked, goType) || goType.ConvertibleTo(reflect.TypeFor[json.RawMessage]()) && goType.Kind() == reflect.Slice {
		return
	}
	want := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
		reflect.Slice: "array", reflect.Struct: "object", reflect.Map: "object",
	}[goType.Kind()]
	all := s.alternatives(schemas...)
	// The spec says nothing about some answers and free-form objects.
	if slices.ContainsFunc(all, func(schema *specSchema) bool {
		return schema.Type == "" || (schema.Type == "object" && want == "object" && schema.Properties == nil)
	}) {
		return
	}
	options := slices.DeleteFunc(all, func(schema *specSchema) bool { return schema.Type != want })
	if len(options) == 0 {
		t.Errorf("%s: the spec has no %s here", at, want)
		return
	}
	each := func(part func(*specSchema) *specSchema) (parts []*specSchema) {
		for _, option := range options {
			parts = append(parts, part(option))
		}
		return parts
	}
	if goType.Kind() == reflect.Slice {
		s.checkType(t, at+"[]", goType.Elem(), each(func(schema *specSchema) *specSchema { return schema.Items })...)
	}
	if goType.Kind() != reflect.Struct {
		return
	}
	for _, field := range reflect.VisibleFields(goType) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			s.checkType(t, at+"."+key, field.Type, each(func(schema *specSchema) *specSchema { return schema.Properties[key] })...)
		}
	}
}

func TestAgentContract(t *testing.T) {
	checkContract(t, getAgent, listAgents, listEveryAgent, postAgent, patchAgent, deleteAgent, setApproval, attachTool, detachTool, attachBlock, detachBlock,
		attachFolder, detachFolder, patchGroup, recompileAgent, recompileConversation, listConversations, listModels, listEmbeddings)
	checkContract(t, listHistory, listTurns, getLastStep, getLastStepMessage)
}

func TestToolContract(t *testing.T) {
	checkContract(t, getTool, listTools, postTool, patchTool, deleteTool, runTool, generateSchema)
}

func TestBlockContract(t *testing.T) {
	checkContract(t, getBlock, listBlocks, postBlock, patchBlock, deleteBlock, listBlockHolders)
}

func TestSandboxContract(t *testing.T) {
	checkContract(t, listSandboxConfigs, postSandboxConfig, listSandboxVariables, postSandboxVariable, patchSandboxVariable, deleteSandboxVariable)
}

func TestEveryEndpointHasAContract(t *testing.T) {
	var source, checked strings.Builder
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(file, "_test.go") {
			checked.WriteString(strings.Join(regexp.MustCompile(`checkContract\([^)]*\)`).FindAllString(string(text), -1), " "))
		} else {
			source.Write(text)
		}
	}
	declared := regexp.MustCompile(`(\w+) += endpoint\[`).FindAllStringSubmatch(source.String(), -1)
	if len(declared) == 0 {
		t.Fatal("no endpoint was found")
	}
	for _, name := range declared {
		if !regexp.MustCompile(`\b` + name[1] + `\b`).MatchString(checked.String()) {
			t.Errorf("no test passes %s to checkContract", name[1])
		}
	}
}
