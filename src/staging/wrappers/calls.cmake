# The MPI functions that staging stands in for. generate.cmake makes C of these rows, and fields.cmake
# says what each parameter's name means. The test staging.table-is-whole holds them against mpi.h.
#
#   buffer_call(kind form parameters name...)    kinds are in call_kinds.h, and forms in types.h
#   collective(kind parameters blocking-name nonblocking-name)    also makes <blocking-name>_init
#   request_call(action parameters name...)

set(send "const void *send, COUNT send_count, MPI_Datatype send_type")
set(receive "void *receive, COUNT receive_count, MPI_Datatype receive_type")
set(comm "MPI_Comm comm")
set(request "MPI_Request *request")
set(status "MPI_Status *status")

# ---- Point-to-point ----

set(to "int to, int send_tag")
set(from "int from, int receive_tag")
buffer_call(message BLOCKING "${send}, ${to}, ${comm}" MPI_Send MPI_Ssend MPI_Rsend)
buffer_call(message NONBLOCKING "${send}, ${to}, ${comm}, ${request}" MPI_Isend MPI_Issend MPI_Irsend)
buffer_call(message PERSISTENT "${send}, ${to}, ${comm}, ${request}" MPI_Send_init MPI_Ssend_init MPI_Rsend_init)
buffer_call(buffered_send BLOCKING "${send}, ${to}, ${comm}" MPI_Bsend)
buffer_call(buffered_send NONBLOCKING "${send}, ${to}, ${comm}, ${request}" MPI_Ibsend)
buffer_call(buffered_send PERSISTENT "${send}, ${to}, ${comm}, ${request}" MPI_Bsend_init)
buffer_call(message BLOCKING "${receive}, ${from}, ${comm}, ${status}" MPI_Recv)
buffer_call(message NONBLOCKING "${receive}, ${from}, ${comm}, ${request}" MPI_Irecv)
buffer_call(message PERSISTENT "${receive}, ${from}, ${comm}, ${request}" MPI_Recv_init)
buffer_call(message BLOCKING "${receive}, MPI_Message *message, ${status}" MPI_Mrecv)
buffer_call(message NONBLOCKING "${receive}, MPI_Message *message, ${request}" MPI_Imrecv)
buffer_call(message BLOCKING "${send}, ${to}, ${receive}, ${from}, ${comm}, ${status}" MPI_Sendrecv)
buffer_call(replace BLOCKING "${receive}, ${to}, ${from}, ${comm}, ${status}" MPI_Sendrecv_replace)
directive("if RU_HAVE_MPI_4_CALLS")
buffer_call(message NONBLOCKING "${send}, ${to}, ${receive}, ${from}, ${comm}, ${request}" MPI_Isendrecv)
buffer_call(replace NONBLOCKING "${receive}, ${to}, ${from}, ${comm}, ${request}" MPI_Isendrecv_replace)
directive(endif)

# ---- Collectives. In the v forms each block has its own count, and in the w forms its own type. ----

set(send_v "const void *send, const COUNT send_counts[], const DISPLACEMENT send_offsets[], MPI_Datatype send_type")
set(receive_v
  "void *receive, const COUNT receive_counts[], const DISPLACEMENT receive_offsets[], MPI_Datatype receive_type")
