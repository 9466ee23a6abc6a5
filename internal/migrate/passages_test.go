package migrate_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"terraform-provider-letta/internal/acctest"
	"terraform-provider-letta/internal/api"
	"terraform-provider-letta/internal/client"
)

// A later run removes the files of passages that V1 no longer lists, so a list must never end early in silence.
func TestAccPassagesAreReadToTheirEnd(t *testing.T) {
	t.Parallel()
	const stored, lastCursor = 203, 199
	v1 := acctest.NewWorkspace(t).API
	agent, archive := v1.NewAgent(embedding), v1.Post("/archives/", `{"name": "archive_UNIQ", `+embedding+`}`).Text("id")
	v1.Post("/archives/"+archive+"/passages/batch", `{"passages": [{"text": "x"}`+strings.Repeat(`, {"text": "x"}`, stored-1)+`]}`)
	v1.Patch("/agents/"+agent+"/archives/attach/"+archive, "")
	address, _ := client.ParseBaseURL(v1.Server.URL)
	c := client.New(client.Config{Connection: api.Connection{Timeout: 2 * time.Minute}, BaseURL: address, Password: v1.Server.Password})

	read := func(deleteNth int) (count int, _ error) {
		for passage, err := range c.AgentPassages(t.Context(), agent) {
			if err != nil {
				return count, err
			}
			if count++; count == deleteNth {
				v1.Delete("/archives/" + archive + "/passages/" + passage.ID)
			}
		}
		return count, nil
	}
	if count, err := read(0); count != stored || err != nil {
		t.Fatalf("%d passages of %d were read: %v", count, stored, err)
	}
	if count, err := read(lastCursor); !errors.Is(err, client.ErrListChanged) {
		t.Fatalf("the list ended after %d passages with %v", count, err)
	}
}
