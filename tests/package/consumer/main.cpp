#include <runup/runup.hpp>
#if RUNUP_HAVE_KOKKOS
#include <runup/runup_kokkos.hpp>
#endif

#include <cstdio>

int main(int argc, char **argv) {
  const runup::ScopeGuard guard(argc, argv);
#if RUNUP_HAVE_KOKKOS
  // This needs the very Kokkos that runup started, not a second copy.
  const Kokkos::View<double *> field("field", 100);
#endif
  const runup_info *info = runup_query();
  std::printf("rank %d of %d on %s device %d\n", info->self->rank, info->size, info->backend,
              info->self->device != nullptr ? info->self->device->index : -1);
}