string(REGEX REPLACE "(MPI_Datatype [a-z]+_type)" "const \\1s[]" both_w "${send_v}, ${receive_v}")
string(REPLACE DISPLACEMENT MPI_Aint neighbor_w "${both_w}")
collective(broadcast "${receive}, int root, ${comm}" MPI_Bcast MPI_Ibcast)
collective(gather "${send}, ${receive}, int root, ${comm}" MPI_Gather MPI_Igather)
collective(gather "${send}, ${receive_v}, int root, ${comm}" MPI_Gatherv MPI_Igatherv)
collective(scatter "${send}, ${receive}, int root, ${comm}" MPI_Scatter MPI_Iscatter)
collective(scatter "${send_v}, ${receive}, int root, ${comm}" MPI_Scatterv MPI_Iscatterv)
collective(allgather "${send}, ${receive}, ${comm}" MPI_Allgather MPI_Iallgather)
collective(allgather "${send}, ${receive_v}, ${comm}" MPI_Allgatherv MPI_Iallgatherv)
collective(alltoall "${send}, ${receive}, ${comm}" MPI_Alltoall MPI_Ialltoall)
collective(alltoall "${send_v}, ${receive_v}, ${comm}" MPI_Alltoallv MPI_Ialltoallv)
collective(alltoall "${both_w}, ${comm}" MPI_Alltoallw MPI_Ialltoallw)
collective(neighbor_allgather "${send}, ${receive}, ${comm}" MPI_Neighbor_allgather MPI_Ineighbor_allgather)
collective(neighbor_allgather "${send}, ${receive_v}, ${comm}" MPI_Neighbor_allgatherv MPI_Ineighbor_allgatherv)
collective(neighbor_alltoall "${send}, ${receive}, ${comm}" MPI_Neighbor_alltoall MPI_Ineighbor_alltoall)
collective(neighbor_alltoall "${send_v}, ${receive_v}, ${comm}" MPI_Neighbor_alltoallv MPI_Ineighbor_alltoallv)
collective(neighbor_alltoall "${neighbor_w}, ${comm}" MPI_Neighbor_alltoallw MPI_Ineighbor_alltoallw)

set(operands "const void *send, void *receive, COUNT count, MPI_Datatype type, MPI_Op op")
collective(reduce "${operands}, int root, ${comm}" MPI_Reduce MPI_Ireduce)
collective(allreduce "${operands}, ${comm}" MPI_Allreduce MPI_Iallreduce)
collective(scan "${operands}, ${comm}" MPI_Scan MPI_Iscan)
collective(exscan "${operands}, ${comm}" MPI_Exscan MPI_Iexscan)
collective(reduce_scatter_block "${operands}, ${comm}" MPI_Reduce_scatter_block MPI_Ireduce_scatter_block)
collective(reduce_scatter "const void *send, void *receive, const COUNT shares[], MPI_Datatype type, MPI_Op op, ${comm}"
  MPI_Reduce_scatter MPI_Ireduce_scatter)

# ---- Within one rank ----

buffer_call(reduce_local BLOCKING "${operands}" MPI_Reduce_local)
buffer_call(pack BLOCKING "${send}, void *receive_bytes, COUNT packed_size, COUNT *position, ${comm}" MPI_Pack)
buffer_call(unpack BLOCKING "const void *send_bytes, COUNT packed_size, COUNT *position, ${receive}, ${comm}" MPI_Unpack)
buffer_call(pack_external BLOCKING
  "const char *format, ${send}, void *receive_bytes, POSITION packed_size, POSITION *position" MPI_Pack_external)
buffer_call(unpack_external BLOCKING
  "const char *format, const void *send_bytes, POSITION packed_size, POSITION *position, ${receive}" MPI_Unpack_external)

# ---- Files ----

set(file "MPI_File file")
set(file_at "MPI_File file, MPI_Offset at")
buffer_call(file BLOCKING "${file}, ${receive}, ${status}"
  MPI_File_read MPI_File_read_all MPI_File_read_shared MPI_File_read_ordered)
buffer_call(file BLOCKING "${file_at}, ${receive}, ${status}" MPI_File_read_at MPI_File_read_at_all)
buffer_call(file NONBLOCKING "${file}, ${receive}, ${request}" MPI_File_iread MPI_File_iread_all MPI_File_iread_shared)
buffer_call(file NONBLOCKING "${file_at}, ${receive}, ${request}" MPI_File_iread_at MPI_File_iread_at_all)
buffer_call(file SPLIT "${file}, ${receive}" MPI_File_read_all_begin MPI_File_read_ordered_begin)
buffer_call(file SPLIT "${file_at}, ${receive}" MPI_File_read_at_all_begin)
request_call(END_SPLIT "${file}, void *buffer, MPI_Status *last_status"
  MPI_File_read_all_end MPI_File_read_ordered_end MPI_File_read_at_all_end)
buffer_call(file BLOCKING "${file}, ${send}, ${status}"
  MPI_File_write MPI_File_write_all MPI_File_write_shared MPI_File_write_ordered)
