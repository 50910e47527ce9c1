package access

import (
	"encoding/binary"
	"slices"

	"golang.org/x/sys/unix"
)

// Readers are those who may read a file, or enter a folder. The zero value is everyone.
type Readers struct {
	Restricted    bool
	Users, Groups []uint32 // if Restricted
}

// and returns those who are in both r and other.
func (r Readers) and(other Readers) Readers {
	if !r.Restricted {
		return other
	}
	if !other.Restricted {
		return r
	}
	return Readers{Restricted: true, Users: shared(r.Users, other.Users), Groups: shared(r.Groups, other.Groups)}
}

func shared(a, b []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(a), func(id uint32) bool { return !slices.Contains(b, id) })
}

// The kinds of entry in a POSIX access control list, as Linux stores them.
const (
	namedUser   = 0x02
	owningGroup = 0x04
	namedGroup  = 0x08
)

// An entry gives permissions to a user or a group, other than the file's owner and the rest of the world.
type entry struct {
	Kind, Permissions uint16
	ID                uint32
}

// entries returns a file's access control list. A file without one has a single entry, for its group.
func entries(path string, info *unix.Stat_t) []entry {
	const versionBytes, longest = 4, 1 << 16
	groupBits := uint16(info.Mode >> 3 & 7) // with a list, these are the mask on all its entries
	plain := []entry{{owningGroup, groupBits, info.Gid}}
	size, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	if err != nil || size <= versionBytes || size > longest {
		return plain
	}
	stored := make([]byte, size)
	if _, err := unix.Getxattr(path, "system.posix_acl_access", stored); err != nil {
		return plain
	}
	all := make([]entry, (size-versionBytes)/binary.Size(entry{}))
	if _, err := binary.Decode(stored[versionBytes:], binary.LittleEndian, all); err != nil {
		return plain
	}
	var list []entry
	for _, e := range all {
		if e.Kind == owningGroup {
			e.ID = info.Gid
		}
		if e.Kind == owningGroup || e.Kind == namedUser || e.Kind == namedGroup {
			e.Permissions &= groupBits
			list = append(list, e)
		}
	}
	return list
}

// listed returns the users and groups that a file names as its readers, and whether everyone else may read it too.
func listed(path string, info *unix.Stat_t) (r Readers, public bool) {
	needed := uint16(unix.S_IROTH)
	if info.Mode&unix.S_IFMT == unix.S_IFDIR {
		needed = unix.S_IXOTH
	}
	r = Readers{Restricted: true, Users: []uint32{info.Uid}}
	public = uint16(info.Mode)&needed != 0
	for _, e := range entries(path, info) {
		switch {
		case e.Permissions&needed == 0:
			public = false // these are kept out, even if the rest of the world is not
		case e.Kind == namedUser:
			r.Users = append(r.Users, e.ID)
		default:
			r.Groups = append(r.Groups, e.ID)
		}
	}
	return r, public
}

// readersOf returns who may read the file that path leads to. A file that is missing restricts nothing.
func readersOf(path string) Readers {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return Readers{}
	}
	r, public := listed(path, &info)
	if public {
		return Readers{}
	}
	return r
}
