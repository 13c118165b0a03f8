/* A stand-in for the few calls of Cray's PMI that runup makes. */
#pragma once

#include <stdint.h>

#define PMI_SUCCESS 0
#define PMI_FAIL (-1)

typedef uint16_t pmi_nid_t;

typedef struct {
  uint16_t mesh_x, mesh_y, mesh_z;
} pmi_mesh_coord_t;

int PMI_Get_rank(int *rank);
int PMI_Get_nid(int rank, int *nid);
int PMI_Get_meshcoord(pmi_nid_t nid, pmi_mesh_coord_t *coordinates);
