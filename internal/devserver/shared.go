package devserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// SharedVariable is the environment variable that names the file which describes a running server.
const SharedVariable = "LETTA_DEV_SERVER"

var errAttached = errors.New("this server belongs to another process. Use devserver.Start for one that can be stopped")

// Shared attaches to the server that $LETTA_DEV_SERVER describes. Without that variable, it starts one.
func Shared(ctx context.Context) (*Server, error) {
	path := os.Getenv(SharedVariable)
	if path == "" {
		return Start(ctx, Options{Progress: os.Stderr})
	}
	s, err := attach(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s names no running server: %w. Unset it, or export the value that `make server` prints", SharedVariable, err)
	}
	return s, nil
}

func attach(ctx context.Context, path string) (*Server, error) {
	description, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &Server{}
	if err := json.Unmarshal(description, s); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return s, s.checkHealth(ctx)
}

// Share writes the file that lets other processes attach, and returns the value for $LETTA_DEV_SERVER.
func (s *Server) Share() (string, error) {
	if s.owned == nil {
		return "", errAttached
	}
	description, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return "", err
	}
	path := filepath.Join(s.owned.folder, "server.json")
	return path, os.WriteFile(path, description, 0o600)
}

// ProviderEnvironment returns the variables that point the provider at this server, as NAME=VALUE.
func (s *Server) ProviderEnvironment() []string {
	return []string{"LETTA_BASE_URL=" + s.URL, "LETTA_SERVER_PASSWORD=" + s.Password, "E2B_SANDBOX_TEMPLATE_ID=" + s.Template}
}
