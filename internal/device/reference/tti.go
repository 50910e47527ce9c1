package reference

import (
	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// A pair holds one value for each of the TTI wavefields p and m.
type pair [2]float64

// isotropic returns the diagonal of β, which is both A and B in an isotropic medium.
func isotropic() pair { return pair{1, 1 - kernel.ShearFactorF} }

// stiffnessTimes returns M·u, where M = (1 − f)·I + a·(1, τ)ᵀ(1, τ) has the form of both A and B.
func stiffnessTimes(a, tau float64, u pair) pair {
	const shear = 1 - kernel.ShearFactorF
	q := a * (u[0] + tau*u[1])
	return pair{shear*u[0] + q, shear*u[1] + tau*q}
}

// A ttiOp is a TTIStep with its arguments.
type ttiOp struct {
	*device.Op
	f         *fields
	now, next [2]*array
}

// ttiStep takes a TTIStep on a box. It first finds all the fluxes that the box reads.
func ttiStep(op *device.Op, f *fields, box grid.Box) {
	if box.Empty() {
		return
	}
	t := ttiOp{
		op, f,
		[2]*array{&f[kernel.StepNow], &f[kernel.StepNowM]},
		[2]*array{&f[kernel.StepNext], &f[kernel.StepNextM]},
	}
	around := grid.Block{Box: box.Grow(op.Stencil.Reach())}
	fluxes := make([][3]pair, around.Box.Cells())
	top := op.Within.Min[grid.Z]
	for i := range around.Box.All() {
		from := i
		if op.Flags&kernel.FreeSurface != 0 && i[grid.Z] < top {
			from[grid.Z] = 2*top - i[grid.Z]
		}
		if op.Within.Contains(from) {
			fluxes[around.Offset(i)] = t.fluxes(from)
		}
	}
	for i := range box.All() {
		for u := range t.now {
			t.step(u, i, func(axis int, j grid.Index) float64 { return fluxes[around.Offset(j)][axis][u] })
		}
	}
}

// memory returns a memory variable of wavefield u in the layer across an axis that holds cell i, or nil.
func (t ttiOp) memory(variable, u, axis int, i grid.Index) *array {
	for side, layer := range t.Layers[axis] {
		if layer[0] <= i[axis] && i[axis] < layer[1] {
			component := t.f[kernel.StepLayerLowX+2*axis+side]
			component.Base += (u*kernel.LayerVariables + variable) * component.SY / kernel.LayerComponents
			return &component
		}
	}
	return nil
}

// fluxes returns b·[(A − β)·g + n·(B − A)·(n·g) + β·ψ] along each axis, for the gradient g = D1 u + ψ.
func (t ttiOp) fluxes(i grid.Index) (fluxes [3]pair) {
	axes := grid.Axes(t.Stencil.Dims)
	n := grid.Point{grid.Z: 1}
	if t.Flags&kernel.Tilted != 0 {
		n[grid.X], n[grid.Y] = t.f[kernel.StepAxisXY].halves(i)
		n[grid.Z], _ = t.f[kernel.StepAxisZ].halves(i)
	}
	var gradient, psi [3]pair
	var alongAxis pair
	for _, axis := range axes {
		for u, now := range t.now {
			if memory := t.memory(kernel.LayerPsi, u, axis, i); memory != nil {
				psi[axis][u] = memory.at(i)
			}
			gradient[axis][u] = t.perMetre(axis, i)*firstDifference(t.Stencil, now, axis, i) + psi[axis][u]
			alongAxis[u] += n[axis] * gradient[axis][u]
		}
	}

	excess, tau := t.f[kernel.StepAnisotropy].halves(i)
	a := excess + kernel.ShearFactorF
	byB, byA := stiffnessTimes(kernel.ShearFactorF/(1+tau*tau), -tau, alongAxis), stiffnessTimes(a, tau, alongAxis)
	s, own := rootBuoyancy(t.f, i), profile(t.f, kernel.ProfileOwn, i[grid.Z])
	for _, axis := range axes {
		across := stiffnessTimes(a, tau, gradient[axis])
		for u, beta := range isotropic() {
			flux := across[u] - beta*gradient[axis][u] + n[axis]*(byB[u]-byA[u]) + own*beta*psi[axis][u]
			fluxes[axis][u] = s * s * flux
		}
	}
	return fluxes
}

// perMetre returns the factor by which the height of cell i scales D1 along an axis.
func (t ttiOp) perMetre(axis int, i grid.Index) float64 {
	if axis != grid.Z {
		return 1
	}
	return profile(t.f, kernel.ProfileInverseHeight, i[grid.Z])
}

// step advances wavefield u in cell i, given its fluxes.
func (t ttiOp) step(u int, i grid.Index, flux func(axis int, j grid.Index) float64) {
	var force float64
	for _, axis := range grid.Axes(t.Stencil.Dims) {
		x := isotropic()[u] * pairForces(t.Stencil, t.f, t.now[u], axis, i)
		for k := 1; k <= t.Stencil.Radius; k++ {
			weight := t.perMetre(axis, i) * float64(t.Stencil.First[axis][k-1])
			x += weight * (flux(axis, moved(i, axis, k)) - flux(axis, moved(i, axis, -k)))
		}
		force += x
		if zeta := t.memory(kernel.LayerZeta, u, axis, i); zeta != nil {
			row := kernel.ProfileCPML + 2*axis
			zeta.set(i, profile(t.f, row+1, i[axis])*zeta.at(i)+profile(t.f, row, i[axis])*x)
			force += zeta.at(i)
		}
	}
	next := leapfrog(t.f, t.next[u], t.now[u], i, force)
	if u == 1 {
		_, kappa := t.f[kernel.StepAxisZ].halves(i)
		kept := profile(t.f, kernel.ProfileOwn, i[grid.Z]) * t.now[u].at(i)
		next = kept + kappa*(next-kept)
	}
	t.next[u].set(i, next)
}
