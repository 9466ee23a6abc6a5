package e2b

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
)

// Shell commands use the Connect protocol, whose messages start with a flag byte and a length.
const (
	frameHeaderSize = 5
	messageFlag     = 0
	endOfStreamFlag = 2
)

// recordCommand notes a shell command and reports success, without running it.
func (c *cloud) recordCommand(w http.ResponseWriter, r *http.Request, sandbox *Sandbox) {
	var request struct {
		Process struct {
			Args []string `json:"args"` // those of bash, with the command last
		} `json:"process"`
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || len(body) < frameHeaderSize || json.Unmarshal(body[frameHeaderSize:], &request) != nil || len(request.Process.Args) == 0 {
		refuse(w, http.StatusBadRequest, "Expected one Connect message with a command")
		return
	}
	c.mu.Lock()
	sandbox.Commands = append(sandbox.Commands, request.Process.Args[len(request.Process.Args)-1])
	c.mu.Unlock()

	w.Header().Set("Content-Type", "application/connect+json")
	_, _ = w.Write(frame(messageFlag, `{"event":{"start":{"pid":1}}}`))
	_, _ = w.Write(frame(messageFlag, `{"event":{"end":{"exitCode":0,"exited":true,"status":"exit status 0"}}}`))
	_, _ = w.Write(frame(endOfStreamFlag, `{}`))
}

func frame(flag byte, message string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{flag}, uint32(len(message))), message...)
}
