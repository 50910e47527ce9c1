package deploy

import (
	"testing"

	"rtm.example/rtm/internal/tool/launch/target"
)

func TestCloudTargetsLoad(t *testing.T) {
	for _, name := range []string{"aws", "azure", "google"} {
		got, err := target.Find("targets/"+name+".toml", name)
		if err != nil || got.Kind != target.Slurm || got.SSH == "" {
			t.Errorf("%s is not a remote Slurm target: %+v, %v", name, got, err)
		}
	}
}
