package crosscheck_test

import (
	"os"
	"testing"

	"rtm.example/rtm/internal/testutil/cachetest"
)

func TestMain(m *testing.M) { os.Exit(cachetest.M{Tests: m}.Run()) }