buffer_call(file BLOCKING "${file_at}, ${send}, ${status}" MPI_File_write_at MPI_File_write_at_all)
buffer_call(file NONBLOCKING "${file}, ${send}, ${request}" MPI_File_iwrite MPI_File_iwrite_all MPI_File_iwrite_shared)
buffer_call(file NONBLOCKING "${file_at}, ${send}, ${request}" MPI_File_iwrite_at MPI_File_iwrite_at_all)
buffer_call(file SPLIT "${file}, ${send}" MPI_File_write_all_begin MPI_File_write_ordered_begin)
buffer_call(file SPLIT "${file_at}, ${send}" MPI_File_write_at_all_begin)
request_call(END_SPLIT "${file}, const void *buffer, MPI_Status *last_status"
  MPI_File_write_all_end MPI_File_write_ordered_end MPI_File_write_at_all_end)

# ---- Not staged: device memory goes direct, with a finding. ----

set(target "int to, MPI_Aint at, COUNT target_count, MPI_Datatype target_type")
set(window "MPI_Win window")
buffer_call(one_sided BLOCKING
  "void *window_base, MPI_Aint window_size, DISPLACEMENT unit, MPI_Info info, ${comm}, MPI_Win *made" MPI_Win_create)
buffer_call(one_sided BLOCKING "${window}, void *window_base, MPI_Aint window_size" MPI_Win_attach)
buffer_call(one_sided BLOCKING "${send}, ${target}, ${window}" MPI_Put)
buffer_call(one_sided NONBLOCKING "${send}, ${target}, ${window}, ${request}" MPI_Rput)
buffer_call(one_sided BLOCKING "${receive}, ${target}, ${window}" MPI_Get)
buffer_call(one_sided NONBLOCKING "${receive}, ${target}, ${window}, ${request}" MPI_Rget)
buffer_call(atomic BLOCKING "${send}, ${target}, MPI_Op op, ${window}" MPI_Accumulate)
buffer_call(atomic NONBLOCKING "${send}, ${target}, MPI_Op op, ${window}, ${request}" MPI_Raccumulate)
buffer_call(atomic BLOCKING "${send}, ${receive}, ${target}, MPI_Op op, ${window}" MPI_Get_accumulate)
buffer_call(atomic NONBLOCKING "${send}, ${receive}, ${target}, MPI_Op op, ${window}, ${request}" MPI_Rget_accumulate)
set(element "MPI_Datatype element_type, int to, MPI_Aint at")
buffer_call(atomic BLOCKING "const void *origin, void *fetched, ${element}, MPI_Op op, ${window}" MPI_Fetch_and_op)
buffer_call(atomic BLOCKING "const void *origin, const void *compared, void *swapped, ${element}, ${window}"
  MPI_Compare_and_swap)
directive("if RU_HAVE_MPI_4_CALLS")
set(parts "int parts, MPI_Count part_count, MPI_Datatype part_type, ${to}, ${comm}, MPI_Info info, ${request}")
buffer_call(partitioned PERSISTENT "const void *partitions, ${parts}" MPI_Psend_init)
buffer_call(partitioned PERSISTENT "void *partitions, ${parts}" MPI_Precv_init)
directive(endif)

# ---- Room for buffered sends ----

set(attached "void *receive_bytes, COUNT receive_count")
set(detached "void *detached, COUNT *size")
buffer_call(attach UNTIL_DETACH "${attached}" MPI_Buffer_attach)
request_call(DETACH "${detached}" MPI_Buffer_detach)
directive("if RU_HAVE_MPI_4_1_CALLS")
buffer_call(attach UNTIL_DETACH "MPI_Comm owner, ${attached}" MPI_Comm_attach_buffer)
buffer_call(attach UNTIL_DETACH "MPI_Session owner, ${attached}" MPI_Session_attach_buffer)
request_call(DETACH "MPI_Comm owner, ${detached}" MPI_Comm_detach_buffer)
request_call(DETACH "MPI_Session owner, ${detached}" MPI_Session_detach_buffer)
directive(endif)

# ---- Requests ----

