package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"terraform-provider-letta/internal/api"
)

var (
	postPassage   = endpoint[passageRequest, *Passage]{method: http.MethodPost, path: "/archives/{archive_id}/passages", retry: api.Once}
	deletePassage = endpoint[none, none]{method: http.MethodDelete, path: "/archives/{archive_id}/passages/{passage_id}", retry: api.Repeatable}
	// No route reads or lists passages. A search without a query gives the oldest from a time on.
	// Its filter for tags is of no use, as it comes after the limit.
	searchPassages = endpoint[passageSearch, []passageHit]{method: http.MethodPost, path: "/passages/search", retry: api.Repeatable}
	// This lists the passages of an agent's archive, and pages by ID.
	listAgentPassages = endpoint[none, []*Passage]{method: http.MethodGet, path: "/agents/{agent_id}/archival-memory", retry: api.Repeatable}
)

const passagePageSize = 100

// ErrTooManyAtOnce says that passages may be missing from a list. Letta gives all of a batch one time of creation.
var ErrTooManyAtOnce = fmt.Errorf("%d or more passages share a time of creation, and Letta shows the rest only once an agent holds the archive", passagePageSize)

// Passage is one memory in an archive. Letta never changes it.
type Passage struct {
	ID        string    `json:"id"`
	Text      string    `json:"text"`
	Tags      []string  `json:"tags"`
	CreatedAt time.Time `json:"created_at"`
	Metadata  Metadata  `json:"metadata"`
}

func (p *Passage) ObjectID() string { return p.ID }

// Seeded reports whether CreatePassage made the passage, and so no agent.
func (p *Passage) Seeded() bool { return p.Metadata[markerKey] != nil }

// PassageSpec is what a passage should be.
type PassageSpec struct {
	Text string   `json:"text"`
	Tags []string `json:"tags,omitempty"`
}

type passageRequest struct {
	PassageSpec
	Metadata  Metadata `json:"metadata"`
	CreatedAt string   `json:"created_at"`
}

type passageSearch struct {
	ArchiveID string    `json:"archive_id"`
	Limit     int       `json:"limit"`
	From      time.Time `json:"start_date,omitzero"`
}

type passageHit struct {
	Passage Passage `json:"passage"`
}

func (h passageHit) ObjectID() string { return h.Passage.ID }

// passagePage gives the passages from a time on, and where the next page starts, or zero for none.
// With ErrTooManyAtOnce, both are still of use.
func (c *Client) passagePage(ctx context.Context, archiveID string, from time.Time) (page []*Passage, next time.Time, err error) {
	hits, err := searchPassages.call(ctx, c, passageSearch{ArchiveID: archiveID, Limit: passagePageSize, From: from})
	for _, hit := range hits {
		page = append(page, &hit.Passage)
	}
	if len(page) < passagePageSize {
		return page, time.Time{}, err
	}
	// Others may share the last one's time, so the next page starts with it, unless that would be this page again.
	if next = page[len(page)-1].CreatedAt; !next.Equal(from) {
		return page, next, nil
	}
	rest, err := c.passagesAt(ctx, archiveID, from)
	return append(page, rest...), next.Add(time.Microsecond), err
}

// passagesAt gives all the passages of one moment, through an agent that holds the archive.
func (c *Client) passagesAt(ctx context.Context, archiveID string, moment time.Time) (passages []*Passage, err error) {
	holders, err := c.ArchiveHolderIDs(ctx, archiveID)
	if err != nil || len(holders) == 0 {
		return nil, cmp.Or(err, ErrTooManyAtOnce)
	}
	for passage, err := range pagesOf(c, listAgentPassages, nil, holders[0]).all(ctx) {
		if err != nil || passage.CreatedAt.After(moment) {
			return passages, err
		}
		if passage.CreatedAt.Equal(moment) {
			passages = append(passages, passage)
		}
	}
	return passages, nil
}

// passageScan is what a run has read of one archive.
type passageScan struct {
	byID map[string]*Passage
	// next has, for each page that was read, where the following one starts.
	next map[time.Time]time.Time
	// cut has the moments whose passages could not all be read.
	cut map[time.Time]bool
}

