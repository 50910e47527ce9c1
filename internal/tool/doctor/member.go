package doctor

import (
	"os"

	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/gpu/driver/cuda"
	"rtm.example/rtm/internal/device/gpu/driver/opencl"
	"rtm.example/rtm/internal/run/topology"
	"rtm.example/rtm/internal/sys/host"
)

// A member is what one rank says of itself.
type member struct {
	Where     topology.Rank
	Processor string
	Online    int
	Memory    int
	Devices   []Device
	NoDevices []string
	Srun      string // the step's hosts as a Slurm list, if srun started this rank itself
}

func thisMember() member {
	m := member{Where: topology.Here(""), Processor: host.Processor(), Online: host.Online()}
	m.Memory, _ = host.Memory()
	for _, list := range []func() ([]driver.Info, error){cuda.Devices, opencl.Devices} {
		found, err := list()
		if err != nil {
			m.NoDevices = append(m.NoDevices, err.Error())
		}
		for _, d := range found {
			m.Devices = append(m.Devices, Device{API: d.API, Name: d.Name, GPU: d.GPU, UUID: d.UUID, Memory: d.Memory})
		}
	}
	// In an allocation mpirun starts its daemons with srun, and their ranks inherit the step's variables.
	if os.Getenv("OMPI_COMM_WORLD_SIZE") == "" && os.Getenv("MPI_LOCALNRANKS") == "" {
		m.Srun = os.Getenv("SLURM_STEP_NODELIST")
	}
	return m
}
