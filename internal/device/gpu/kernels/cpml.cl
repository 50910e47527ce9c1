/* These kernels update the convolutional perfectly matched layer (CPML) of one boundary
   (Pasalic and McGarry 2010), with one thread for each cell. D1 and D2 are differences along the
   boundary's normal, a.axis. The kernels assume that now and ψ have a halo of RADIUS cells along it. */

/* These are the weights a and b at this thread's cell, from the two rows of a damping profile. */
#define DAMPING(field, row) \
  BUFFER(field)[a.view[field].base + (row) * a.view[field].sx + (a.axis == 0 ? x : a.axis == 1 ? y : z)]
#define PROFILE_A(field) DAMPING(field, 0)
#define PROFILE_B(field) DAMPING(field, 1)

/* CPMLPsi: ψ = b·ψ + a·D1 now. */
KERNEL(cpml_psi, CELL_THREADS) {
  LOCATE_CELL();
  float d1_now = 0.0f;
  ADD_DIFFERENCE(d1_now, a.axis, ADDRESS(PSI_NOW), NORMAL_STRIDE(a, PSI_NOW));
  VALUE(PSI_MEMORY) =
      cpml_recursion(VALUE(PSI_MEMORY), PROFILE_A(PSI_PROFILE), PROFILE_B(PSI_PROFILE), d1_now);
}

/* CPMLZeta: ζ = b·ζ + a·(D2 now + D1 ψ), and then next += (v·dt)²·(D1 ψ + ζ).
   It reads the neighbours of ψ, so CPMLPsi must be complete. */
KERNEL(cpml_zeta, CELL_THREADS) {
  LOCATE_CELL();
  float d1_psi = 0.0f;
  ADD_DIFFERENCE(d1_psi, a.axis, ADDRESS(ZETA_PSI), NORMAL_STRIDE(a, ZETA_PSI));

  GLOBAL const float *now = ADDRESS(ZETA_NOW);
  float d2_now = a.centre[a.axis] * now[0];
  UNROLL for (int k = 1; k <= RADIUS; k++)
    d2_now = d2_term(d2_now, a.second[a.axis][k - 1], now[-k * NORMAL_STRIDE(a, ZETA_NOW)],
                     now[k * NORMAL_STRIDE(a, ZETA_NOW)]);

  const float zeta = cpml_recursion(VALUE(ZETA_MEMORY), PROFILE_A(ZETA_PROFILE),
                                    PROFILE_B(ZETA_PROFILE), d2_now + d1_psi);
  const float next = MAD(VALUE(ZETA_COEFFICIENT), d1_psi + zeta, VALUE(ZETA_NEXT));
  VALUE(ZETA_MEMORY) = zeta;
  VALUE(ZETA_NEXT) = next;
}