// Passage reads a passage. Its time of creation, unless zero, spares reading all that agents stored before it.
func (c *Client) Passage(ctx context.Context, archiveID, id string, createdAt time.Time) (*Passage, error) {
	if strings.HasPrefix(id, api.UnconfirmedPrefix) {
		return nil, api.ErrUnconfirmed
	}
	unlock, err := c.locks.Lock(ctx, "passages of "+archiveID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	stored, _ := c.passages.LoadOrStore(archiveID, passageScan{map[string]*Passage{}, map[time.Time]time.Time{}, map[time.Time]bool{}})
	scan, _ := stored.(passageScan)

	// Starting on the hour lets the passages of one apply share their pages, in whatever order they are read.
	for from := createdAt.UTC().Truncate(time.Hour); scan.byID[id] == nil; from = scan.next[from] {
		if _, read := scan.next[from]; !read {
			page, next, err := c.passagePage(ctx, archiveID, from)
			if scan.cut[from] = errors.Is(err, ErrTooManyAtOnce); err != nil && !scan.cut[from] {
				return nil, err
			}
			for _, passage := range page {
				scan.byID[passage.ID] = passage
			}
			scan.next[from] = next.UTC()
		}
		switch next := scan.next[from]; {
		case scan.byID[id] != nil:
		case next.IsZero():
			return nil, api.ErrNotFound
		case from.Equal(createdAt) && scan.cut[from]:
			return nil, ErrTooManyAtOnce
		case !createdAt.IsZero() && next.After(createdAt):
			return nil, api.ErrNotFound
		}
	}
	return scan.byID[id], nil
}

// Passages lists an archive's passages, oldest first. The list goes on after ErrTooManyAtOnce.
func (c *Client) Passages(ctx context.Context, archiveID string) iter.Seq2[*Passage, error] {
	return func(yield func(*Passage, error) bool) {
		seen := map[string]bool{}
		for from := (time.Time{}); ; {
			page, next, err := c.passagePage(ctx, archiveID, from)
			if err != nil && (!yield(nil, err) || !errors.Is(err, ErrTooManyAtOnce)) {
				return
			}
			for _, passage := range page {
				if !seen[passage.ID] && !yield(passage, nil) {
					return
				}
				seen[passage.ID] = true
			}
			if from = next; from.IsZero() {
				return
			}
		}
	}
}

// CreatePassage stores a passage. The prompts of the archive's agents tell how many there are,
// so the passage may come with an *api.StalePromptError.
func (c *Client) CreatePassage(ctx context.Context, archiveID string, spec PassageSpec) (*Passage, error) {
	// With a time of our choosing, a passage whose answer was lost is found in one request.
	marker, now := api.NewMarker(), time.Now().UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano)
	request := passageRequest{PassageSpec: spec, Metadata: markedMetadata(marker, nil), CreatedAt: now}
	defer c.passages.Delete(archiveID)
	passage, err := create(ctx, c, createKey(now, marker), c.createdPassage(archiveID), func(ctx context.Context) (*Passage, error) {
		return postPassage.call(ctx, c, request, archiveID)
	})
	if err != nil {
		return nil, err
	}
	// This needs no note: if the run dies here, the next one creates and recompiles again.
	holders, err := c.ArchiveHolderIDs(ctx, archiveID)
	if err != nil {
		return passage, &api.UnconfirmedError{ID: passage.ID, Err: err}
	}
	return passage, c.Recompile(ctx, holders...)
}

func (c *Client) createdPassage(archiveID string) api.Finder[*Passage] {
	return func(ctx context.Context, key string) (*Passage, error) {
		stamp, marker := splitCreateKey(key)
		createdAt, err := time.Parse(time.RFC3339Nano, stamp)
		if err != nil {
			return nil, err
		}
		page, _, err := c.passagePage(ctx, archiveID, createdAt)
		if err != nil {
			return nil, err
		}
		for _, passage := range page {
			if passage.Metadata.markedBy(marker) {
				return passage, nil
			}
		}
		return nil, api.ErrNotFound
	}
}

// DeletePassage deletes one passage, and takes it out of the count in its agents' prompts.
func (c *Client) DeletePassage(ctx context.Context, archiveID, id string) error {
	id, err := api.ConfirmID(ctx, id, c.createdPassage(archiveID))
	if err != nil {
		return api.IgnoreNotFound(err)
	}
	return c.Journal(id).changingPrompts(ctx, func() ([]string, error) { return c.ArchiveHolderIDs(ctx, archiveID) }, func() error {
		defer c.passages.Delete(archiveID)
		_, err := deletePassage.call(ctx, c, none{}, archiveID, id)
		return api.IgnoreNotFound(err)
	})
}
