/* The MPI functions with a buffer or a request. A row gives the name, the shape of the parameters
 * (shapes.h), and how the call ends. wrappers.c includes this once for ordinary counts, and again
 * for large ones. The test staging.table-is-whole holds it against mpi.h. */

/* ---- Point-to-point ---- */
CALL(Send, SEND, BLOCKING)
CALL(Ssend, SEND, BLOCKING)
CALL(Rsend, SEND, BLOCKING)
CALL(Bsend, BUFFERED_SEND, BLOCKING)
CALL(Isend, SEND, NONBLOCKING)
CALL(Issend, SEND, NONBLOCKING)
CALL(Irsend, SEND, NONBLOCKING)
CALL(Ibsend, BUFFERED_SEND, NONBLOCKING)
CALL(Send_init, SEND, PERSISTENT)
CALL(Ssend_init, SEND, PERSISTENT)
CALL(Rsend_init, SEND, PERSISTENT)
CALL(Bsend_init, BUFFERED_SEND, PERSISTENT)
CALL(Recv, RECEIVE, WITH_STATUS)
CALL(Irecv, RECEIVE, NONBLOCKING)
CALL(Recv_init, RECEIVE, PERSISTENT)
CALL(Mrecv, MATCHED_RECEIVE, WITH_STATUS)
CALL(Imrecv, MATCHED_RECEIVE, NONBLOCKING)
CALL(Sendrecv, SENDRECV, WITH_STATUS)
CALL(Sendrecv_replace, REPLACE, WITH_STATUS)
#if RU_HAVE_MPI_4_CALLS
CALL(Isendrecv, SENDRECV, NONBLOCKING)
CALL(Isendrecv_replace, REPLACE, NONBLOCKING)
#endif

/* ---- Collectives. Each row makes the blocking, nonblocking and persistent call. ---- */
COLLECTIVE(Bcast, Ibcast, BCAST)
COLLECTIVE(Gather, Igather, GATHER)
COLLECTIVE(Gatherv, Igatherv, GATHERV)
COLLECTIVE(Scatter, Iscatter, SCATTER)
COLLECTIVE(Scatterv, Iscatterv, SCATTERV)
COLLECTIVE(Allgather, Iallgather, ALLGATHER)
COLLECTIVE(Allgatherv, Iallgatherv, ALLGATHERV)
COLLECTIVE(Alltoall, Ialltoall, ALLTOALL)
COLLECTIVE(Alltoallv, Ialltoallv, ALLTOALLV)
COLLECTIVE(Alltoallw, Ialltoallw, ALLTOALLW)
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, NEIGHBOR_ALLGATHER)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, NEIGHBOR_ALLGATHERV)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, NEIGHBOR_ALLTOALL)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, NEIGHBOR_ALLTOALLV)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, NEIGHBOR_ALLTOALLW)
COLLECTIVE(Reduce, Ireduce, REDUCE)
COLLECTIVE(Allreduce, Iallreduce, ALLREDUCE)
COLLECTIVE(Scan, Iscan, SCAN)
COLLECTIVE(Exscan, Iexscan, EXSCAN)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, REDUCE_SCATTER)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, REDUCE_SCATTER_BLOCK)

/* ---- Within one rank ---- */
CALL(Reduce_local, REDUCE_LOCAL, BLOCKING)
CALL(Pack, PACK, BLOCKING)
CALL(Unpack, UNPACK, BLOCKING)
CALL(Pack_external, PACK_EXTERNAL, BLOCKING)
CALL(Unpack_external, UNPACK_EXTERNAL, BLOCKING)

