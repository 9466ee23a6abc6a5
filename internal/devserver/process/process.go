// Package process runs programs that cannot outlive the process that started them.
//
// Each program joins the process group of a small shell, its guard, which waits on a pipe.
// The kernel closes that pipe however this process ends, and the guard then ends the group.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// SIGTERM comes first because it lets PostgreSQL free its shared memory.
const endGroup = `trap '' INT TERM QUIT; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0`

const gracePeriod = 20 * time.Second

// Process is a running program and everything that it has started.
type Process struct {
	cmd    *exec.Cmd
	guard  *guard
	output *tail
	exited chan struct{}
	err    error
}

// Start starts cmd. Its output goes to cmd.Stdout, if that is set, and the last of it into errors.
func Start(cmd *exec.Cmd) (*Process, error) {
	guard, err := startGuard(endGroup)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, guard: guard, output: &tail{}, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = p.output
	} else {
		cmd.Stdout = io.MultiWriter(p.output, cmd.Stdout)
	}
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Second
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, guard.cmd.Process.Pid
	if err := cmd.Start(); err != nil {
		guard.killGroup()
		return nil, fmt.Errorf("start %s: %w", filepath.Base(cmd.Path), err)
	}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Run runs cmd to its end, or until ctx is done.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	defer p.Kill()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.exited:
		if p.err != nil {
			return p.failure(p.err)
		}
		return nil
	}
}

// Await polls until ready reports true. It fails as soon as the program exits.
func (p *Process) Await(ctx context.Context, ready func() bool) error {
	for !ready() {
		select {
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return p.failure(fmt.Errorf("not ready in time: %w", ctx.Err()))
			}
			return ctx.Err()
		case <-p.exited:
			return p.failure(fmt.Errorf("ended before it was ready (%s)", p.cmd.ProcessState))
		case <-time.After(50 * time.Millisecond):
		}
	}
	return nil
}

// Stop asks the program to end with signal, waits for that, and kills what is left.
func (p *Process) Stop(signal os.Signal) {
	if p.cmd.Process.Signal(signal) == nil {
		select {
		case <-p.exited:
		case <-time.After(gracePeriod):
		}
	}
	p.Kill()
}

// Kill ends the program and its process group at once. It can be called again.
func (p *Process) Kill() {
	p.guard.killGroup()
	<-p.exited
}

func (p *Process) failure(cause error) error {
	return fmt.Errorf("%s: %w. The end of its output:\n%s", filepath.Base(p.cmd.Path), cause, p.output)
}
