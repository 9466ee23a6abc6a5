package v1_test

import (
	"testing"

	"terraform-provider-letta/internal/acctest"
)

func TestMain(m *testing.M) { acctest.MainWithExport(m) }
