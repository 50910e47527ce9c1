package topology

import "rtm.example/rtm/internal/sys/nvml"

// nvLinkBandwidth is the bytes per second that one link of NVLink 2 to 4 carries each way.
const nvLinkBandwidth = 25e9

// describeGPUs returns a Rank for each of a host's GPUs, with only the fields about the GPU set.
func describeGPUs(cards []nvml.GPU) []Rank {
	var all []Rank
	for _, card := range cards {
		r := Rank{GPU: card.UUID, Near: card.NearCores, NVLink: map[string]float64{}}
		for _, peer := range card.NVLinkPeers {
			if links := nvLinksTo(card, peer); links > 0 {
				r.NVLink[cards[peer].UUID] = nvLinkBandwidth * float64(links)
			}
		}
		for _, peer := range card.PCIePeers {
			r.PCIe = append(r.PCIe, cards[peer].UUID)
		}
		all = append(all, r)
	}
	return all
}

// nvLinksTo counts the links that carry a GPU's traffic to a peer: those that end at the peer or,
// if there are none, those that end at an NVSwitch.
func nvLinksTo(card nvml.GPU, peer int) int {
	direct, switched := 0, 0
	for _, end := range card.NVLinks {
		switch end {
		case peer:
			direct++
		case nvml.ToSwitch:
			switched++
		}
	}
	if direct > 0 {
		return direct
	}
	return switched
}
