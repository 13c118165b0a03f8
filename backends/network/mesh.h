/* The node's coordinates in a Cray mesh. One back end is linked: cray_pmi, or no_mesh. */
#pragma once

#include <stdbool.h>

/* Call it while MPI is running. False if the coordinates are not known. */
bool ru_mesh_coordinates(int xyz[3]);
