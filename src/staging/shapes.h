/* The shapes of MPI's calls. Each macro gives three lists: the parameters, the same as arguments,
 * and the fields that describe them (ru_buffer_call, or ru_request_call for the last group).
 * COUNT, DISPLACEMENT and POSITION are int or MPI_Aint, or their large types. */
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
// clang-format off

/* ---- How a call ends. These add to the three lists of its shape. ---- */

#define BLOCKING (), (), (.form = RU_BLOCKING)
#define SPLIT (), (), (.form = RU_SPLIT)
#define UNTIL_DETACH (), (), (.form = RU_UNTIL_DETACH)
#define WITH_STATUS (, MPI_Status *status), (, status), (.form = RU_BLOCKING, .status = &status)
#define NONBLOCKING (, MPI_Request *request), (, request), \
  (.form = RU_NONBLOCKING, .request = request)
#define PERSISTENT (, MPI_Request *request), (, request), \
  (.form = RU_PERSISTENT, .request = request)
#define PERSISTENT_WITH_INFO (, MPI_Info info, MPI_Request *request), (, info, request), \
  (.form = RU_PERSISTENT, .request = request)

/* ---- Buffers: with one count, with one for each block (V), and with a type for each too (W).
 * `side` is `send` or `receive`. ---- */

#define ONE_PARAMETERS(side) void *side, COUNT side##_count, MPI_Datatype side##_type
#define ONE_ARGUMENTS(side) side, side##_count, side##_type
#define ONE_FIELDS(side) .side = {&side, side##_count, .type = &side##_type}

#define V_PARAMETERS(side) void *side, const COUNT side##_counts[], \
  const DISPLACEMENT side##_offsets[], MPI_Datatype side##_type
#define V_ARGUMENTS(side) side, side##_counts, side##_offsets, side##_type
#define V_FIELDS(side) .side = {&side, .counts = side##_counts, .offsets = &side##_offsets, \
  .offset_width = sizeof *side##_offsets, .type = &side##_type}

#define W_PARAMETERS_WITH(side, offset_type) void *side, const COUNT side##_counts[], \
  const offset_type side##_offsets[], const MPI_Datatype side##_types[]
#define W_PARAMETERS(side) W_PARAMETERS_WITH(side, DISPLACEMENT)
#define W_ARGUMENTS(side) side, side##_counts, side##_offsets, side##_types
#define W_FIELDS(side) .side = {&side, .counts = side##_counts, .offsets = &side##_offsets, \
  .offset_width = sizeof *side##_offsets, .types = &side##_types}

/* ---- Point-to-point ---- */

#define SEND_AS(which) (const ONE_PARAMETERS(send), int to, int tag, MPI_Comm comm), \
  (ONE_ARGUMENTS(send), to, tag, comm), (which, ONE_FIELDS(send), .to = to, .on.comm = &comm)
#define SEND SEND_AS(&message_kind)
#define BUFFERED_SEND SEND_AS(&buffered_send_kind)
#define RECEIVE (ONE_PARAMETERS(receive), int from, int tag, MPI_Comm comm), \
  (ONE_ARGUMENTS(receive), from, tag, comm), \
  (&message_kind, ONE_FIELDS(receive), .from = from, .on.comm = &comm)
#define MATCHED_RECEIVE (ONE_PARAMETERS(receive), MPI_Message *message), \
  (ONE_ARGUMENTS(receive), message), (&message_kind, ONE_FIELDS(receive))
#define SENDRECV (const ONE_PARAMETERS(send), int to, int send_tag, ONE_PARAMETERS(receive), \
  int from, int tag, MPI_Comm comm), \
  (ONE_ARGUMENTS(send), to, send_tag, ONE_ARGUMENTS(receive), from, tag, comm), \
  (&message_kind, ONE_FIELDS(send), ONE_FIELDS(receive), .to = to, .from = from, .on.comm = &comm)
#define REPLACE (ONE_PARAMETERS(receive), int to, int send_tag, int from, int tag, MPI_Comm comm), \
  (ONE_ARGUMENTS(receive), to, send_tag, from, tag, comm), \
  (&replace_kind, ONE_FIELDS(receive), .to = to, .from = from, .on.comm = &comm)

/* ---- Collectives that move data ---- */

