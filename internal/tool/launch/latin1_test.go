package launch

import (
	"reflect"
	"testing"

	"rtm.example/rtm/rtm/config"
)

const latin1Folder = "/donn\xe9es"

func TestARecordKeepsPathsThatAreNotUTF8(t *testing.T) {
	records := Records(t.TempDir())
	want := &Job{
		Version: recordVersion, Name: "image-1", Folder: latin1Folder + "/image.job",
		Outputs: []string{latin1Folder + "/image.sgy", "/other/report.json"},
	}
	if err := records.Save(want); err != nil {
		t.Fatal(err)
	}
	if got, err := records.Find("image-1"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the record holds %#v (%v), want %#v", got, err, want)
	}
}

func TestARemoteJobGetsItsPathsUnchanged(t *testing.T) {
	for _, folder := range []string{latin1Folder, "/two\nlines", `/"quoted" \ # `} {
		path := folder + "/a.sgy"
		sets := []string{assignment("model.vp", path), assignment("data.files", path), assignment("output.image", path)}
		c, err := config.Parse("/run.toml", "source.peak_frequency = 10", sets)
		if err != nil {
			t.Error(err)
		} else if c.Model.VP.Path != path || c.Data.Files[0] != path || c.Output.Image != path {
			t.Errorf("%q arrives as %q, %q and %q", path, c.Model.VP.Path, c.Data.Files, c.Output.Image)
		}
	}
}
