package device_test

import (
	"testing"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/reference"
)

func TestAnArenaThatIsUsedAgainAfterCloseStillTakesOneBuffer(t *testing.T) {
	arena := device.NewArena(reference.Device{}, 2*device.Footprint(1000))
	for pass := range 2 {
		first, second := arena.Take(1000), arena.Take(1000)
		if arena.Err() != nil || first.Buffer != second.Buffer {
			t.Errorf("in pass %d the two spans lie in different buffers, or the error is %v", pass, arena.Err())
		}
		arena.Close()
	}
}
