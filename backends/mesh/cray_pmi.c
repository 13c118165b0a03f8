#include "mesh/mesh.h"

#include <pmi.h>

/* MPI has started PMI and will end it. */
bool ru_mesh_coordinates(int xyz[3]) {
  int rank = 0;
  int nid = 0;
  pmi_mesh_coord_t coordinates;
  if (PMI_Get_rank(&rank) != PMI_SUCCESS || PMI_Get_nid(rank, &nid) != PMI_SUCCESS ||
      PMI_Get_meshcoord((pmi_nid_t)nid, &coordinates) != PMI_SUCCESS)
    return false;
  xyz[0] = (int)coordinates.mesh_x;
  xyz[1] = (int)coordinates.mesh_y;
  xyz[2] = (int)coordinates.mesh_z;
  return true;
}