#define ROOTED(which, out, in) \
  (const out##_PARAMETERS(send), in##_PARAMETERS(receive), int root, MPI_Comm comm), \
  (out##_ARGUMENTS(send), in##_ARGUMENTS(receive), root, comm), \
  (which, out##_FIELDS(send), in##_FIELDS(receive), .root = root, .on.comm = &comm)
#define AMONG_ALL(which, out, in) \
  (const out##_PARAMETERS(send), in##_PARAMETERS(receive), MPI_Comm comm), \
  (out##_ARGUMENTS(send), in##_ARGUMENTS(receive), comm), \
  (which, out##_FIELDS(send), in##_FIELDS(receive), .on.comm = &comm)

#define BCAST (ONE_PARAMETERS(receive), int root, MPI_Comm comm), \
  (ONE_ARGUMENTS(receive), root, comm), (&broadcast_kind, ONE_FIELDS(receive), .root = root, .on.comm = &comm)
#define GATHER ROOTED(&gather_kind, ONE, ONE)
#define GATHERV ROOTED(&gather_kind, ONE, V)
#define SCATTER ROOTED(&scatter_kind, ONE, ONE)
#define SCATTERV ROOTED(&scatter_kind, V, ONE)
#define ALLGATHER AMONG_ALL(&allgather_kind, ONE, ONE)
#define ALLGATHERV AMONG_ALL(&allgather_kind, ONE, V)
#define ALLTOALL AMONG_ALL(&alltoall_kind, ONE, ONE)
#define ALLTOALLV AMONG_ALL(&alltoall_kind, V, V)
#define ALLTOALLW AMONG_ALL(&alltoall_kind, W, W)
#define NEIGHBOR_ALLGATHER AMONG_ALL(&neighbor_allgather_kind, ONE, ONE)
#define NEIGHBOR_ALLGATHERV AMONG_ALL(&neighbor_allgather_kind, ONE, V)
#define NEIGHBOR_ALLTOALL AMONG_ALL(&neighbor_alltoall_kind, ONE, ONE)
#define NEIGHBOR_ALLTOALLV AMONG_ALL(&neighbor_alltoall_kind, V, V)
#define NEIGHBOR_ALLTOALLW \
  (const W_PARAMETERS_WITH(send, MPI_Aint), W_PARAMETERS_WITH(receive, MPI_Aint), MPI_Comm comm), \
  (W_ARGUMENTS(send), W_ARGUMENTS(receive), comm), \
  (&neighbor_alltoall_kind, W_FIELDS(send), W_FIELDS(receive), .on.comm = &comm)

/* ---- Reductions ---- */

#define OPERAND_PARAMETERS const void *send, void *receive, COUNT count, MPI_Datatype type, MPI_Op op
#define OPERAND_ARGUMENTS send, receive, count, type, op
#define OPERAND_FIELDS .send = {&send, count, .type = &type}, \
  .receive = {&receive, count, .type = &type}
#define REDUCTION(which) (OPERAND_PARAMETERS, MPI_Comm comm), (OPERAND_ARGUMENTS, comm), \
  (which, OPERAND_FIELDS, .on.comm = &comm)

#define ALLREDUCE REDUCTION(&allreduce_kind)
#define SCAN REDUCTION(&scan_kind)
#define EXSCAN REDUCTION(&exscan_kind)
#define REDUCE_SCATTER_BLOCK REDUCTION(&reduce_scatter_block_kind)
#define REDUCE (OPERAND_PARAMETERS, int root, MPI_Comm comm), (OPERAND_ARGUMENTS, root, comm), \
  (&reduce_kind, OPERAND_FIELDS, .root = root, .on.comm = &comm)
#define REDUCE_LOCAL (OPERAND_PARAMETERS), (OPERAND_ARGUMENTS), (&reduce_local_kind, OPERAND_FIELDS)
#define REDUCE_SCATTER (const void *send, void *receive, const COUNT counts[], MPI_Datatype type, \
  MPI_Op op, MPI_Comm comm), (send, receive, counts, type, op, comm), \
  (&reduce_scatter_kind, .send = {&send, .type = &type}, .receive = {&receive, .type = &type}, \
   .shares = counts, .on.comm = &comm)

/* ---- Packing ---- */

#define PACKED_FIELDS(side) .side = {&side, .type = &(MPI_Datatype){MPI_BYTE}}, \
  .packed = {&size, &position, sizeof size}

#define PACK (const ONE_PARAMETERS(send), void *receive, COUNT size, COUNT *position, \
  MPI_Comm comm), (ONE_ARGUMENTS(send), receive, size, position, comm), \
  (&pack_kind, ONE_FIELDS(send), PACKED_FIELDS(receive), .on.comm = &comm)
#define UNPACK (const void *send, COUNT size, COUNT *position, ONE_PARAMETERS(receive), \
  MPI_Comm comm), (send, size, position, ONE_ARGUMENTS(receive), comm), \
  (&unpack_kind, PACKED_FIELDS(send), ONE_FIELDS(receive), .on.comm = &comm)
#define PACK_EXTERNAL (const char *format, const ONE_PARAMETERS(send), void *receive, \
  POSITION size, POSITION *position), (format, ONE_ARGUMENTS(send), receive, size, position), \
  (&pack_external_kind, ONE_FIELDS(send), PACKED_FIELDS(receive))
#define UNPACK_EXTERNAL (const char *format, const void *send, POSITION size, POSITION *position, \
  ONE_PARAMETERS(receive)), (format, send, size, position, ONE_ARGUMENTS(receive)), \
  (&unpack_external_kind, PACKED_FIELDS(send), ONE_FIELDS(receive))

/* ---- Files ---- */

#define READ (MPI_File file, ONE_PARAMETERS(receive)), (file, ONE_ARGUMENTS(receive)), \
  (&file_kind, ONE_FIELDS(receive), .on.file = &file)
#define READ_AT (MPI_File file, MPI_Offset at, ONE_PARAMETERS(receive)), \
  (file, at, ONE_ARGUMENTS(receive)), (&file_kind, ONE_FIELDS(receive), .on.file = &file)
#define WRITE (MPI_File file, const ONE_PARAMETERS(send)), (file, ONE_ARGUMENTS(send)), \
  (&file_kind, ONE_FIELDS(send), .on.file = &file)
#define WRITE_AT (MPI_File file, MPI_Offset at, const ONE_PARAMETERS(send)), \
  (file, at, ONE_ARGUMENTS(send)), (&file_kind, ONE_FIELDS(send), .on.file = &file)

/* ---- Room for buffered sends ---- */

#define ATTACH_FIELDS (&attach_kind, .receive = {&base, size, .type = &(MPI_Datatype){MPI_BYTE}})
#define ATTACH (void *base, COUNT size), (base, size), ATTACH_FIELDS
#define ATTACH_TO(Owner) (Owner owner, void *base, COUNT size), (owner, base, size), ATTACH_FIELDS

/* ---- Calls that are not staged ---- */

#define TARGET_PARAMETERS int rank, MPI_Aint at, COUNT count, MPI_Datatype type
#define TARGET_ARGUMENTS rank, at, count, type
#define ONE_SIDED(...) (&one_sided_kind, __VA_ARGS__, .to = rank, .on.window = &window)
#define ATOMIC(...) (&atomic_kind, __VA_ARGS__, .to = rank, .on.window = &window)

#define WINDOW (void *base, MPI_Aint size, DISPLACEMENT unit, MPI_Info info, MPI_Comm comm, \
  MPI_Win *window), (base, size, unit, info, comm, window), \
  (&one_sided_kind, .unstaged = (void *[3]){size > 0 ? base : NULL}, .on.comm = &comm)
