/* A program with the stand-in runtime. Its argument says what to expect: "placed", "own-allocator"
 * (placed, but the check uses the program's allocator) or "left-alone". */
#include "expect.h"
#include "other_runtime.h"

static void *allocate_on_host(size_t bytes, void *context) {
  (void)context;
  return malloc(bytes);
}

static void release_on_host(void *memory, void *context) {
  (void)context;
  free(memory);
}

int main(int argc, char **argv) {
  bool placed = !same(argv[1], "left-alone");
  bool own_allocator = same(argv[1], "own-allocator");
  runup_allocator allocator = {sizeof allocator, "own", allocate_on_host, release_on_host, NULL};
  runup_options options = RUNUP_OPTIONS_INIT;
  options.allocator = own_allocator ? &allocator : NULL;
  EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK);

  other_state state = other_runtime_state();
  int number = placed ? own_device() / (getenv("OTHER_STEP") ? 2 : 1) : -1;
  EXPECT(state.acc_device == number);
  EXPECT(state.omp_device == number);
  int to_compare_devices = RUNUP_HAVE_LEVEL_ZERO && placed;
  EXPECT((state.allocations > to_compare_devices) == (placed && !own_allocator));
  EXPECT(state.releases == state.allocations);
  runup_finalize();
  return test_status();
}
