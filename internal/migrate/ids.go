package migrate

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var idColumns = []string{"old_id", "new_id", "name"}

// idFile is the application's table of old and new IDs. A run keeps the rows of agents that it does not select.
type idFile struct {
	path string
	// rows is by the old ID.
	rows map[string][]string
}

// openIDFile refuses a file that holds anything else, and a folder that cannot take the file.
func openIDFile(path string) (*idFile, error) {
	f := &idFile{path, map[string][]string{}}
	probe, err := os.CreateTemp(filepath.Dir(path), ".ids-*")
	if err != nil {
		return nil, fmt.Errorf("the file %s cannot be written: %w. Give -ids a file in a folder that exists", path, errors.Unwrap(err))
	}
	if err := errors.Join(probe.Close(), os.Remove(probe.Name())); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(content) == 0) {
		return f, nil
	} else if err != nil {
		return nil, fmt.Errorf("%w. Give -ids a file", err)
	}
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\uFEFF")))).ReadAll()
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], idColumns) {
		return nil, fmt.Errorf("the file %s is not a table with the columns %s, and would be overwritten. Give -ids a new file, or one from an earlier run",
			path, strings.Join(idColumns, ","))
	}
	for _, row := range rows[1:] {
		f.rows[row[0]] = row
	}
	return f, nil
}

func (f *idFile) newIDs() map[string]string {
	ids := map[string]string{}
	for old, row := range f.rows {
		ids[old] = row[1]
	}
	return ids
}

func (f *idFile) set(oldID, newID, name string) {
	// A spreadsheet would run such a name as a formula.
	if strings.IndexAny(name, "=+-@\t\r") == 0 {
		name = "'" + name
	}
	f.rows[oldID] = []string{oldID, newID, name}
}

// save replaces the file at once, so that the application never reads a part of it.
func (f *idFile) save() error {
	rows := [][]string{idColumns}
	for _, old := range slices.Sorted(maps.Keys(f.rows)) {
		rows = append(rows, f.rows[old])
	}
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		return err
	}
	if err := os.WriteFile(f.path+".new", table.Bytes(), 0o666); err != nil {
		return err
	}
	return os.Rename(f.path+".new", f.path)
}