#define ATTACH_TO_WINDOW (MPI_Win window, void *base, MPI_Aint size), (window, base, size), \
  (&one_sided_kind, .unstaged = (void *[3]){size > 0 ? base : NULL}, .on.window = &window)
#define PUT (const ONE_PARAMETERS(send), TARGET_PARAMETERS, MPI_Win window), \
  (ONE_ARGUMENTS(send), TARGET_ARGUMENTS, window), ONE_SIDED(ONE_FIELDS(send))
#define GET (ONE_PARAMETERS(receive), TARGET_PARAMETERS, MPI_Win window), \
  (ONE_ARGUMENTS(receive), TARGET_ARGUMENTS, window), ONE_SIDED(ONE_FIELDS(receive))
#define ACCUMULATE (const ONE_PARAMETERS(send), TARGET_PARAMETERS, MPI_Op op, MPI_Win window), \
  (ONE_ARGUMENTS(send), TARGET_ARGUMENTS, op, window), ATOMIC(ONE_FIELDS(send))
#define GET_ACCUMULATE (const ONE_PARAMETERS(send), ONE_PARAMETERS(receive), TARGET_PARAMETERS, \
  MPI_Op op, MPI_Win window), \
  (ONE_ARGUMENTS(send), ONE_ARGUMENTS(receive), TARGET_ARGUMENTS, op, window), \
  ATOMIC(ONE_FIELDS(send), ONE_FIELDS(receive))