set(all "int *done, MPI_Status *statuses")
set(any "int *indices, int *done, ${status}")
set(some "int *done, int indices[], MPI_Status *statuses")
set(requests "int count, MPI_Request requests[]")
request_call(START "${request}" MPI_Start)
request_call(START "${requests}" MPI_Startall)
own_call(MPI_Cancel "${request}" ru_cancel)
request_call(FREE "${request}" MPI_Request_free)
request_call(FINISH_ONE "${request}, ${status}" MPI_Wait)
request_call(FINISH_ONE "${request}, int *done, ${status}" MPI_Test)
request_call(FINISH_ONE "MPI_Request handle, int *done, ${status}" MPI_Request_get_status)
request_call(FINISH_ALL "${requests}, MPI_Status *statuses" MPI_Waitall)
request_call(FINISH_ALL "${requests}, ${all}" MPI_Testall)
request_call(FINISH_ANY "${requests}, int *indices, ${status}" MPI_Waitany)
request_call(FINISH_ANY "${requests}, ${any}" MPI_Testany)
request_call(FINISH_SOME "${requests}, ${some}" MPI_Waitsome MPI_Testsome)
directive("if RU_HAVE_MPI_4_1_CALLS")
request_call(FINISH_ALL "int count, const MPI_Request requests[], ${all}" MPI_Request_get_status_all)
request_call(FINISH_ANY "int count, const MPI_Request requests[], ${any}" MPI_Request_get_status_any)
request_call(FINISH_SOME "int count, const MPI_Request requests[], ${some}" MPI_Request_get_status_some)
directive(endif)

# ---- The other functions that communicate. A program may learn from any of them that a receive
# whose request it has freed is done, so each delivers such receives before it returns. A joining
# call reaches another job, by a route that the check may not have had. ----

other_call(MPI_Barrier "MPI_Comm c")
other_call(MPI_Probe "int r, int t, MPI_Comm c, MPI_Status *s")
other_call(MPI_Iprobe "int r, int t, MPI_Comm c, int *f, MPI_Status *s")
other_call(MPI_Mprobe "int r, int t, MPI_Comm c, MPI_Message *m, MPI_Status *s")
other_call(MPI_Improbe "int r, int t, MPI_Comm c, int *f, MPI_Message *m, MPI_Status *s")
other_call(MPI_Lookup_name "const char *n, MPI_Info i, char *p")

other_call(MPI_Comm_dup "MPI_Comm c, MPI_Comm *m")
other_call(MPI_Comm_dup_with_info "MPI_Comm c, MPI_Info i, MPI_Comm *m")
other_call(MPI_Comm_create "MPI_Comm c, MPI_Group g, MPI_Comm *m")
other_call(MPI_Comm_create_group "MPI_Comm c, MPI_Group g, int t, MPI_Comm *m")
other_call(MPI_Comm_split "MPI_Comm c, int o, int k, MPI_Comm *m")
other_call(MPI_Comm_split_type "MPI_Comm c, int t, int k, MPI_Info i, MPI_Comm *m")
other_call(MPI_Comm_set_info "MPI_Comm c, MPI_Info i")
other_call(MPI_Comm_free "MPI_Comm *c")
other_call(MPI_Intercomm_create "MPI_Comm c, int l, MPI_Comm p, int r, int t, MPI_Comm *m")
other_call(MPI_Intercomm_merge "MPI_Comm c, int h, MPI_Comm *m")
other_call(MPI_Cart_create "MPI_Comm c, int n, const int d[], const int p[], int r, MPI_Comm *m")
other_call(MPI_Cart_sub "MPI_Comm c, const int d[], MPI_Comm *m")
other_call(MPI_Graph_create "MPI_Comm c, int n, const int x[], const int e[], int r, MPI_Comm *m")
other_call(MPI_Dist_graph_create
  "MPI_Comm c, int n, const int s[], const int g[], const int d[], const int w[], MPI_Info i, int r, MPI_Comm *m")
other_call(MPI_Dist_graph_create_adjacent
  "MPI_Comm c, int n, const int s[], const int v[], int o, const int d[], const int w[], MPI_Info i, int r, MPI_Comm *m")

joining_call(MPI_Comm_accept "const char *p, MPI_Info i, int r, MPI_Comm c, MPI_Comm *m")
joining_call(MPI_Comm_connect "const char *p, MPI_Info i, int r, MPI_Comm c, MPI_Comm *m")
joining_call(MPI_Comm_join "int f, MPI_Comm *m")
joining_call(MPI_Comm_spawn "const char *p, char *a[], int n, MPI_Info i, int r, MPI_Comm c, MPI_Comm *m, int e[]")
joining_call(MPI_Comm_spawn_multiple
  "int k, char *p[], char **a[], const int n[], const MPI_Info i[], int r, MPI_Comm c, MPI_Comm *m, int e[]")

