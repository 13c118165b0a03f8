#include "mesh/mesh.h"

bool ru_mesh_coordinates(int xyz[3]) {
  xyz[0] = xyz[1] = xyz[2] = -1;
  return false;
}
