/* replay FILE...: gives the fuzz target each file, cut at every length, and then with bytes changed
 * at random. It needs no libFuzzer. */
#include "parsers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INPUT = 4096, MUTANTS = 2000 };

static void replay(const uint8_t *input, size_t size) {
  uint8_t mutant[MAX_INPUT];
  for (size_t length = 0; length <= size; length++)
    LLVMFuzzerTestOneInput(input, length);
  for (unsigned round = 0, seed = 1; round < MUTANTS; round++) {
    memcpy(mutant, input, size);
    for (unsigned change = 0; change <= round % 4; change++) {
      uint8_t byte = round % 2 ? (uint8_t)rand_r(&seed) : input[(size_t)rand_r(&seed) % size];
      mutant[(size_t)rand_r(&seed) % size] = byte;
    }
    LLVMFuzzerTestOneInput(mutant, size);
  }
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    uint8_t input[MAX_INPUT];
    FILE *file = fopen(argv[i], "re");
    size_t size = file ? fread(input, 1, sizeof input, file) : 0;
    if (!file || fclose(file) != 0 || size == 0) {
      (void)fprintf(stderr, "cannot read %s\n", argv[i]);
      return EXIT_FAILURE;
    }
    replay(input, size);
  }
  return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