other_call(MPI_Win_allocate "MPI_Aint s, DISPLACEMENT u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w")
other_call(MPI_Win_allocate_shared "MPI_Aint s, DISPLACEMENT u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w")
other_call(MPI_Win_create_dynamic "MPI_Info i, MPI_Comm c, MPI_Win *w")
other_call(MPI_Win_set_info "MPI_Win w, MPI_Info i")
other_call(MPI_Win_free "MPI_Win *w")
other_call(MPI_Win_fence "int a, MPI_Win w")
other_call(MPI_Win_start "MPI_Group g, int a, MPI_Win w")
other_call(MPI_Win_complete "MPI_Win w")
other_call(MPI_Win_wait "MPI_Win w")
other_call(MPI_Win_test "MPI_Win w, int *f")
other_call(MPI_Win_lock "int t, int r, int a, MPI_Win w")
other_call(MPI_Win_lock_all "int a, MPI_Win w")
other_call(MPI_Win_unlock "int r, MPI_Win w")
other_call(MPI_Win_unlock_all "MPI_Win w")
other_call(MPI_Win_flush "int r, MPI_Win w")
other_call(MPI_Win_flush_all "MPI_Win w")
other_call(MPI_Win_flush_local "int r, MPI_Win w")
other_call(MPI_Win_flush_local_all "MPI_Win w")
other_call(MPI_Win_sync "MPI_Win w")

other_call(MPI_File_open "MPI_Comm c, const char *n, int m, MPI_Info i, MPI_File *f")
other_call(MPI_File_close "MPI_File *f")
other_call(MPI_File_sync "MPI_File f")
other_call(MPI_File_preallocate "MPI_File f, MPI_Offset s")
other_call(MPI_File_set_size "MPI_File f, MPI_Offset s")
other_call(MPI_File_get_size "MPI_File f, MPI_Offset *s")
other_call(MPI_File_set_info "MPI_File f, MPI_Info i")
other_call(MPI_File_set_atomicity "MPI_File f, int a")
other_call(MPI_File_set_view "MPI_File f, MPI_Offset o, MPI_Datatype e, MPI_Datatype t, const char *r, MPI_Info i")
other_call(MPI_File_seek_shared "MPI_File f, MPI_Offset o, int w")
other_call(MPI_File_get_position_shared "MPI_File f, MPI_Offset *o")

directive("if RU_HAVE_MPI_4_CALLS")
other_call(MPI_Parrived "MPI_Request r, int p, int *f")
other_call(MPI_Comm_create_from_group "MPI_Group g, const char *t, MPI_Info i, MPI_Errhandler e, MPI_Comm *m")
other_call(MPI_Intercomm_create_from_groups
  "MPI_Group g, int l, MPI_Group h, int r, const char *t, MPI_Info i, MPI_Errhandler e, MPI_Comm *m")
directive(endif)
directive("if RU_HAVE_MPI_4_1_CALLS")
other_call(MPI_Buffer_flush "void")
other_call(MPI_Comm_flush_buffer "MPI_Comm c")
other_call(MPI_Session_flush_buffer "MPI_Session s")
directive(endif)

# These are for programs that outlive a rank's failure. They have no standard names yet.
directive("if defined(OMPI_HAVE_MPI_EXT_FTMPI) || defined(MPIX_ERR_REVOKED)")
other_call(MPIX_Comm_agree "MPI_Comm c, int *f")
other_call(MPIX_Comm_shrink "MPI_Comm c, MPI_Comm *m")
directive(endif)

# ---- The ends of connections and of MPI, in life_cycle.c ----

own_call(MPI_Comm_disconnect "MPI_Comm *comm" ru_disconnect)
own_call(MPI_Finalize "void" ru_finalize)
directive("if RU_HAVE_MPI_4_CALLS")
own_call(MPI_Session_finalize "MPI_Session *session" ru_finalize_session)
set(passes_through false) # the layer is paused until this call, if there is no MPI_Init
own_call(MPI_Session_init "MPI_Info info, MPI_Errhandler handler, MPI_Session *session" ru_init_session)
directive(endif)
