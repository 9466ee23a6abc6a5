package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-letta/internal/api"
)

var (
	getArchive    = endpoint[none, *Archive]{method: http.MethodGet, path: "/archives/{archive_id}", retry: api.Repeatable}
	listArchives  = endpoint[none, []*Archive]{method: http.MethodGet, path: "/archives/", retry: api.Repeatable}
	postArchive   = endpoint[ArchiveSpec, *Archive]{method: http.MethodPost, path: "/archives/", retry: api.Once}
	patchArchive  = endpoint[archivePatch, *Archive]{method: http.MethodPatch, path: "/archives/{archive_id}", retry: api.Repeatable}
	deleteArchive = endpoint[none, none]{method: http.MethodDelete, path: "/archives/{archive_id}", retry: api.Repeatable}
	// Paging this list skips rows, so it is read in one piece.
	listArchiveHolders = endpoint[none, []Holder]{
		method: http.MethodGet, path: "/archives/{archive_id}/agents", retry: api.Repeatable,
		query: url.Values{"include": {"agent.tags"}, "limit": {"1000000"}},
	}
)

// Archive is long-term memory that agents write to and search. Its name is not unique.
type Archive struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Embedding is nil for an archive that has none.
	Embedding *Embedding `json:"embedding_config"`
}

func (a *Archive) ObjectID() string { return a.ID }

// MadeByLetta reports whether the archive is named as those are that Letta makes for an agent's first memory.
func (a *Archive) MadeByLetta() bool { return strings.HasSuffix(a.Name, "'s Archive") }

// ArchiveSpec is what an archive should be. Only a create uses the embedding.
type ArchiveSpec struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Embedding   string `json:"embedding,omitempty"`
}

type archivePatch struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
}

// Archive reads an archive.
func (c *Client) Archive(ctx context.Context, id string) (*Archive, error) {
	return c.archives.get(ctx, id)
}

func (c *Client) fetchArchive(ctx context.Context, id string) (*Archive, error) {
	return fetchByID(ctx, c, getArchive, id)
}

// Archives lists the archives that have the name, or all of them for "".
func (c *Client) Archives(ctx context.Context, name string) iter.Seq2[*Archive, error] {
	query := url.Values{}
	if name != "" {
		query.Set("name", name)
	}
	return pagesOf(c, listArchives, query).all(ctx)
}

// CreateArchive makes an empty archive.
func (c *Client) CreateArchive(ctx context.Context, spec ArchiveSpec) (*Archive, error) {
	if spec.Embedding != "" {
		if _, err := c.Embedding(ctx, spec.Embedding); err != nil {
			return nil, err
		}
	}
	// A create takes no metadata, so the description holds the marker until the ID is known.
	marked := spec
	marked.Description = markerKey + "=" + api.NewMarker()
	return api.Creation[*Archive]{
		Key: createKey(spec.Name, marked.Description), Find: c.findCreatedArchive, Remove: c.removeArchive,
		Send: func(ctx context.Context) (*Archive, error) { return postArchive.call(ctx, c, marked) },
		Finish: func(ctx context.Context, created *Archive) error {
			created.Description = spec.Description
			return c.UpdateArchive(ctx, created.ID, api.Change[ArchiveSpec]{From: marked, To: spec})
		},
	}.Run(ctx, c.retrier)
}

func (c *Client) findCreatedArchive(ctx context.Context, key string) (*Archive, error) {
	name, marker := splitCreateKey(key)
	return pagesOf(c, listArchives, url.Values{"name": {name}}).find(ctx, func(archive *Archive) bool { return archive.Description == marker })
}

// UpdateArchive changes an archive's name and description. Neither is in a prompt.
func (c *Client) UpdateArchive(ctx context.Context, id string, change api.Change[ArchiveSpec]) error {
	patch := archivePatch{Name: ifChanged(change.From.Name, change.To.Name), Description: ifChanged(change.From.Description, change.To.Description)}
	if patch == (archivePatch{}) {
		return nil
	}
	defer c.archives.drop(id)
	_, err := patchArchive.call(ctx, c, patch, id)
	return err
}

// ArchiveHolders gives the agents that hold an archive.
func (c *Client) ArchiveHolders(ctx context.Context, id string) ([]Holder, error) {
	return listArchiveHolders.call(ctx, c, none{}, id)
}

// ArchiveHolderIDs gives the IDs of those agents.
func (c *Client) ArchiveHolderIDs(ctx context.Context, id string) ([]string, error) {
	holders, err := c.ArchiveHolders(ctx, id)
	return idsOf(holders), err
}

// DeleteArchive deletes an archive with its memories, and takes their count out of its agents' prompts.
func (c *Client) DeleteArchive(ctx context.Context, id string) error {
	id, err := api.ConfirmID(ctx, id, c.findCreatedArchive)
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	return c.Journal(id).changingPrompts(ctx, func() ([]string, error) { return c.ArchiveHolderIDs(ctx, id) }, func() error { return c.removeArchive(ctx, id) })
}

func (c *Client) removeArchive(ctx context.Context, id string) error {
	defer c.archives.drop(id)
	_, err := deleteArchive.call(ctx, c, none{}, id)
	return api.IgnoreNotFound(err)
}
