package mpi

// An abi describes one application binary interface (ABI) of MPI. It holds the constants that a
// program would otherwise take from mpi.h when it is compiled.
type abi struct {
	world, byteType, errorsReturn handle // MPI_COMM_WORLD, MPI_BYTE, MPI_ERRORS_RETURN

	anySource int // MPI_ANY_SOURCE
	funneled  int // MPI_THREAD_FUNNELED
	// sourceWord is the index of MPI_SOURCE among the ints of an MPI_Status.
	sourceWord int
}

// A handle names a predefined MPI object. It is the address of a symbol in the library or, if
// symbol is "", a fixed number.
type handle struct {
	value  uintptr
	symbol string
}

// standardABI returns the ABI that the MPI 5.0 standard defines.
func standardABI() abi {
	return abi{
		world:        handle{value: 0x101},
		byteType:     handle{value: 0x247},
		errorsReturn: handle{value: 0x143},
		anySource:    -1,
		funneled:     1024,
	}
}

// openMPIABI returns the ABI of Open MPI, whose handles are pointers.
func openMPIABI() abi {
	return abi{
		world:        handle{symbol: "ompi_mpi_comm_world"},
		byteType:     handle{symbol: "ompi_mpi_byte"},
		errorsReturn: handle{symbol: "ompi_mpi_errors_return"},
		anySource:    -1,
		funneled:     1,
	}
}

// mpichABI returns the ABI of MPICH, which Intel MPI and its other descendants share.
func mpichABI() abi {
	return abi{
		world:        handle{value: 0x44000000},
		byteType:     handle{value: 0x4c00010d},
		errorsReturn: handle{value: 0x54000001},
		anySource:    -2,
		funneled:     1,
		sourceWord:   2,
	}
}
