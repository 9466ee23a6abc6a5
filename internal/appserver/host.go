package appserver

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"terraform-provider-letta/internal/api"
)

// noAgent is for requests that need an agent's ID and concern the whole server. They create no agent.
const noAgent = "terraform-no-agent"

type (
	hostRead struct {
		Path     string `json:"path"`
		Encoding string `json:"encoding"`
	}
	hostWrite struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	}
	hostEdit struct {
		Path string `json:"file_path"`
		Old  string `json:"old_string"`
		New  string `json:"new_string"`
	}
	folderRequest struct {
		Path         string `json:"path"`
		IncludeFiles bool   `json:"include_files"`
	}
	folderReply struct {
		Folders, Files []string
	}
)

func (r folderReply) whole() bool { return r.Folders != nil && r.Files != nil }

// A write and an edit expand ~, and a read does not.
var (
	readHostFile  = command[hostRead, bytesReply]{name: "read_file"}
	writeHostFile = command[hostWrite, none]{name: "write_file"}
	editHostFile  = command[hostEdit, none]{name: "edit_file"}
	listFolder    = command[folderRequest, folderReply]{name: "list_in_directory"}
)

// memoryFolder asks the server where it keeps an agent's memory.
func (c *Client) memoryFolder(ctx context.Context, agentID string) (string, error) {
	if c.memoryPattern.Load() == nil {
		status, err := c.deviceStatus(ctx, quietScope(noAgent))
		if err != nil {
			return "", err
		}
		if !strings.Contains(status.MemoryDirectory, noAgent) {
			return "", &Error{Operation: syncScope.name, Detail: "the server does not say where it keeps memory", Kind: ErrUnsupported}
		}
		c.memoryPattern.Store(new(strings.ReplaceAll(status.MemoryDirectory, `\`, "/")))
	}
	return strings.Replace(*c.memoryPattern.Load(), noAgent, agentID, 1), nil
}

// settingsFolder is where the server reads its settings and its global mods. The provider's mod knows it.
// Without the mod, it is the folder that has the agents' memory, unless LETTA_LOCAL_BACKEND_DIR has moved
// that. The answer is then "".
func (c *Client) settingsFolder(ctx context.Context) (string, error) {
	if status, err := c.modStatus(ctx); !errors.Is(err, errModMissing) {
		return status.SettingsFolder, err
	}
	memory, err := c.memoryFolder(ctx, noAgent)
	if err != nil {
		return "", err
	}
	// The memory is at SETTINGS/lc-local-backend/memfs/ID/memory.
	folder := path.Join(memory, "../../../..")
	if listed, err := c.list(ctx, folder); err != nil || !slices.Contains(listed.Files, settingsFile) {
		return "", err
	}
	return folder, nil
}

// inSettingsFolder reads a file below the settings folder. It is nil for one that is missing.
func (c *Client) inSettingsFolder(ctx context.Context, name string) (content []byte, err error) {
	folder, err := c.settingsFolder(ctx)
	if err != nil || folder == "" {
		return nil, err
	}
	file := path.Join(folder, name)
	// The server refuses a third read while two are running.
	err = c.locks.Hold(ctx, readHostFile.name, func() (err error) {
		content, err = c.readIfThere(ctx, file, func() (bytesReply, error) { return readHostFile.call(ctx, c, hostRead{file, "base64"}) })
		return err
	})
	return content, err
}

// readIfThere is nil for a missing file. The server's errors have no codes, and their words change, so
// after a refused read the folder's listing decides.
func (c *Client) readIfThere(ctx context.Context, file string, read func() (bytesReply, error)) ([]byte, error) {
	reply, err := read()
	if refusalOf(err) == "" {
		return reply.Content, err
	}
	if listed, err := c.list(ctx, path.Dir(file)); err != nil || !slices.Contains(listed.Files, path.Base(file)) {
		return nil, err
	}
	// Another writer may have made the file since the first read.
	reply, err = read()
	return reply.Content, err
}

// list is empty for a folder that is not there.
func (c *Client) list(ctx context.Context, folder string) (folderReply, error) {
	listed, err := listFolder.call(ctx, c, folderRequest{folder, true})
	if refusalOf(err) == "" || path.Dir(folder) == folder {
		return listed, err
	}
	parent, parentErr := c.list(ctx, path.Dir(folder))
	if parentErr == nil && slices.Contains(parent.Folders, path.Base(folder)) {
		return listFolder.call(ctx, c, folderRequest{folder, true})
	}
	return folderReply{}, parentErr
}

// filesBelow lists the files on disk in a folder of an agent's memory, at any depth, relative to it.
// The server's own listing of memory has only Markdown and images.
func (c *Client) filesBelow(ctx context.Context, agentID, folder string) (files []string, err error) {
	if err := c.checkAgentExists(ctx, agentID); err != nil {
		return nil, err
	}
	memory, err := c.memoryFolder(ctx, agentID)
	if err != nil {
		return nil, err
	}
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		listed, err := c.list(ctx, path.Join(memory, folder, queue[0]))
		if err != nil {
			return nil, err
		}
		for _, name := range listed.Files {
			files = append(files, path.Join(queue[0], name))
		}
		for _, name := range listed.Folders {
			queue = append(queue, path.Join(queue[0], name))
		}
	}
	return files, nil
}

// deviceStatus is what the server says of itself and of one conversation.
type deviceStatus struct {
	MemoryDirectory string                `json:"memory_directory"`
	ModCommands     []struct{ ID string } `json:"mod_commands"`
	Toolsets        []struct{ ID string } `json:"available_toolsets"`
	LoadedTools     []string              `json:"current_loaded_tools"`
}

func (c *Client) deviceStatus(ctx context.Context, scope runtimeScope) (status deviceStatus, err error) {
	err = c.follow(ctx, scope, api.Repeatable, c.subscribe(scope), func(e event) bool {
		status = e.Device
		return e.Type == "update_device_status"
	})
	return status, err
}