#define FETCH_AND_OP (const void *send, void *receive, MPI_Datatype type, int rank, MPI_Aint at, \
  MPI_Op op, MPI_Win window), (send, receive, type, rank, at, op, window), \
  ATOMIC(.unstaged = (void *[3]){(void *)send, receive})
#define COMPARE_AND_SWAP (const void *send, const void *compared, void *receive, \
  MPI_Datatype type, int rank, MPI_Aint at, MPI_Win window), \
  (send, compared, receive, type, rank, at, window), \
  ATOMIC(.unstaged = (void *[3]){(void *)send, (void *)compared, receive})

#define PARTITIONED(qualifier) (qualifier void *base, int parts, MPI_Count count, \
  MPI_Datatype type, int rank, int tag, MPI_Comm comm), \
  (base, parts, count, type, rank, tag, comm), \
  (&partitioned_kind, .unstaged = (void *[3]){(void *)base}, .to = rank, .on.comm = &comm)
#define PARTITIONED_SEND PARTITIONED(const)
#define PARTITIONED_RECEIVE PARTITIONED()

/* ---- Requests ---- */

#define START (MPI_Request *request), (request), (RU_START, 1, .requests = request)
#define START_ALL (int count, MPI_Request requests[]), (count, requests), \
  (RU_START, count, .requests = requests)
#define FREE (MPI_Request *request), (request), (RU_FREE, 1, .requests = request)
#define WAIT (MPI_Request *request, MPI_Status *status), (request, status), \
  (RU_FINISH_ONE, 1, request, .statuses = &status)
#define TEST (MPI_Request *request, int *done, MPI_Status *status), (request, done, status), \
  (RU_FINISH_ONE, 1, request, .statuses = &status, .done = done)
#define GET_STATUS (MPI_Request request, int *done, MPI_Status *status), (request, done, status), \
  (RU_FINISH_ONE, 1, &request, .statuses = &status, .done = done)
#define WAIT_ALL (int count, MPI_Request requests[], MPI_Status *statuses), \
  (count, requests, statuses), (RU_FINISH_ALL, count, requests, .statuses = &statuses)
#define WAIT_ANY (int count, MPI_Request requests[], int *index, MPI_Status *status), \
  (count, requests, index, status), \
  (RU_FINISH_ANY, count, requests, .statuses = &status, .indices = index)

#define ALL_WITH(qualifier) \
  (int count, qualifier MPI_Request requests[], int *done, MPI_Status *statuses), \
  (count, requests, done, statuses), \
  (RU_FINISH_ALL, count, (MPI_Request *)requests, .statuses = &statuses, .done = done)
#define ANY_WITH(qualifier) \
  (int count, qualifier MPI_Request requests[], int *index, int *done, MPI_Status *status), \
  (count, requests, index, done, status), \
  (RU_FINISH_ANY, count, (MPI_Request *)requests, .statuses = &status, .done = done, \
   .indices = index)
#define SOME_WITH(qualifier) \
  (int count, qualifier MPI_Request requests[], int *done, int indices[], MPI_Status *statuses), \
  (count, requests, done, indices, statuses), \
  (RU_FINISH_SOME, count, (MPI_Request *)requests, .statuses = &statuses, .done = done, \
   .indices = indices)
#define TEST_ALL ALL_WITH()
#define TEST_ANY ANY_WITH()
#define SOME SOME_WITH()
#define GET_STATUS_ALL ALL_WITH(const)
#define GET_STATUS_ANY ANY_WITH(const)
#define GET_STATUS_SOME SOME_WITH(const)

#define END_WITH(qualifier) (MPI_File file, qualifier void *buffer, MPI_Status *status), \
  (file, buffer, status), (RU_END_SPLIT, .on.file = &file, .buffer = &buffer)
#define READ_END END_WITH()
#define WRITE_END END_WITH(const)

#define DETACH (void *base, COUNT *size), (base, size), (RU_DETACH, .buffer = base)
#define DETACH_FROM(Owner) (Owner owner, void *base, COUNT *size), (owner, base, size), \
  (RU_DETACH, .buffer = base)

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
