package rsf_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"rtm.example/rtm/io/rsf"
)

// This opens a header whose samples are in a binary of their own. Shape lists the slowest axis first.
func ExampleFile_Shape() {
	dir, err := os.MkdirTemp("", "rsf")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for name, content := range map[string][]byte{
		"vp.rsf":  []byte(`n1=3 n2=2 unit="km/s" in="vp.rsf@"`),
		"vp.rsf@": make([]byte, 3*2*4),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			log.Fatal(err)
		}
	}

	model, err := rsf.Open(filepath.Join(dir, "vp.rsf"))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()
	fmt.Println(model.Shape(), model.Unit, filepath.Base(model.Binary))
	// Output: [2 3] km/s vp.rsf@
}
