/* Solves a one-dimensional Poisson problem with PETSc. With WITH_RUNUP it is the recipe of
 * docs/frameworks.md. */
#include <petscksp.h>

#ifdef WITH_RUNUP
#include <runup/runup.h>
#endif

enum { POINTS = 50 };

static PetscErrorCode assemble(Mat *matrix) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, POINTS, POINTS, 3, NULL, 2,
                         NULL, matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    PetscInt columns[] = {row - 1, row, row + 1 < POINTS ? row + 1 : -1};
    PetscScalar values[] = {-1, 2, -1};
    PetscCall(MatSetValues(*matrix, 1, &row, 3, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode solve(Mat matrix, PetscReal *norm) {
  Vec load;
  KSP solver;
  PetscCall(MatCreateVecs(matrix, &load, NULL));
  PetscCall(VecSet(load, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, matrix, matrix));
  PetscCall(KSPSolve(solver, load, load));
  PetscCall(VecNorm(load, NORM_2, norm));
  PetscCall(KSPDestroy(&solver));
  return VecDestroy(&load);
}

int main(int argc, char **argv) {
#ifdef WITH_RUNUP
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  options.falls_back = 1;
  if (runup_init(&argc, &argv, &options) != RUNUP_OK) {
    runup_finalize();
    return 1;
  }
  char device[16];
  (void)snprintf(device, sizeof device, "%d", runup_query()->self->device->index);
  PetscOptionsSetValue(NULL, "-device_select", device);
  PetscOptionsSetValue(NULL, "-use_gpu_aware_mpi", runup_has(RUNUP_CAP_DEVICE_MPI) ? "1" : "0");
#endif
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  Mat matrix;
  PetscReal norm = 0;
  PetscCall(assemble(&matrix));
  PetscCall(solve(matrix, &norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "result %.17g\n", (double)norm));
  PetscCall(MatDestroy(&matrix));
#ifdef WITH_RUNUP
  PetscCall(PetscOptionsView(NULL, PETSC_VIEWER_STDOUT_SELF));
#endif
  PetscCall(PetscFinalize());
#ifdef WITH_RUNUP
  runup_finalize();
#endif
  return 0;
}
