/* hiprtc OPTION... compiles the kernels on its input for an AMD card, and prints the compiler's log. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>

/* The runtime's package has no headers. Each call returns 0 on success. */
int hiprtcCreateProgram(void **program, const char *source, const char *name, int headers, const char **texts, const char **names);
int hiprtcCompileProgram(void *program, int count, const char **options);
int hiprtcGetProgramLogSize(void *program, size_t *size);
int hiprtcGetProgramLog(void *program, char *log);

int main(int argc, const char **argv) {
  char *source = NULL;
  size_t size = 0;
  void *program;
  if (getdelim(&source, &size, 0, stdin) < 0 || hiprtcCreateProgram(&program, source, "rtm.hip", 0, NULL, NULL)) return 2;
  const int result = hiprtcCompileProgram(program, argc - 1, argv + 1);
  if (hiprtcGetProgramLogSize(program, &size)) return 2;
  char *log = calloc(size + 1, 1);
  if (!log || (size && hiprtcGetProgramLog(program, log))) return 2;
  puts(log);
  return result != 0;
}
