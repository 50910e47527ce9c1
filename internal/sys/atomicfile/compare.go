package atomicfile

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
)

// Unchanged reports whether each of the batch's files has the same contents as the file that it
// would replace.
func (b *Batch) Unchanged() bool {
	// Comparing all the sizes first usually saves reading any file.
	for _, f := range b.files {
		earlier, errEarlier := os.Stat(f.path)
		later, errLater := os.Stat(f.temporary)
		if errEarlier != nil || errLater != nil || earlier.Size() != later.Size() {
			return false
		}
	}
	for _, f := range b.files {
		earlier := digest(f.path)
		if earlier == nil || !bytes.Equal(earlier, digest(f.temporary)) {
			return false
		}
	}
	return true
}

// digest returns a file's SHA-256 hash, or nil if the file cannot be read.
func digest(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return nil
	}
	return hash.Sum(nil)
}
