package access

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/testutil/need"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterTempDir moves to an empty folder, with the usual umask.
func enterTempDir(t *testing.T) {
	t.Chdir(t.TempDir())
	before := unix.Umask(0o022)
	t.Cleanup(func() { unix.Umask(before) })
}

func source(t *testing.T, path string, mode os.FileMode) string {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o600), os.Chmod(path, mode)))
	return path
}

// wantCreated creates a file within the limit, checks its mode, and returns its group.
func wantCreated(t *testing.T, l Limit, path string, mode uint32) uint32 {
	t.Helper()
	f, err := l.Create(path)
	must(t, err)
	var info unix.Stat_t
	must(t, errors.Join(f.Close(), unix.Stat(path, &info), os.Remove(path)))
	if got := info.Mode & 0o777; got != mode {
		t.Errorf("%s has the mode %o, want %o", path, got, mode)
	}
	return info.Gid
}

func TestANewFileIsNoMoreReadableThanAnyOfItsSources(t *testing.T) {
	enterTempDir(t)
	public := source(t, "public", 0o666)
	for mode, want := range map[os.FileMode]uint32{0o666: 0o644, 0o444: 0o644, 0o640: 0o640, 0o600: 0o600, 0o604: 0o600} {
		// Each mode gets a file of its own, since only root can write over a read-only one.
		name := fmt.Sprintf("source-%o", mode)
		wantCreated(t, Of(public, source(t, name, mode), "missing"), "new", want)
	}
}

func TestAPrivateFolderLimitsOnlyTheFilesOutsideIt(t *testing.T) {
	enterTempDir(t)
	input := source(t, "home/data/vp.sgy", 0o644)
	must(t, errors.Join(os.Chmod("home", 0o700), os.Symlink(input, "link")))
	for _, path := range []string{input, "link"} {
		wantCreated(t, OfSources(path), "home/image.sgy", 0o644)
		wantCreated(t, OfSources(path), "homework.sgy", 0o600)
	}
}

func TestReplacingALinkIntoAPrivateFolderKeepsTheFilePrivate(t *testing.T) {
	enterTempDir(t)
	earlier := source(t, "private/image.sgy", 0o644)
	must(t, errors.Join(os.Chmod("private", 0o700), os.Symlink(earlier, "image.sgy")))
	wantCreated(t, Of("image.sgy"), "new.sgy", 0o600)
}

func TestOnlyTheSourcesGroupMayRead(t *testing.T) {
	enterTempDir(t)
	const project, other = 4001, 4002
	a, b := source(t, "a", 0o640), source(t, "b", 0o640)
	err := errors.Join(os.Chown(a, -1, project), os.Chown(b, -1, other))
	need.Have(t, err == nil, "the right to give files to other groups, as root has")
	if group := wantCreated(t, Of(a), "new", 0o640); group != project {
		t.Errorf("the group is %d, want %d", group, project)
	}
	wantCreated(t, Of(a, b), "new", 0o600)
}

// setACL gives the owner all permissions, the named user r-x, and nobody else any.
func setACL(t *testing.T, path, attribute string, user uint32) {
	const version, owner, mask, others, noID = 2, 0x01, 0x10, 0x20, ^uint32(0)
	list := []aclEntry{{owner, 7, noID}, {namedUser, 5, user}, {owningGroup, 0, noID}, {mask, 5, noID}, {others, 0, noID}}
	stored, err := binary.Append(binary.LittleEndian.AppendUint32(nil, version), binary.LittleEndian, list)
	must(t, err)
	err = unix.Setxattr(path, attribute, stored, 0)
	need.Have(t, !errors.Is(err, unix.ENOTSUP), "a temporary folder with access control lists")
	if errors.Is(err, unix.EINVAL) {
		// A user namespace refuses a list that names a user whom it does not map.
		users, _ := os.ReadFile("/proc/self/uid_map")
		need.Have(t, strings.Contains(string(users), "4294967295"), "a user namespace with more users")
	}
	must(t, err)
}

func TestAccessControlListsAreRead(t *testing.T) {
	enterTempDir(t)
	const colleague = 4003
	shared := source(t, "shared", 0o600)
	setACL(t, shared, "system.posix_acl_access", colleague)
	wantCreated(t, Of(shared), "new", 0o600) // the group's bits of the source are its mask, and let no group in

	must(t, os.Mkdir("project", 0o777))
	setACL(t, "project", "system.posix_acl_default", colleague)
	wantCreated(t, Of(shared), "project/new", 0o640)
	wantCreated(t, Of(source(t, "group", 0o640)), "project/new", 0o600)
}
