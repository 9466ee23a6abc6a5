package devserver

import (
	"slices"
	"strings"
	"testing"

	"terraform-provider-letta/internal/devserver/process"
)

func TestTheUsersKeysArePassedOnOnlyWhenAskedFor(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "E2B_API_KEY", "E2B_SANDBOX_TEMPLATE_ID", "LETTA_PG_URI"} {
		t.Setenv(name, "users-own")
	}
	for options, want := range map[Options][]string{
		{}:                                 nil,
		{WithoutE2B: true}:                 nil,
		{RealKeys: true}:                   {"OPENAI_API_KEY", "E2B_API_KEY", "E2B_SANDBOX_TEMPLATE_ID"},
		{RealKeys: true, WithoutE2B: true}: {"OPENAI_API_KEY"},
	} {
		s := &Server{owned: &owned{folder: t.TempDir()}}
		if err := s.startStandIns(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = s.Close() })
		env, err := s.environment(options, &postgres{folder: &process.Folder{}})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, variable := range env {
			if name, found := strings.CutSuffix(variable, "=users-own"); found {
				got = append(got, name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v passes on %v, want %v", options, got, want)
		}
		if hasE2B := strings.Contains(strings.Join(env, "\n"), "E2B_API_KEY="); hasE2B == options.WithoutE2B {
			t.Errorf("%+v: an E2B key is given: %v", options, hasE2B)
		}
	}
}

func TestMissingRealKeysAreNamed(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "set")
	t.Setenv("E2B_API_KEY", "")
	t.Setenv("E2B_SANDBOX_TEMPLATE_ID", "")
	_, err := Start(t.Context(), Options{RealKeys: true})
	if err == nil || !strings.HasSuffix(err.Error(), "lacks E2B_API_KEY and E2B_SANDBOX_TEMPLATE_ID") {
		t.Errorf("Start returned %v", err)
	}
}
