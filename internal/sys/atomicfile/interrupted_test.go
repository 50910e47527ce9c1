package atomicfile_test

import (
	"os"
	"testing"

	"rtm.example/rtm/internal/sys/backup"
)

func TestABackupThatAKillCutShortIsMadeAgain(t *testing.T) {
	for _, missing := range [][]string{nil, {"a.png"}, {"a.png", "a.sgy", "rtm-backup.json"}} {
		t.Chdir(t.TempDir())
		replace(t, backup.Policy{}, "old", "a.sgy", "a.png")
		_, err := backup.Make(backup.Policy{}, backup.Item{Path: "a.sgy"}, backup.Item{Path: "a.png"})
		must(t, err)
		for _, name := range missing {
			must(t, os.Remove("a.sgy.backup-1/"+name))
		}
		replace(t, backup.Policy{}, "new", "a.sgy", "a.png")
		wantTree(t, map[string]string{"a.sgy": "new", "a.png": "new", "a.sgy.backup-1/a.sgy": "old", "a.sgy.backup-1/a.png": "old"})
	}
}

func TestAnInterruptedBackupThatHoldsAnyOtherFileStays(t *testing.T) {
	for _, name := range []string{"a.sgy", "notes"} {
		t.Chdir(t.TempDir())
		replace(t, backup.Policy{}, "old", "a.sgy")
		_, err := backup.Make(backup.Policy{}, backup.Item{Path: "a.sgy"})
		must(t, err)
		must(t, os.Remove("a.sgy.backup-1/a.sgy"))
		must(t, os.WriteFile("a.sgy.backup-1/"+name, []byte("own"), 0o666))
		replace(t, backup.Policy{}, "new", "a.sgy")
		wantTree(t, map[string]string{"a.sgy": "new", "a.sgy.backup-1/" + name: "own", "a.sgy.backup-2/a.sgy": "old"})
	}
}
