/* Node ids come from STAND_IN_NID, and lie in the mesh as on a Cray XC: 4 nodes to a slot, 16 slots
 * to a chassis and 6 chassis to a group. */
#include "pmi.h"

#include <stdlib.h>

enum { OWN_RANK = 7 };

int PMI_Get_rank(int *rank) {
  *rank = OWN_RANK;
  return PMI_SUCCESS;
}

int PMI_Get_nid(int rank, int *nid) {
  const char *given = getenv("STAND_IN_NID");
  if (!given || rank != OWN_RANK)
    return PMI_FAIL;
  *nid = (int)strtol(given, NULL, 10);
  return PMI_SUCCESS;
}

int PMI_Get_meshcoord(pmi_nid_t nid, pmi_mesh_coord_t *coordinates) {
  *coordinates = (pmi_mesh_coord_t){nid / 4 / 16 / 6, nid / 4 / 16 % 6, nid / 4 % 16};
  return PMI_SUCCESS;
}
