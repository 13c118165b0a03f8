/* The node's coordinates in a Cray mesh. A build links cray_pmi.c or no_mesh.c. */
#pragma once

#include <stdbool.h>

/* Call it while MPI is running. False if the coordinates are not known. */
bool ru_mesh_coordinates(int xyz[3]);
