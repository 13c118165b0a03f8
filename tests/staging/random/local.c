/* Packing, and files. */
#include "trial.h"

/* Packs twice into the receive arena, and unpacks the second copy beside that. */
void try_packing(trial *each) {
  bool is_external = draw(each, 3) == 0;
  tell(each, is_external ? "external" : "pack");
  message data = is_external ? (message){{MPI_INT, MPI_INT}, {77, 77}} : draw_message(each);
  int room = 0;
  MPI_Pack_size(data.count[SEND], data.type[SEND], MPI_COMM_WORLD, &room);
  room = 2 * room + 8 + draw(each, 100);
  char *from = lay_out(each, SEND, data.type[SEND], data.count[SEND]);
  char *packed = lay_out(each, RECEIVE, MPI_BYTE, room);
  char *to = lay_out(each, draw(each, 2), data.type[RECEIVE], data.count[RECEIVE]);
  int position = draw(each, 8);
  MPI_Aint wide[2] = {position, position};
  ready(each);
  if (is_external) {
    MPI_Pack_external("external32", from, data.count[SEND], MPI_INT, packed, room, &wide[0]);
    MPI_Unpack_external("external32", packed, room, &wide[1], to, data.count[RECEIVE], MPI_INT);
  } else {
    MPI_Pack(from, data.count[SEND], data.type[SEND], packed, room, &position, MPI_COMM_WORLD);
    int second = position;
    MPI_Pack(from, data.count[SEND], data.type[SEND], packed, room, &position, MPI_COMM_WORLD);
    MPI_Unpack(packed, position, &second, to, data.count[RECEIVE], data.type[RECEIVE],
               MPI_COMM_WORLD);
    note_number(each, second);
  }
  note_number(each, position);
  note_number(each, wide[0] + 2 * wide[1]);
}

static void write_in_any_way(trial *each, MPI_Offset at, const char *from, int count,
                             MPI_Datatype type) {
  MPI_Request request = MPI_REQUEST_NULL;
  int way = draw(each, 5);
  tell(each, (const char *[]){"write-at", "write-all", "iwrite", "split-write", "write"}[way]);
  MPI_File_seek(scratch_file, at, MPI_SEEK_SET);
  if (way == 0) {
    EITHER(each, MPI_File_write_at, scratch_file, at, from, count, type, MPI_STATUS_IGNORE);
  } else if (way == 1) {
    MPI_File_write_all(scratch_file, from, count, type, MPI_STATUS_IGNORE);
  } else if (way == 2) {
    MPI_File_iwrite_at(scratch_file, at, from, count, type, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (way == 3) {
    MPI_File_write_at_all_begin(scratch_file, at, from, count, type);
    MPI_File_write_at_all_end(scratch_file, from, MPI_STATUS_IGNORE);
  } else {
    MPI_File_write(scratch_file, from, count, type, MPI_STATUS_IGNORE);
  }
}

static void read_in_any_way(trial *each, MPI_Offset at, char *to, int count, MPI_Datatype type) {
  MPI_Request request = MPI_REQUEST_NULL;
  int way = draw(each, 5);
  tell(each, (const char *[]){"read-at", "read-all", "iread", "split-read", "read"}[way]);
  MPI_File_seek(scratch_file, at, MPI_SEEK_SET);
  if (way == 0) {
    EITHER(each, MPI_File_read_at, scratch_file, at, to, count, type, MPI_STATUS_IGNORE);
  } else if (way == 1) {
    MPI_File_read_at_all(scratch_file, at, to, count, type, MPI_STATUS_IGNORE);
  } else if (way == 2) {
    MPI_File_iread(scratch_file, to, count, type, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (way == 3) {
    MPI_File_read_all_begin(scratch_file, to, count, type);
    MPI_File_read_all_end(scratch_file, to, MPI_STATUS_IGNORE);
  } else {
    MPI_File_read(scratch_file, to, count, type, MPI_STATUS_IGNORE);
  }
}

/* MPICH's file code takes the wrong bytes of a type that starts early, and 4.0's of some that start
 * late. */
static bool misleads_mpich(MPI_Datatype type) {
  MPI_Aint lower = 0;
  MPI_Aint first = 0;
  MPI_Aint length = 0;
  MPI_Type_get_extent(type, &lower, &length);
  MPI_Type_get_true_extent(type, &first, &length);
  return lower < 0 || first < 0 || (IS_OLD_MPICH && lower > 0);
}

/* Each rank reads what the next has written. */
void try_file(trial *each) {
  each->is_drawing_for_file = true;
  message data = draw_message(each);
  each->is_drawing_for_file = false;
  if (IS_MPICH && each->type_count > 0 && misleads_mpich(each->types[0]))
    return;
  int bytes = 0;
  MPI_Type_size(data.type[SEND], &bytes);
  MPI_Offset share = (MPI_Offset)bytes * data.count[SEND];
  char *from = lay_out(each, SEND, data.type[SEND], data.count[SEND]);
  /* The last rank's share ends the file. Only a plain blocking read may ask for more in every MPI.
   */
  int next = (each->rank + 1) % each->size;
  bool is_short = draw(each, 4) == 0 && each->type_count == 0;
  int spare = is_short && next == each->size - 1 ? 50 : 0;
  char *to = lay_out_with_spare(each, RECEIVE, data.type[RECEIVE], data.count[RECEIVE], spare);
  if (draw_own(each, 2))
    ready(each);
  MPI_File_set_size(scratch_file, 0);
  MPI_Barrier(MPI_COMM_WORLD);
  write_in_any_way(each, share * each->rank, from, data.count[SEND], data.type[SEND]);
  MPI_Barrier(MPI_COMM_WORLD);
  if (is_short)
    MPI_File_read_at(scratch_file, share * next, to, data.count[RECEIVE] + spare,
                     data.type[RECEIVE], MPI_STATUS_IGNORE);
  else
    read_in_any_way(each, share * next, to, data.count[RECEIVE], data.type[RECEIVE]);
}
