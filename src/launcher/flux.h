/* The number of a Flux job's tasks on this node, for which Flux has no variable. */
#pragma once

/* The tasks on the node of task `rank`, by a task map such as {"version":1,"map":[[0,4,2,1]]}.
 * -1 unless it is such a map, of `size` tasks. */
int ru_flux_tasks_beside(const char *task_map, int rank, int size);

/* The same, by the map of the Flux shell at the other end of a PMI connection. The connection is
 * left as MPI expects it. -1 if the process `peer` is no such shell, or has no map. */
int ru_ask_flux_shell(int connection, int peer, int rank, int size);
