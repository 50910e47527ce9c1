package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/kernel"
)

// cpmlPsi advances the CPML's first memory variable: ψ = b·ψ + a·D1 now.
func cpmlPsi(s *kernel.Stencil, f *fields, axis int, i grid.Index) {
	d1Now := firstDifference(s, &f[kernel.PsiNow], axis, i)
	cpmlRecursion(&f[kernel.PsiMemory], &f[kernel.PsiProfile], axis, i, d1Now)
}

// cpmlZeta advances the CPML's second memory variable, ζ = b·ζ + a·(D2 now + D1 ψ), and adds the
// layer's terms to the wavefield: next += (v·dt)²·(D1 ψ + ζ).
func cpmlZeta(s *kernel.Stencil, f *fields, axis int, i grid.Index) {
	zeta := &f[kernel.ZetaMemory]
	d1Psi := firstDifference(s, &f[kernel.ZetaPsi], axis, i)
	d2Now := secondDifference(s, &f[kernel.ZetaNow], axis, i)
	cpmlRecursion(zeta, &f[kernel.ZetaProfile], axis, i, d2Now+d1Psi)
	f[kernel.ZetaNext].add(i, f[kernel.ZetaCoefficient].at(i)*(d1Psi+zeta.at(i)))
}

// cpmlRecursion sets memory = b·memory + a·input, with a and b from the damping profile.
func cpmlRecursion(memory, profile *array, axis int, i grid.Index, input float64) {
	a := profile.at(grid.Index{0, 0, i[axis]})
	b := profile.at(grid.Index{1, 0, i[axis]})
	memory.set(i, b*memory.at(i)+a*input)
}
