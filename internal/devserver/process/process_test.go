package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// family is a program with a child of its own, which ignores the polite signal.
// Both hold descriptor 3, so the pipe behind it ends only when both are gone.
func family(pipe *os.File) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", `trap '' TERM; sleep 600 & echo started >&3; wait`)
	cmd.ExtraFiles = []*os.File{pipe}
	return cmd
}

func newPipe(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	if err := r.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	return bufio.NewReader(r), w
}

func readLine(t *testing.T, r *bufio.Reader) string {
	t.Helper()
	line, err := r.ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}

func awaitEnd(t *testing.T, r *bufio.Reader) {
	t.Helper()
	if _, err := io.ReadAll(r); err != nil {
		t.Fatalf("a process is still running: %v", err)
	}
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		beTheParent(t)
	}
	r, w := newPipe(t)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	parent.Env, parent.ExtraFiles = append(os.Environ(), "BE_THE_PARENT=1"), []*os.File{w}
	if err := errors.Join(parent.Start(), w.Close()); err != nil {
		t.Fatal(err)
	}
	folder := readLine(t, r)
	readLine(t, r)
	if _, err := os.Stat(folder); err != nil {
		t.Fatal(err)
	}

	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()

	awaitEnd(t, r)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if _, err := os.Stat(folder); errors.Is(err, os.ErrNotExist) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s was left behind", folder)
		}
	}
}

func beTheParent(t *testing.T) {
	pipe := os.NewFile(3, "pipe")
	folder, err := NewFolder()
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(pipe, folder.Path)
	t.Fatal(Run(t.Context(), family(pipe)), folder.Remove())
}

func TestCancellingRunEndsTheWholeFamily(t *testing.T) {
	r, w := newPipe(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- errors.Join(Run(ctx, family(w)), w.Close()) }()
	readLine(t, r)

	cancel()

	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("Run returned %v", err)
	}
	awaitEnd(t, r)
}

func TestAFailureQuotesTheEndOfTheOutput(t *testing.T) {
	err := Run(t.Context(), exec.Command("/bin/sh", "-c", `echo first; seq 5000; echo the reason >&2; exit 3`))
	if exit, failed := errors.AsType[*exec.ExitError](err); !failed || exit.ExitCode() != 3 {
		t.Fatalf("Run returned %v", err)
	}
	if !strings.HasSuffix(err.Error(), "the reason") || strings.Contains(err.Error(), "first") {
		t.Errorf("the error is %q", err)
	}
}

func TestAwaitFailsWhenTheProgramEnds(t *testing.T) {
	p, err := Start(exec.Command("/bin/sh", "-c", "echo port in use"))
	if err != nil {
		t.Fatal(err)
	}
	defer p.Kill()
	err = p.Await(t.Context(), func() bool { return false })
	if err == nil || !strings.Contains(err.Error(), "port in use") {
		t.Errorf("Await returned %v", err)
	}
}
