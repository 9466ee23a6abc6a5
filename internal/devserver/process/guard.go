package process

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// guard is a shell, in a process group of its own, whose standard input closes when this process ends.
type guard struct {
	cmd  *exec.Cmd
	once sync.Once
}

func startGuard(script string, args ...string) (*guard, error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", script, "letta-dev-guard"}, args...)...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// cmd holds the pipe open until Wait.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, fmt.Errorf("start a guard process: %w", err)
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start a guard process: %w", err)
	}
	return &guard{cmd: cmd}, nil
}

// killGroup acts only once, since the group's ID can be reused after the guard is reaped.
func (g *guard) killGroup() {
	g.once.Do(func() {
		_ = syscall.Kill(-g.cmd.Process.Pid, syscall.SIGKILL)
		_ = g.cmd.Wait()
	})
}

// Folder is a temporary folder that is removed even when this process is killed.
type Folder struct {
	Path  string
	guard *guard
}

// NewFolder makes a folder that only its owner can enter.
func NewFolder() (*Folder, error) {
	// Not $TMPDIR: it can be too long for a socket's path, or closed to the user that runs PostgreSQL.
	path, err := os.MkdirTemp("/tmp", "letta-dev-")
	if err != nil {
		return nil, err
	}
	// The pause lets the other guards end the programs that still write here.
	guard, err := startGuard(`read -r _; sleep 2; rm -rf "$1"`, path)
	if err != nil {
		_ = os.Remove(path)
		return nil, err
	}
	return &Folder{Path: path, guard: guard}, nil
}

// Remove deletes the folder and all that it holds.
func (f *Folder) Remove() error {
	defer f.guard.killGroup()
	return os.RemoveAll(f.Path)
}
