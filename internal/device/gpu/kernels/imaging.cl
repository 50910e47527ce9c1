/* These kernels apply the imaging condition at one time sample, with one thread for each cell. */

/* Correlate is the zero-lag cross-correlation: image += source·receiver. */
KERNEL(correlate, CELL_THREADS) {
  LOCATE_CELL();
  VALUE(CORRELATE_IMAGE) =
      MAD(VALUE(CORRELATE_SOURCE), VALUE(CORRELATE_RECEIVER), VALUE(CORRELATE_IMAGE));
}

/* SecondDifference is in time: result = (result − now) + (next − now). */
KERNEL(second_difference, CELL_THREADS) {
  LOCATE_CELL();
  const float now = VALUE(DIFFERENCE_NOW);
  VALUE(DIFFERENCE_RESULT) = (VALUE(DIFFERENCE_RESULT) - now) + (VALUE(DIFFERENCE_NEXT) - now);
}

/* CorrelateGradient serves angle gathers: along each axis, gradient += source·D1 receiver.

   The table of lines gives the gradients' row for each x and for each y, or a negative number where
   no gather is wanted. The kernel assumes that receiver has a halo of RADIUS cells. */
KERNEL(correlate_gradient, CELL_THREADS) {
  LOCATE_CELL();
  GLOBAL const int *lines = (GLOBAL const int *)BUFFER(GRADIENT_LINES) + a.view[GRADIENT_LINES].base;
  const int line_x = lines[x];
  const int line_y = lines[a.view[GRADIENT_LINES].sx + y];
  if (line_x < 0 || line_y < 0) return;
  GLOBAL const float *receiver = ADDRESS(GRADIENT_RECEIVER);
  EACH_AXIS(axis, DIMS) {
    const long stride = STRIDE(a, GRADIENT_RECEIVER, axis);
    float d1 = 0.0f;
    ADD_DIFFERENCE(d1, axis, receiver, stride);
    GLOBAL float *gradient = COMPONENT_BUFFER(axis, GRADIENT_X, GRADIENT_Y, GRADIENT_Z) +
                             CELL(a, GRADIENT_X + axis, line_x, line_y, z);
    *gradient = MAD(VALUE(GRADIENT_SOURCE), d1, *gradient);
  }
}
