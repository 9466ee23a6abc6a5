package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnotherArchiveIsRefused(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "other.tgz")
	if err := os.WriteFile(archive, []byte("other"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, p := range oldestLettaCodePackages() {
		if err := p.verify(archive); err == nil || !strings.Contains(err.Error(), "not the pinned one") {
			t.Errorf("%s: got %v", p.name, err)
		}
	}
}