/* ---- Files ---- */
CALL(File_read, READ, WITH_STATUS)
CALL(File_read_all, READ, WITH_STATUS)
CALL(File_read_shared, READ, WITH_STATUS)
CALL(File_read_ordered, READ, WITH_STATUS)
CALL(File_read_at, READ_AT, WITH_STATUS)
CALL(File_read_at_all, READ_AT, WITH_STATUS)
CALL(File_iread, READ, NONBLOCKING)
CALL(File_iread_all, READ, NONBLOCKING)
CALL(File_iread_shared, READ, NONBLOCKING)
CALL(File_iread_at, READ_AT, NONBLOCKING)
CALL(File_iread_at_all, READ_AT, NONBLOCKING)
CALL(File_read_all_begin, READ, SPLIT)
CALL(File_read_ordered_begin, READ, SPLIT)
CALL(File_read_at_all_begin, READ_AT, SPLIT)
CALL(File_write, WRITE, WITH_STATUS)
CALL(File_write_all, WRITE, WITH_STATUS)
CALL(File_write_shared, WRITE, WITH_STATUS)
CALL(File_write_ordered, WRITE, WITH_STATUS)
CALL(File_write_at, WRITE_AT, WITH_STATUS)
CALL(File_write_at_all, WRITE_AT, WITH_STATUS)
CALL(File_iwrite, WRITE, NONBLOCKING)
CALL(File_iwrite_all, WRITE, NONBLOCKING)
CALL(File_iwrite_shared, WRITE, NONBLOCKING)
CALL(File_iwrite_at, WRITE_AT, NONBLOCKING)
CALL(File_iwrite_at_all, WRITE_AT, NONBLOCKING)
CALL(File_write_all_begin, WRITE, SPLIT)
CALL(File_write_ordered_begin, WRITE, SPLIT)
CALL(File_write_at_all_begin, WRITE_AT, SPLIT)

/* ---- Not staged: device memory goes direct, with a finding. ---- */
CALL(Win_create, WINDOW, BLOCKING)
CALL(Put, PUT, BLOCKING)
CALL(Rput, PUT, NONBLOCKING)
CALL(Get, GET, BLOCKING)
CALL(Rget, GET, NONBLOCKING)
CALL(Accumulate, ACCUMULATE, BLOCKING)
CALL(Raccumulate, ACCUMULATE, NONBLOCKING)
CALL(Get_accumulate, GET_ACCUMULATE, BLOCKING)
CALL(Rget_accumulate, GET_ACCUMULATE, NONBLOCKING)

/* ---- Room for buffered sends ---- */
CALL(Buffer_attach, ATTACH, UNTIL_DETACH)
REQUEST_CALL(Buffer_detach, DETACH)
#if RU_HAVE_MPI_4_1_CALLS
CALL(Comm_attach_buffer, ATTACH_TO(MPI_Comm), UNTIL_DETACH)
CALL(Session_attach_buffer, ATTACH_TO(MPI_Session), UNTIL_DETACH)
REQUEST_CALL(Comm_detach_buffer, DETACH_FROM(MPI_Comm))
REQUEST_CALL(Session_detach_buffer, DETACH_FROM(MPI_Session))
#endif

#if !LARGE_COUNTS /* The rest have no form with large counts. */
CALL(Win_attach, ATTACH_TO_WINDOW, BLOCKING)
CALL(Fetch_and_op, FETCH_AND_OP, BLOCKING)
CALL(Compare_and_swap, COMPARE_AND_SWAP, BLOCKING)
#if RU_HAVE_MPI_4_CALLS
CALL(Psend_init, PARTITIONED_SEND, PERSISTENT_WITH_INFO)
CALL(Precv_init, PARTITIONED_RECEIVE, PERSISTENT_WITH_INFO)
#endif

/* ---- Calls that start or finish a staged one ---- */
REQUEST_CALL(Start, START)
REQUEST_CALL(Startall, START_ALL)
REQUEST_CALL(Wait, WAIT)
REQUEST_CALL(Waitall, WAIT_ALL)
REQUEST_CALL(Waitany, WAIT_ANY)
REQUEST_CALL(Waitsome, SOME)
REQUEST_CALL(Test, TEST)
REQUEST_CALL(Testall, TEST_ALL)
REQUEST_CALL(Testany, TEST_ANY)
REQUEST_CALL(Testsome, SOME)
REQUEST_CALL(Request_get_status, GET_STATUS)
#if RU_HAVE_MPI_4_1_CALLS
REQUEST_CALL(Request_get_status_all, GET_STATUS_ALL)
REQUEST_CALL(Request_get_status_any, GET_STATUS_ANY)
REQUEST_CALL(Request_get_status_some, GET_STATUS_SOME)
#endif
REQUEST_CALL(Request_free, FREE)
REQUEST_CALL(File_read_all_end, READ_END)
REQUEST_CALL(File_read_ordered_end, READ_END)
REQUEST_CALL(File_read_at_all_end, READ_END)
REQUEST_CALL(File_write_all_end, WRITE_END)
REQUEST_CALL(File_write_ordered_end, WRITE_END)
REQUEST_CALL(File_write_at_all_end, WRITE_END)
#endif
