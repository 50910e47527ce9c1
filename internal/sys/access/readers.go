package access

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"
)

// Readers are those who may read a file, or enter a folder. The zero value is everyone.
type Readers struct {
	// Restricted reports that only the users and groups with these ids have access.
	Restricted    bool
	Users, Groups []uint32
}

// and returns those who are in both r and other.
func (r Readers) and(other Readers) Readers {
	if !r.Restricted {
		return other
	}
	if !other.Restricted {
		return r
	}
	return Readers{
		Restricted: true,
		Users:      intersection(r.Users, other.Users),
		Groups:     intersection(r.Groups, other.Groups),
	}
}

func intersection(a, b []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(a), func(id uint32) bool { return !slices.Contains(b, id) })
}

func isSubset(a, of []uint32) bool { return len(intersection(a, of)) == len(a) }

// readersOf returns who may read the file that path leads to. A missing file restricts nobody.
func readersOf(path string) Readers {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return Readers{}
	}
	r, public := namedReaders(path, &info)
	if public {
		return Readers{}
	}
	return r
}

// namedReaders returns the users and groups to whom a file gives access, with the owner first.
// It also reports whether everyone else has access too.
func namedReaders(path string, info *unix.Stat_t) (r Readers, public bool) {
	needed := uint16(unix.S_IROTH)
	if info.Mode&unix.S_IFMT == unix.S_IFDIR {
		needed = unix.S_IXOTH
	}
	r = Readers{Restricted: true, Users: []uint32{info.Uid}}
	public = uint16(info.Mode)&needed != 0
	for _, e := range effectiveACL(path, info) {
		switch {
		case e.Permissions&needed == 0:
			public = false // This user or group is kept out, even if everyone else is let in.
		case e.Kind == namedUser:
			r.Users = append(r.Users, e.ID)
		default:
			r.Groups = append(r.Groups, e.ID)
		}
	}
	return r, public
}

// Linux stores a POSIX access control list in an extended attribute, as a four-byte version and
// then the entries, little-endian.
const aclAttribute = "system.posix_acl_access"

// These kinds of entry are ACL_USER, ACL_GROUP_OBJ and ACL_GROUP in acl(5).
const (
	namedUser   = 0x02
	owningGroup = 0x04
	namedGroup  = 0x08
)

// An aclEntry gives permissions, as the three bits rwx, to a user or a group.
type aclEntry struct {
	Kind, Permissions uint16
	ID                uint32
}

// effectiveACL returns a file's permissions for its group, and for the users and groups that its
// ACL names. It leaves out those for the owner and for everyone else.
func effectiveACL(path string, info *unix.Stat_t) []aclEntry {
	groupBits := uint16(info.Mode >> 3 & 7)
	stored := readACL(path)
	if stored == nil {
		return []aclEntry{{Kind: owningGroup, Permissions: groupBits, ID: info.Gid}}
	}
	var entries []aclEntry
	for _, e := range stored {
		if e.Kind == owningGroup {
			e.ID = info.Gid
		}
		if e.Kind == owningGroup || e.Kind == namedUser || e.Kind == namedGroup {
			e.Permissions &= groupBits // With an ACL, the group's bits are a mask on these entries.
			entries = append(entries, e)
		}
	}
	return entries
}

// readACL returns a file's ACL as it is stored, or nil if it has none that can be read.
func readACL(path string) []aclEntry {
	const versionBytes, maxBytes = 4, 1 << 16
	size, err := unix.Getxattr(path, aclAttribute, nil)
	if err != nil || size <= versionBytes || size > maxBytes {
		return nil
	}
	stored := make([]byte, size)
	if _, err := unix.Getxattr(path, aclAttribute, stored); err != nil {
		return nil
	}
	entries := make([]aclEntry, (size-versionBytes)/binary.Size(aclEntry{}))
	if _, err := binary.Decode(stored[versionBytes:], binary.LittleEndian, entries); err != nil {
		return nil
	}
	return entries
}
