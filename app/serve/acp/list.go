package acp

import (
	"context"
	"os"
	"slices"
	"strconv"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"workbench/app/config"
	"workbench/transcript/redact"
	"workbench/transcript/store"
)

const pageSize = 50

func sessions() store.Store { return store.Store{Root: config.SessionsDir()} }

// ListSessions gives a page of the stored sessions, newest first. The cursor is how many came before it.
func (*agent) ListSessions(_ context.Context, request sdk.ListSessionsRequest) (response sdk.ListSessionsResponse, err error) {
	var entries []store.Entry
	if request.Cwd != nil {
		entries, err = sessions().List(*request.Cwd)
	} else {
		entries, err = sessions().All()
	}
	if err != nil {
		return response, failed(err)
	}
	start := 0
	if request.Cursor != nil {
		start, err = strconv.Atoi(*request.Cursor)
		if err != nil || start < 0 {
			return response, invalid("%q is not a cursor of this list", *request.Cursor)
		}
	}
	entries = entries[min(start, len(entries)):]
	if len(entries) > pageSize {
		entries = entries[:pageSize]
		response.NextCursor = new(strconv.Itoa(start + pageSize))
	}
	for i, card := range store.Cards(entries) {
		if card.Dir == "" { // the file cannot be read
			continue
		}
		response.Sessions = append(response.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(entries[i].ID), Cwd: card.Dir, Title: new(masked(card.Title)),
			UpdatedAt: new(entries[i].Modified.UTC().Format(time.RFC3339)),
		})
	}
	return response, nil
}

// masked withholds the secrets that can be told in a title without reading its session.
func masked(title string) string {
	known := slices.Concat(redact.Typed(title), redact.InEnviron(os.Environ()))
	return redact.New(redact.Options{Known: known}).Redact(title)
}
