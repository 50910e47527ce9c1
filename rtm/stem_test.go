package rtm_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/result"
)

// outputNames returns what a job's folder holds besides its inputs.
func outputNames(t *testing.T, j rtmtest.Job) string {
	t.Helper()
	names := slices.DeleteFunc(fileNames(t, j.Dir), func(name string) bool {
		return strings.Contains(name, "/") || slices.Contains([]string{"run.toml", "shots", "vp.npy"}, name)
	})
	return strings.Join(names, " ")
}

func wantOutputs(t *testing.T, j rtmtest.Job, want string) {
	t.Helper()
	if got := outputNames(t, j); got != want {
		t.Fatalf("the outputs are\n%s\nwant\n%s", got, want)
	}
}

func storedReport(t *testing.T, path string) *result.Report {
	t.Helper()
	text, err := os.ReadFile(path)
	rtmtest.Must(t, err)
	report, err := result.ParseReport(text)
	rtmtest.Must(t, err)
	return report
}

func TestDefaultNamesTakeTheStemOfTheMainOutput(t *testing.T) {
	j := rtmtest.New(t, 2, shortSpread(1, 300))
	j.Migrate(1, "gathers.kind=angle", "output.image=$/fast.npy")
	j.Migrate(1, "gathers.kind=angle")
	modelTraces(t, j, 1)
	wantOutputs(t, j, "fast.gathers.png fast.gathers.sgy fast.npy fast.png fast.report.json fast.stack "+
		"image.gathers.png image.gathers.sgy image.npy image.png image.report.json image.stack "+
		"modelled.report.json modelled.sgy")
}

func TestTwoImagesWithOneStemKeepAllTheirFiles(t *testing.T) {
	rtmtest.Long(t)
	j := rtmtest.New(t, 2, shortSpread(1, 200), shortSpread(2, 400))
	migrate := func(image, shots string) {
		_, err := j.Try(1, "output.image=$/"+image, "data.shots="+shots, "gathers.kind=angle", "output.backups=0")
		rtmtest.Must(t, err)
	}
	migrate("a.sgy", "1-2")
	before := rtmtest.Contents(t, j.Dir)
	migrate("a.npy", "1")
	wantOutputs(t, j, "a.gathers.png a.gathers.sgy a.npy a.png a.report.json "+
		"a.sgy a.sgy.gathers.png a.sgy.gathers.sgy a.sgy.png a.sgy.report.json a.sgy.stack a.stack")
	after := rtmtest.Contents(t, j.Dir)
	for name, sum := range before {
		suffix, found := strings.CutPrefix(name, "a.")
		if found && suffix != "sgy" && suffix != "report.json" && after["a.sgy."+suffix] != sum {
			t.Errorf("a.sgy.%s is not the earlier %s", suffix, name)
		}
	}
	r := storedReport(t, j.Path("a.sgy.report.json"))
	if r.Shots != 2 || r.Image != "a.sgy" || r.Picture != "a.sgy.png" {
		t.Errorf("the first report has %d shots, the image %s and the picture %s", r.Shots, r.Image, r.Picture)
	}

	// A new a.sgy replaces the files of the earlier a.sgy, and no others.
	_, err := j.Try(1, "output.image=$/a.sgy", "data.shots=2", "gathers.kind=angle")
	rtmtest.Must(t, err)
	wantOutputs(t, j, "a.gathers.png a.gathers.sgy "+
		"a.npy a.npy.gathers.png a.npy.gathers.sgy a.npy.png a.npy.report.json a.npy.stack "+
		"a.png a.report.json a.sgy a.sgy.backup-1 a.stack")
	if r := storedReport(t, j.Path("a.sgy.backup-1/a.report.json")); r.Shots != 2 || r.Picture != "a.png" {
		t.Errorf("the report in the backup has %d shots and the picture %s", r.Shots, r.Picture)
	}
}

func TestAStackInAnotherFormatKeepsThePictureOfTheMigration(t *testing.T) {
	rtmtest.Long(t)
	j := rtmtest.New(t, 2, shortSpread(1, 300))
	j.Migrate(1)
	picture := rtmtest.Contents(t, j.Dir)["image.png"]
	for range 2 {
		c := j.Config("output.image=$/image.sgy", "output.backups=0")
		rtmtest.Must(t, rtm.Stack(t.Context(), c, []string{j.Path("image.stack")}, rtm.Options{}))
		wantOutputs(t, j, "image.npy image.npy.png image.png image.report.json image.sgy image.stack")
		if r := storedReport(t, j.Path("image.report.json")); rtmtest.Contents(t, j.Dir)[r.Picture] != picture {
			t.Errorf("the report names the picture %s, which is not the migration's", r.Picture)
		}
	}
}

func TestModellingAndMigrationWithOneStemKeepBothReports(t *testing.T) {
	j := rtmtest.New(t, 2, shortSpread(1, 300))
	sets := []string{"output.image=$/a.npy", "output.shots=$/a.sgy", "output.backups=0"}
	model := func() {
		_, err := rtm.Model(t.Context(), j.Config(sets...), rtm.Options{})
		rtmtest.Must(t, err)
	}
	model()
	j.Migrate(1, sets...)
	wantOutputs(t, j, "a.npy a.png a.report.json a.sgy a.sgy.report.json a.stack")
	model()
	wantOutputs(t, j, "a.npy a.npy.report.json a.png a.report.json a.sgy a.stack")
	migration, modelling := storedReport(t, j.Path("a.npy.report.json")), storedReport(t, j.Path("a.report.json"))
	if migration.ShotsMigrated != 1 || migration.Picture != "a.png" || modelling.ShotsModelled != 1 {
		t.Errorf("the migration's report is %+v, and the modelling's is %+v", migration, modelling)
	}
}

func TestAUsersFileWithTheImagesWholeNameIsLeftAlone(t *testing.T) {
	rtmtest.Long(t)
	j := rtmtest.New(t, 2, shortSpread(1, 300))
	j.WriteFile("image.npy.png", []byte("mine"))
	for range 2 {
		j.Migrate(1, "output.backups=0")
		wantOutputs(t, j, "image.npy image.npy.png image.png image.report.json image.stack")
	}
}

func TestARunContinuesFromAStackThatHasTheImagesWholeName(t *testing.T) {
	rtmtest.Long(t)
	j := rtmtest.New(t, 2, shortSpread(1, 200), shortSpread(2, 400))
	j.Migrate(1, "data.shots=1")
	_, err := j.Try(1, "data.shots=1", "output.image=$/image.sgy")
	rtmtest.Must(t, err)
	_, report := j.Migrate(1, "output.work=$/image.npy.stack")
	wantCounts(t, report, 1, 1)
}
