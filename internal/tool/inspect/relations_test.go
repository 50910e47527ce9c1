package inspect_test

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/rtm/config"
)

func TestASEPHeaderIsReadAndAMisnamedFileIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	samples, _ := binary.Append(nil, binary.BigEndian, slices.Repeat([]float32{2000}, 12))
	header := []byte("n1=3 d1=10 n2=4 d2=25 in=vp.H@\n\n")
	for name, contents := range map[string][]byte{"vp.H": header, "vp.H@": samples, "vp.bin": header, "vp.sgy": header} {
		rtmtest.Must(t, os.WriteFile(name, contents, 0o666))
	}
	o := inspect.Options{Model: config.Default().Model}
	s, err := inspect.File(t.Context(), "vp.H", o)
	rtmtest.Must(t, err)
	if s.Max != 2000 || !slices.Equal(s.Spacing, []float64{25, 10}) || len(s.Warnings) > 0 {
		t.Errorf("got %+v", s)
	}
	for _, name := range []string{"vp.bin", "vp.sgy"} {
		if _, err = inspect.File(t.Context(), name, o); err == nil {
			t.Fatalf("%s was read", name)
		}
		rtmtest.WantText(t, err.Error(), name, "text header", ".H")
	}
}
