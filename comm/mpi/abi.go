package mpi

// An abi holds the constants that a program would otherwise take from mpi.h.
type abi struct {
	world, byteType, errorsReturn handle // MPI_COMM_WORLD, MPI_BYTE, MPI_ERRORS_RETURN

	anySource  int // MPI_ANY_SOURCE
	funneled   int // MPI_THREAD_FUNNELED
	sourceWord int // the index of MPI_SOURCE among the ints of an MPI_Status
}

// A handle is a fixed number, or else the address of a symbol.
type handle struct {
	value  uintptr
	symbol string
}

// standardABI is the one of MPI 5.0.
func standardABI() abi {
	return abi{
		world: handle{value: 0x101}, byteType: handle{value: 0x247}, errorsReturn: handle{value: 0x143},
		anySource: -1, funneled: 1024,
	}
}

func openMPIABI() abi {
	return abi{
		world:        handle{symbol: "ompi_mpi_comm_world"},
		byteType:     handle{symbol: "ompi_mpi_byte"},
		errorsReturn: handle{symbol: "ompi_mpi_errors_return"},
		anySource:    -1, funneled: 1,
	}
}

// mpichABI is shared by Intel MPI and MPICH's other descendants.
func mpichABI() abi {
	return abi{
		world: handle{value: 0x44000000}, byteType: handle{value: 0x4c00010d}, errorsReturn: handle{value: 0x54000001},
		anySource: -2, funneled: 1, sourceWord: 2,
	}
}
