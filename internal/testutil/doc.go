// Package testutil groups the helpers that the tests of several groups share: small surveys with
// known images (rtmtest), real MPI launchers (mpitest), hosts made of network namespaces
// (cluster), private caches (cachetest), ending programs that hang (deadline), and skipping when a
// system package is missing (need).
//
// Only tests import these packages. A helper for the tests of one group lies in that group, and
// its name ends in "test".
package testutil
